#include "projections/replay.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/run/evolve.hpp"
#include "events/fence.hpp"
#include "os/await.hpp"

namespace stet::projections {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr std::size_t flush_bytes = 4 * mib;
constexpr duration longest_silence = 10s;

std::uint64_t records_between(const events::offsets& from, const events::offsets& to) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < from.size(); ++at) count += to[at] - std::min(from[at], to[at]);
  return count;
}

}  // namespace

result<run::key> run_of(const std::vector<events::stored_event>& commit) {
  const v1::Event& first = commit.front().event;
  run::key run{commit.front().team(), run::run_of(first.stream())};
  if (!run.id.empty()) return run;
  return fail(errc::unimplemented, "the log has a stream `", first.stream(),
              "`, of a kind that this Stet does not know; upgrade Stet");
}

result<update> replay_commit(const run::key& run, const stored_run& before, std::string commit,
                             const std::vector<events::stored_event>& events) {
  update made{run, before.state, before, std::move(commit)};
  for (const events::stored_event& each : events) {
    STET_TRY(events::check_link(each, made.after.state.head->sequence(), made.after.tip));
    run::evolve(made.after.state, each.event, made.memos);
    if (each.event.team() != run.team) made.after.state.head.edit().set_team(run.team);
    made.after.tip = each.hash;
  }
  return made;
}

result<replay> replay::open(views& into, events::event_log& log) {
  return replay(into, STET_TRY(log.read_from(into.next_offsets())));
}

status replay::step(duration patience, const listener& told) {
  return reader_->poll(patience, [&](std::uint32_t partition, std::uint64_t offset,
                                     v1::Record& record) {
    return limits_.empty() || offset < limits_[partition] ? apply(partition, offset, record, told)
                                                          : status();
  });
}

status replay::apply(std::uint32_t partition, std::uint64_t offset, v1::Record& record,
                     const listener& told) {
  v1::Position at = views_.position(partition);
  if (!events::fence::admit(at, offset, record)) record.clear_commits();

  std::vector<update> updates;
  // One record may change the same run more than once.
  std::map<run::key, std::size_t> latest;
  for (std::string& commit : *record.mutable_commits()) {
    const std::vector<events::stored_event> stored = STET_TRY(events::unseal(commit));
    const auto [entry, is_first] = latest.try_emplace(STET_TRY(run_of(stored)));
    const stored_run before =
        is_first ? STET_TRY(views_.load(entry->first)) : updates[entry->second].after;
    entry->second = updates.size();
    updates.push_back(STET_TRY(replay_commit(entry->first, before, std::move(commit), stored)));
    events_ += stored.size();
  }
  views_.apply(updates, {{partition, std::move(at)}});
  if (told) std::ranges::for_each(updates, std::cref(told));
  return views_.unflushed_bytes() >= flush_bytes ? views_.flush() : status();
}

status replay::catch_up(const events::offsets& ends, const progress& told) {
  const std::uint64_t due = records_between(views_.next_offsets(), ends);
  auto moved = clock::now();
  for (std::uint64_t left = due; left > 0;) {
    if (told) STET_TRY(told(due - left, due));
    STET_TRY(step(100ms, {}));
    const std::uint64_t before = std::exchange(left, records_between(views_.next_offsets(), ends));
    if (left < before) moved = clock::now();
    if (clock::now() - moved > longest_silence) {
      return fail(errc::unavailable, "the log has given nothing for ",
                  format_duration(longest_silence), ", with ", counted(left, "record"),
                  " still to be read; try again");
    }
  }
  return {};
}

status replay::stop_at(const events::offsets& ends, const progress& told) {
  limits_ = ends;
  return catch_up(ends, told);
}

result<events::offsets> ends_for(const views& applied, events::event_log& log) {
  events::offsets ends =
      STET_TRY(os::await<events::offsets>([&](auto done) { log.find_ends(std::move(done)); }));
  if (records_between(ends, applied.next_offsets()) > 0) {
    return fail(errc::data_loss, "the projections are ahead of the log");
  }
  return ends;
}

}  // namespace stet::projections
