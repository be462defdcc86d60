#include "actors/engine/journal.hpp"

#include <algorithm>

#include "base/assert.hpp"

namespace stet::actors {
namespace {

/// Beyond this the views are flushed on the log's own thread, which slows the writers down.
constexpr std::size_t most_unflushed_bytes = 64 * mib;

}  // namespace

error as_passing(error fault) {
  if (fault.code != errc::resource_exhausted) fault.code = errc::unavailable;
  return fault;
}

journal::journal(events::event_log& log, projections::views& views, const limits& bounds,
                 os::wait_group& pending_calls, listeners callbacks)
    : log_(log),
      views_(views),
      bounds_(bounds),
      pending_calls_(pending_calls),
      listeners_(std::move(callbacks)) {}

void journal::own(std::uint32_t partition, v1::Position position) {
  const std::lock_guard lock(mutex_);
  written_[partition] = std::move(position);
}

void journal::notice(const events::offsets& ends) {
  std::unique_lock lock(mutex_);
  const auto overtaken = std::ranges::find_if(
      written_, [&](const auto& own) { return ends[own.first] > own.second.next(); });
  lock.unlock();
  if (overtaken != written_.end()) give_up(events::fenced_off(overtaken->first));
}

void journal::submit(std::uint32_t partition, projections::update commit) {
  const std::lock_guard lock(mutex_);
  if (!health_) return;
  STET_ASSERT(written_.contains(partition));
  gathering_.partitions.push_back(partition);
  gathering_.commits.push_back(std::move(commit));
}

void journal::when_durable(reply<void> done) {
  std::unique_lock lock(mutex_);
  if (health_ && !gathering_.commits.empty()) {
    gathering_.waiting.push_back(std::move(done));
    if (!busy_) begin_append(std::move(lock));
  } else if (health_ && busy_) {
    appending_.waiting.push_back(std::move(done));
  } else {
    const status health = health_;
    lock.unlock();
    done(health);
  }
}

void journal::begin_append(std::unique_lock<std::mutex> lock) {
  STET_ASSERT(!busy_ && appending_.commits.empty());
  STET_ASSERT(gathering_.commits.size() == gathering_.partitions.size());
  busy_ = true;
  appending_ = std::exchange(gathering_, {});

  struct open_record {
    std::size_t index = 0;
    std::size_t bytes = 0;
  };
  std::vector<open_record> open(log_.layout().partitions());
  std::vector<events::placed_record> records;
  projections::positions reached;
  for (std::size_t at = 0; at < appending_.commits.size(); ++at) {
    const std::uint32_t partition = appending_.partitions[at];
    const std::string& commit = appending_.commits[at].commit;
    if (open[partition].bytes == 0 || open[partition].bytes + commit.size() > bounds_.batch) {
      v1::Position& own = written_.at(partition);
      own.set_sequence(own.sequence() + 1);
      own.set_next(own.next() + 1);
      open[partition] = {.index = records.size()};
      v1::Record& record = records.emplace_back(partition).record;
      record.set_format(events::newest_format);
      record.set_epoch(own.epoch());
      record.set_sequence(own.sequence());
      reached[partition] = own;
    }
    records[open[partition].index].record.add_commits(commit);
    open[partition].bytes += commit.size();
  }
  os::wait_group::pass pass = pending_calls_.enter();
  lock.unlock();
  log_.append(std::move(records), [this, pass = std::move(pass), reached = std::move(reached)](
                                      const status& appended) { end_append(reached, appended); });
}

status journal::project(std::vector<projections::update> commits,
                        const projections::positions& reached) {
  views_.apply(commits, reached);
  for (const auto& each : commits) listeners_.committed(each);
  listeners_.advanced(reached);
  return views_.unflushed_bytes() > most_unflushed_bytes ? views_.flush() : status();
}

void journal::end_append(const projections::positions& reached, const status& appended) {
  // Nobody else touches the commits of an append that is under way.
  const status projected = appended ? project(std::move(appending_.commits), reached) : appended;

  std::unique_lock lock(mutex_);
  group done = std::exchange(appending_, {});
  STET_ASSERT(busy_);
  busy_ = false;
  if (!projected) {
    // Under the same lock, or a latecomer would find nothing pending and take that for success.
    end_in(projected.failure(), std::move(lock));
  } else if (health_ && !gathering_.waiting.empty()) {
    begin_append(std::move(lock));
  } else {
    lock.unlock();
  }
  for (reply<void>& waiting : done.waiting)
    waiting(appended ? appended : as_passing(appended.failure()));
}

status journal::health() {
  const std::lock_guard lock(mutex_);
  return health_;
}

void journal::give_up(const error& reason) { end_in(reason, std::unique_lock(mutex_)); }

void journal::end_in(const error& reason, std::unique_lock<std::mutex> lock) {
  if (!health_) return;
  health_ = as_passing(reason);
  group dropped = std::exchange(gathering_, {});
  lock.unlock();
  listeners_.broke(reason);
  for (reply<void>& waiting : dropped.waiting) waiting(as_passing(reason));
}

}  // namespace stet::actors
