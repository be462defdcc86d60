#include "services/server/engine_host.hpp"

#include "base/text.hpp"
#include "events/embedded_log.hpp"
#include "os/latch.hpp"
#include "os/system.hpp"
#include "projections/replay.hpp"

namespace stet::server {

engine_host::engine_host(home at, events::artifact_store& artifacts, api::task_tokens tokens,
                         const limits& bounds)
    : home_(std::move(at)),
      artifacts_(artifacts),
      tokens_(std::move(tokens)),
      bounds_(bounds),
      live_(home_.live_output(), bounds.output) {}

result<std::unique_ptr<actors::engine>> engine_host::open_engine() {
  auto log = STET_TRY(events::open_embedded_log(home_.log()));
  auto views = STET_TRY(projections::views::open(home_.projections(), log->layout()));
  const auto on_broken = [this](const error& why) {
    const std::lock_guard lock(requests_mutex_);
    breakage_ = why;
  };
  return actors::engine::start({std::move(log),
                                std::move(views),
                                artifacts_,
                                bounds_,
                                {os::now, [] { return os::random_hex(); }},
                                on_broken});
}

status engine_host::start_engine() {
  auto opened = open_engine();
  if (!opened && opened.failure().code == errc::data_loss) {
    // The log is the truth. If the fault was in the projections, this mends it.
    os::log(cat("rebuilding the projections: ", opened.failure().message));
    STET_TRY(os::remove_tree(home_.projections()));
    opened = open_engine();
  }
  const std::unique_lock lock(serving_mutex_);
  if (!opened) {
    serving_ = opened.failure();
    return opened.failure();
  }
  engine_ = *std::move(opened);
  serving_ = engine_.get();
  return {};
}

void engine_host::stop_engine(const error& why) {
  {
    const std::unique_lock lock(serving_mutex_);
    serving_ = why;
  }
  engine_.reset();
  const std::lock_guard lock(requests_mutex_);
  breakage_.reset();
}

void engine_host::close() {
  stop();
  stop_engine(fail(errc::unavailable, "the server is stopping"));
  const std::lock_guard lock(requests_mutex_);
  rebuilds_.clear();
}

void engine_host::tend() {
  std::unique_lock lock(requests_mutex_);
  const std::optional<error> breakage = breakage_;
  std::vector<reply<v1::RebuildResponse>> rebuilds = std::exchange(rebuilds_, {});
  lock.unlock();

  if (breakage) {
    os::log(cat("restarting the engine: ", breakage->message));
    stop_engine(*breakage);
  }
  if (!rebuilds.empty()) {
    const result<v1::RebuildResponse> rebuilt = run_rebuild();
    for (auto& done : rebuilds) done(rebuilt);
  }
  if (!engine_ && os::now() >= next_try_) {
    best_effort(start_engine());  // Callers are told the error.
    next_try_ = later(os::now(), std::chrono::seconds(1));
  }
  if (engine_) engine_->keep_house();
}

/// The digest of the projections as they lie on disk, with no engine running.
result<std::string> engine_host::settled_digest() {
  const auto log = STET_TRY(events::open_embedded_log(home_.log()));
  return STET_TRY(projections::views::open(home_.projections(), log->layout()))->digest();
}

result<v1::RebuildResponse> engine_host::run_rebuild() {
  stop_engine(
      fail(errc::unavailable, "the server is rebuilding its projections; try again shortly"));
  v1::RebuildResponse response;
  // Damaged projections have no digest, and are the best reason to rebuild.
  if (const result<std::string> before = settled_digest()) response.set_before(*before);
  STET_TRY(os::remove_tree(home_.projections()));
  {
    const auto log = STET_TRY(events::open_embedded_log(home_.log()));
    const auto views = STET_TRY(projections::views::open(home_.projections(), log->layout()));
    for (std::uint32_t partition = 0; partition < log->layout().partitions(); ++partition) {
      response.set_events(response.events() +
                          STET_TRY(projections::catch_up(*views, *log, partition)));
    }
    response.set_after(STET_TRY(views->digest()));
  }
  STET_TRY(start_engine());
  return response;
}

bool engine_host::has_open_run() {
  if (!engine_) return false;
  const result<bool> any = engine_->shared().views.has_open_run();
  return !any || *any;
}

void engine_host::handle(const api::http_request& request, callback<api::http_response> respond) {
  const std::shared_lock lock(serving_mutex_);
  api::route(*this, serving_, bounds_, request, std::move(respond));
}

void engine_host::rebuild(reply<v1::RebuildResponse> done) {
  const std::lock_guard lock(requests_mutex_);
  if (!os::interruption().tripped()) rebuilds_.push_back(std::move(done));
}

void engine_host::stop() { os::interruption().trip(); }

}  // namespace stet::server
