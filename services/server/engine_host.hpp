#pragma once

#include <future>
#include <list>
#include <mutex>
#include <shared_mutex>

#include "services/api/metrics.hpp"
#include "services/api/routing/router.hpp"
#include "services/server/jobs/traces.hpp"
#include "services/server/network.hpp"
#include "services/server/storage/replica.hpp"

namespace stet::server {

/// Keeps an engine running behind the API. It is the top of the supervision tree.
///
/// A node opens the log, catches up, joins the others, and runs one engine for each assignment that
/// it gets. Whatever goes wrong, be it a full disk, a lost broker or another node's claim, it lets
/// go of everything and starts again from the log, and in between callers are told why. So it
/// claims only what it has just been assigned, and never holds partitions that it cannot serve.
///
/// `handle` and the methods after it are for any thread, the rest for the server's main one.
class engine_host final : public api::host, private events::membership::listener {
 public:
  /// `name` is how other nodes reach this one.
  engine_host(node_storage stores, std::string name, const network_setup& network, traces* tracing);

  /// Does what is due, and gives what went wrong. Call it about ten times a second.
  status tend();

  bool is_serving() const { return engine_ != nullptr; }
  /// Whether there is an open run, or a schedule.
  bool has_work_ahead();

  /// Answers every request that is still open, refuses later ones, and hands its partitions over.
  void close();

  void handle(const api::http_request& request, callback<api::http_response> respond);

  loopback_client::teams own_teams();
  std::string webhook_key(const std::string& team, const v1::Policy::Webhook& hook);
  const api::access_settings& access() const override { return network_.access; }
  const api::token_signer& signing() const override { return *seals_; }
  api::issuers& trusted_issuers() override { return *network_.issuers; }
  api::admission_control& admission() override { return admission_; }
  api::metrics& counters() override { return counters_; }
  void defer(api::http_request request, callback<api::http_response> respond) override;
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

  void refuse(const error& reason);
  void stop_engine(const error& reason);
  void withdraw(const error& reason);

  const node_storage stores_;
  const std::string name_;
  const network_setup& network_;
  traces* const tracing_;
  /// Null until the log has first been opened.
  std::unique_ptr<const api::token_signer> seals_;
  api::admission_control admission_{stores_.bounds};
  api::metrics counters_;
  api::live_output live_;
  api::peer_client peers_{network_.authorities};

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
  os::thread_pool deferred_{1};
};

}  // namespace stet::server
