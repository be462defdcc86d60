#include "projections/replay.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/run/decide.hpp"
#include "events/fence.hpp"
#include "os/await.hpp"

namespace stet::projections {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr std::size_t fold_bytes = mib;
constexpr std::size_t flush_bytes = 4 * mib;
constexpr duration longest_silence = 10s;

status evolve_by(update& made, const std::vector<events::stored_event>& events) {
  aggregates::any_state& state = made.after.state;
  for (const events::stored_event& each : events) {
    STET_TRY(events::check_link(each, state->head->sequence(), made.after.tip));
    aggregates::evolve(state, each.event, made.entries);
    if (each.event.team() != made.key.team)
      std::visit([&](stream::state& own) { own.head.edit().set_team(made.key.team); }, state.held);
    made.after.tip = each.hash;
  }
  return {};
}

}  // namespace

result<stream::key> stream_key_of(const std::vector<events::stored_event>& commit) {
  const v1::Event& first = commit.front().event;
  stream::key key{commit.front().team(), stream::id_in_log(first.stream())};
  if (!key.id.empty()) return key;
  return fail(errc::unimplemented, "the log has a stream `", first.stream(),
              "`, of a kind that this Stet does not know; upgrade Stet");
}

result<update> replay_commit(const stream::key& key, const stored_stream& before,
                             std::string commit, const std::vector<events::stored_event>& events) {
  update made{key, before.state, before, std::move(commit)};
  STET_TRY(evolve_by(made, events));
  return made;
}

result<replay> replay::open(views& target, events::event_log& log) {
  return replay(target, STET_TRY(log.read_from(target.next_offsets())));
}

status replay::step(duration patience, const listener& on_update) {
  STET_TRY(reader_->poll(
      patience, [&](std::uint32_t partition, std::uint64_t offset, v1::Record& record) -> status {
        if (limits_.empty() || offset < limits_[partition])
          STET_TRY(read(partition, offset, record, static_cast<bool>(on_update)));
        return on_update || pending_.bytes >= fold_bytes ? show(on_update) : status();
      }));
  return show(on_update);
}

status replay::read(std::uint32_t partition, std::uint64_t offset, v1::Record& record,
                    bool keeps_apart) {
  const auto [at, is_new] = pending_.reached.try_emplace(partition);
  if (is_new) at->second = views_.position(partition);
  if (!events::fence::admit(at->second, offset, record)) return {};
  for (std::string& commit : *record.mutable_commits())
    STET_TRY(fold(std::move(commit), keeps_apart));
  return {};
}

status replay::fold(std::string commit, bool keeps_apart) {
  const std::vector<events::stored_event> stored = STET_TRY(events::unseal(commit));
  events_ += stored.size();
  pending_.bytes += commit.size();
  std::vector<update>& updates = pending_.updates;
  const auto [entry, is_first] = pending_.latest.try_emplace(STET_TRY(stream_key_of(stored)));
  auto& [key, index] = *entry;
  if (!is_first && !keeps_apart && updates[index].commit.size() < row_bytes) {
    updates[index].commit += commit;
    return evolve_by(updates[index], stored);
  }
  const stored_stream before = is_first ? STET_TRY(views_.load(key)) : updates[index].after;
  index = updates.size();
  updates.push_back(STET_TRY(replay_commit(key, before, std::move(commit), stored)));
  return {};
}

status replay::show(const listener& on_update) {
  if (pending_.reached.empty()) return {};
  folded done = std::exchange(pending_, {});
  views_.apply(done.updates, done.reached);
  if (on_update) std::ranges::for_each(done.updates, std::cref(on_update));
  if ((unflushed_ += done.bytes) < flush_bytes) return {};
  unflushed_ = 0;
  if (flushing_.valid()) STET_TRY(flushing_.get());
  flushing_ = std::async(std::launch::async, &views::flush, &views_);
  return {};
}

status replay::catch_up(const events::offsets& ends, const progress& on_progress) {
  const std::uint64_t due = events::records_between(views_.next_offsets(), ends);
  auto moved = clock::now();
  for (std::uint64_t left = due; left > 0;) {
    if (on_progress) STET_TRY(on_progress(due - left, due));
    STET_TRY(step(100ms, {}));
    const std::uint64_t before =
        std::exchange(left, events::records_between(views_.next_offsets(), ends));
    if (left < before) moved = clock::now();
    if (clock::now() - moved > longest_silence) {
      return fail(errc::unavailable, "the log has given nothing for ",
                  format_duration(longest_silence), ", with ", counted(left, "record"),
                  " still to be read; try again");
    }
  }
  return {};
}

status replay::stop_at(const events::offsets& ends, const progress& on_progress) {
  limits_ = ends;
  return catch_up(ends, on_progress);
}

result<events::offsets> ends_for(const views& applied, events::event_log& log) {
  events::offsets ends =
      STET_TRY(os::await<events::offsets>([&](auto done) { log.find_ends(std::move(done)); }));
  if (events::records_between(ends, applied.next_offsets()) > 0) {
    return fail(errc::data_loss, "the projections are ahead of the log");
  }
  return ends;
}

}  // namespace stet::projections
