#include "projections/replay.hpp"

#include "base/text.hpp"
#include "core/run/evolve.hpp"

namespace stet::projections {
namespace {

constexpr std::size_t flush_bytes = 4 * mib;

/// Evolves the runs of one record, which may change the same run more than once.
class record_replay {
 public:
  explicit record_replay(const views& from) : from_(from) {}

  std::vector<update> updates;
  std::uint64_t events = 0;

  status add(const std::string& commit) {
    const std::vector<events::stored_event> stored = STET_TRY(events::unseal(commit));
    const v1::Event& first = stored.front().event;
    update made{.run = {first.team(), std::string(run::run_of(first.stream()))}, .commit = commit};
    if (made.run.id.empty()) {
      return fail(errc::unimplemented, "the log has a stream `", first.stream(),
                  "`, of a kind that this Stet does not know; upgrade Stet");
    }
    const auto [latest, is_first] = latest_.try_emplace(made.run);
    made.after = is_first ? STET_TRY(from_.load(made.run)) : updates[latest->second].after;
    made.before = made.after.state;
    for (const events::stored_event& each : stored) {
      STET_TRY(events::check_link(each, made.after.state.head->sequence(), made.after.tip));
      run::evolve(made.after.state, each.event, made.memos);
      made.after.tip = each.hash;
    }
    events += stored.size();
    latest->second = updates.size();
    updates.push_back(std::move(made));
    return {};
  }

 private:
  const views& from_;
  std::map<run::key, std::size_t> latest_;
};

}  // namespace

result<std::uint64_t> catch_up(views& into, events::event_log& log, std::uint32_t partition) {
  std::uint64_t events = 0;
  const auto take = [&](std::uint64_t offset, const v1::Record& record) -> status {
    record_replay replay(into);
    for (const std::string& commit : record.commits()) STET_TRY(replay.add(commit));
    events += replay.events;
    into.apply(replay.updates, {{partition, offset + 1}});
    return into.unflushed_bytes() >= flush_bytes ? into.flush() : status();
  };
  STET_TRY(log.read(partition, STET_TRY(into.position(partition)), take));
  return events;
}

}  // namespace stet::projections
