#pragma once

#include <mutex>
#include <shared_mutex>

#include "services/api/router.hpp"
#include "services/protocol/home.hpp"

namespace stet::server {

/// Keeps an engine running behind the API. It is the top of the supervision tree: an engine that
/// breaks, on a full disk say, is replaced by a new one that starts from the log, and in between
/// callers are told why. A rebuild is the same with the projections removed.
///
/// `handle` and the `host` methods are for any thread, the rest for the server's main one.
class engine_host final : public api::host {
 public:
  engine_host(home at, events::artifact_store& artifacts, api::task_tokens tokens,
              const limits& bounds);

  status start_engine();

  /// Answers every request that is still open, and refuses later ones.
  void close();

  /// Does what is due. Call it about ten times a second.
  void tend();
  bool has_open_run();

  void handle(const api::http_request& request, callback<api::http_response> respond);

  const api::task_tokens& tokens() const override { return tokens_; }
  api::live_output& live() override { return live_; }
  void rebuild(reply<v1::RebuildResponse> done) override;
  void stop() override;

 private:
  result<std::unique_ptr<actors::engine>> open_engine();
  void stop_engine(const error& why);
  result<std::string> settled_digest();
  result<v1::RebuildResponse> run_rebuild();

  const home home_;
  events::artifact_store& artifacts_;
  const api::task_tokens tokens_;
  const limits& bounds_;
  api::live_output live_;

  std::mutex requests_mutex_;
  std::optional<error> breakage_;
  std::vector<reply<v1::RebuildResponse>> rebuilds_;

  /// Shared while a request is being handed to the engine.
  std::shared_mutex serving_mutex_;
  result<actors::engine*> serving_ = error{errc::unavailable, "the server is starting"};
  std::unique_ptr<actors::engine> engine_;
  time_us next_try_ = 0;
};

}  // namespace stet::server
