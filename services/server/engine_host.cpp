#include "services/server/engine_host.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::server {
namespace {

constexpr duration least_backoff = 100ms;
constexpr duration most_backoff = 2s;

/// How often a node that waits for an assignment sees that the log is still there.
constexpr duration look_interval = 2s;

error stopping() { return fail(errc::unavailable, "the server is stopping"); }

error rebalancing() {
  return fail(errc::unavailable, "the nodes are sharing out Kafka's partitions; try again shortly");
}

}  // namespace

engine_host::engine_host(node_storage stores, std::string name, const network_setup& network,
                         traces* tracing)
    : stores_(std::move(stores)),
      name_(std::move(name)),
      network_(network),
      tracing_(tracing),
      live_(stores_.home.live_output(), stores_.bounds.output) {}

status engine_host::tend() {
  serve_rebuilds();
  if (clock::now() < next_try_) return {};
  status health = advance();
  // Damage that the catching up meets would otherwise be met again at every try.
  if (!health && replica_ && !replica_->views().health()) health = replica_->views().health();
  if (!health && health.failure().code == errc::data_loss && !doubts_projections_) {
    // The log is the truth. If the fault was in the projections, this mends it.
    os::warn(cat(health.failure().message,
                 "; first seeing whether rebuilding the projections mends it"));
    withdraw(health.failure());
    doubts_projections_ = true;
    health = advance();
  }
  if (!health) withdraw(health.failure());
  return health;
}

status engine_host::advance() {
  {
    const std::lock_guard lock(requests_mutex_);
    STET_TRY(status(engine_health_));
  }
  if (!membership_) STET_TRY(prepare());
  STET_TRY(membership_->poll(*this));
  if (auto partitions = std::exchange(assigned_, std::nullopt))
    STET_TRY(start_engine(*std::move(partitions)));
  if (engine_) {
    engine_->keep_house();
  } else if (clock::now() >= next_look_) {
    STET_TRY(replica_->catch_up({}));
    next_look_ = clock::now() + look_interval;
  }
  return {};
}

/// A node joins only once it has caught up, so that no partition waits for its rebuild.
status engine_host::prepare() {
  if (!replica_) replica_ = STET_TRY(replica::open(stores_));
  if (!seals_) {
    const std::unique_lock lock(serving_mutex_);
    // Whoever may read a cluster's topic knows its id.
    seals_ =
        std::make_unique<api::token_signer>(replica_->log().layout().id() + network_.cluster_key);
    peers_.set_node_token(seals_->node_token());
  }
  if (doubts_projections_) STET_TRY(replica_->rebuild(progress_report()));
  const std::uint64_t events = STET_TRY(replica_->catch_up(progress_report()));
  if (stores_.kafka) os::log(cat("caught up with the log, after ", counted(events, "event")));
  membership_ = STET_TRY(replica_->join());
  if (stores_.kafka) on_revoked();
  return {};
}

projections::replay::progress engine_host::progress_report() {
  return [this, next_line = clock::now() + (stores_.kafka ? 0s : 2s)](
             std::uint64_t done, std::uint64_t due) mutable -> status {
    if (os::interruption().tripped()) return stopping();
    const std::string standing =
        cat("catching up with the log: ", 100 * done / due, "% of ", counted(due, "record"));
    refuse(fail(errc::unavailable, "the server is ", standing, "; try again shortly"));
    if (clock::now() < next_line) return {};
    next_line = clock::now() + 2s;
    os::log(standing);
    return {};
  };
}

void engine_host::on_assigned(std::vector<std::uint32_t> partitions) {
  on_revoked();
  assigned_ = std::move(partitions);
}

void engine_host::on_revoked() {
  stop_engine(rebalancing());
  assigned_.reset();
  next_look_ = clock::now() + look_interval;
}

status engine_host::start_engine(std::vector<std::uint32_t> partitions) {
  const std::size_t count = partitions.size();
  const auto on_broken = [this](const error& reason) {
    const std::lock_guard lock(requests_mutex_);
    engine_health_ = reason;
  };
  const auto observe = [this](const projections::update& made) {
    counters_.note_commit(made);
    if (tracing_ != nullptr && made.after.state.run().ended() && !made.before.run().ended())
      tracing_->note_end(made.key);
  };
  engine_ = STET_TRY(actors::engine::start({.log = replica_->log(),
                                            .views = replica_->views(),
                                            .artifacts = stores_.artifacts,
                                            .bounds = stores_.bounds,
                                            .env = {os::now, [] { return os::random_hex(); }},
                                            .name = name_,
                                            .partitions = std::move(partitions),
                                            .peers = peers_,
                                            .on_broken = on_broken,
                                            .shares_log = stores_.kafka.has_value(),
                                            .observer = observe}));
  if (stores_.kafka)
    os::log(cat("serving ", count, " of ",
                counted(replica_->log().layout().partitions(), "partition")));
  doubts_projections_ = false;
  const std::unique_lock lock(serving_mutex_);
  serving_ = engine_.get();
  return {};
}

void engine_host::refuse(const error& reason) {
  const std::unique_lock lock(serving_mutex_);
  serving_ = actors::as_passing(reason);
}

void engine_host::stop_engine(const error& reason) {
  refuse(reason);
  if (!engine_) return;
  engine_->halt(reason);
  retiring_.remove_if(
      [](const auto& each) { return each.wait_for(0s) == std::future_status::ready; });
  retiring_.push_back(
      std::async(std::launch::async, [halted = std::move(engine_)]() mutable { halted.reset(); }));
}

void engine_host::withdraw(const error& reason) {
  const bool had_settled = clock::now() > next_try_ + 10s;
  stop_engine(reason);
  assigned_.reset();
  membership_.reset();
  retiring_.clear();
  replica_.reset();
  backoff_ = had_settled ? least_backoff : std::clamp(2 * backoff_, least_backoff, most_backoff);
  next_try_ = clock::now() + backoff_;
  const std::lock_guard lock(requests_mutex_);
  engine_health_ = {};
}

void engine_host::serve_rebuilds() {
  std::unique_lock lock(requests_mutex_);
  std::vector<reply<v1::RebuildResponse>> asking = std::exchange(rebuilds_, {});
  lock.unlock();
  if (asking.empty()) return;

  withdraw(fail(errc::unavailable, "the server is rebuilding its projections; try again shortly"));
  next_try_ = clock::now();
  const auto rebuilt = [&]() -> result<v1::RebuildResponse> {
    replica_ = STET_TRY(replica::open(stores_));
    v1::RebuildResponse response = STET_TRY(replica_->rebuild(progress_report()));
    STET_TRY(advance());
    return response;
  }();
  if (!rebuilt) withdraw(rebuilt.failure());
  for (auto& done : asking) done(rebuilt);
}

void engine_host::close() {
  stop();
  withdraw(stopping());
  const std::lock_guard lock(requests_mutex_);
  rebuilds_.clear();
}

bool engine_host::has_work_ahead() {
  if (!replica_) return false;
  for (const auto& [name, settings] : own_teams()) {
    if (!settings.starting_with(team::schedule_rows).empty()) return true;
  }
  const result<bool> any = replica_->views().has_open_run();
  return !any || *any;
}

void engine_host::handle(const api::http_request& request, callback<api::http_response> respond) {
  const std::shared_lock lock(serving_mutex_);
  api::route(*this, serving_, request, std::move(respond));
}

void engine_host::defer(api::http_request request, callback<api::http_response> respond) {
  request.is_aside = true;
  deferred_.post([this, request = std::move(request), respond = std::move(respond)]() mutable {
    handle(request, std::move(respond));
  });
}

loopback_client::teams engine_host::own_teams() {
  const std::shared_lock lock(serving_mutex_);
  if (!serving_) return {};
  const actors::node& node = (*serving_)->shared();
  loopback_client::teams all = node.teams.all();
  std::erase_if(all, [&](const auto& each) {
    return !node.owned.has(node.owned.partition_of({each.first, stream::team_id}));
  });
  return all;
}

std::string engine_host::webhook_key(const std::string& team, const v1::Policy::Webhook& hook) {
  const std::shared_lock lock(serving_mutex_);
  return seals_ ? seals_->webhook_key(team, hook) : "";
}

void engine_host::rebuild(reply<v1::RebuildResponse> done) {
  const std::lock_guard lock(requests_mutex_);
  if (!os::interruption().tripped()) rebuilds_.push_back(std::move(done));
}

void engine_host::stop() { os::interruption().trip(); }

}  // namespace stet::server
