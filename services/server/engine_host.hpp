#pragma once

#include <future>
#include <list>
#include <mutex>
#include <shared_mutex>

#include "services/api/router.hpp"
#include "services/server/replica.hpp"

namespace stet::server {

/// Keeps an engine running behind the API. It is the top of the supervision tree.
///
/// A node opens the log, catches up, joins the others, and runs one engine for each assignment that
/// it gets. Whatever goes wrong, be it a full disk, a lost broker or another node's claim, it lets
/// go of everything and starts again from the log, and in between callers are told why. So it
/// claims only what it has just been assigned, and never holds partitions that it cannot serve.
///
/// `handle` and the `host` methods are for any thread, the rest for the server's main one.
class engine_host final : public api::host, private events::membership::listener {
 public:
  /// `name` is how other nodes reach this one.
  engine_host(storage kept, std::string name);

  /// Does what is due, and gives what went wrong. Call it about ten times a second.
  status tend();

  bool is_serving() const { return engine_ != nullptr; }
  bool has_open_run();

  /// Answers every request that is still open, refuses later ones, and hands its partitions over.
  void close();

  void handle(const api::http_request& request, callback<api::http_response> respond);

  const api::task_tokens& tokens() const override { return tokens_; }
  api::live_output& live() override { return live_; }
  api::peer_client& peers() override { return peers_; }
  void rebuild(reply<v1::RebuildResponse> done) override;
  void stop() override;

 private:
  using clock = std::chrono::steady_clock;

  void on_assigned(std::vector<std::uint32_t> partitions) override;
  void on_revoked() override;

  status advance();
  status prepare();
  status start_engine(std::vector<std::uint32_t> partitions);
  void serve_rebuilds();
  projections::replay::progress progress_report();

  void refuse(const error& why);
  void stop_engine(const error& why);
  void withdraw(const error& why);

  const storage kept_;
  const std::string name_;
  api::task_tokens tokens_{""};
  api::live_output live_;
  api::peer_client peers_;

  std::mutex requests_mutex_;
  status engine_health_;
  std::vector<reply<v1::RebuildResponse>> rebuilds_;

  std::unique_ptr<replica> replica_;
  std::unique_ptr<events::membership> membership_;
  std::optional<std::vector<std::uint32_t>> assigned_;
  std::unique_ptr<actors::engine> engine_;
  /// Halted engines that are being destroyed. The whole cluster would wait for their last uploads.
  std::list<std::future<void>> retiring_;

  /// Shared while a request is being handed to the engine.
  std::shared_mutex serving_mutex_;
  result<actors::engine*> serving_ = error{errc::unavailable, "the server is starting"};

  /// The last fault was a loss of data, which may lie in the projections alone.
  bool doubts_projections_ = false;
  duration backoff_{};
  clock::time_point next_try_;
  clock::time_point next_look_;
};

}  // namespace stet::server
