#include "actors/streams/partition.hpp"

#include "actors/streams/editor.hpp"
#include "actors/streams/idea_queue.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::actors {
namespace {

/// Each editor is looked at once a second, but not all at once, which would hold up other mail.
constexpr std::uint64_t patrol_slices = 25;
constexpr duration patrol_interval = std::chrono::milliseconds(40);
constexpr int most_crashes = 3;

}  // namespace

address<stream_actor> partition::spawn(const stream_actor::posting& post) {
  runtime::supervision terms{[self = address_of(this), key = post.run](std::string fault) {
    self.send(&partition::on_crash, key, std::move(fault));
  }};
  if (post.run.kind == stream::kind::run)
    return node_.runtime.spawn<editor>(std::move(terms), node_, post, examiners_);
  if (post.run.kind == stream::kind::ideas)
    return node_.runtime.spawn<idea_queue>(std::move(terms), node_, post);
  return node_.runtime.spawn<stream_actor>(std::move(terms), node_, post);
}

void partition::route(const stream::key& run, errand job) {
  if (!job->pass) job->pass = node_.in_flight.enter();
  const auto crashed = crashes_.find(run);
  const bool has_crashed = crashed != crashes_.end();
  if (has_crashed && crashed->second.count >= most_crashes &&
      job->command.find<run::cancel>() == nullptr) {
    job->done(fail(errc::internal, "the run `", run.id,
                   "` is quarantined, as its editor keeps "
                   "crashing (",
                   crashed->second.last_fault, "); cancel it, or restart the server"));
    return;
  }
  const auto [entry, is_new] = editors_.try_emplace(run);
  resident& own = entry->second;
  if (is_new) {
    own.number = ++spawned_;
    own.at = spawn({run, number_, own.number, has_crashed});
  }
  ++own.sent;
  own.used_lately = true;
  own.at.send(&stream_actor::receive, std::move(job));
  if (!std::exchange(patrolling_, true))
    address_of(this).send_after(patrol_interval, &partition::patrol);
}

void partition::patrol() {
  ++patrols_;
  for (resident& own : std::views::values(editors_)) {
    if ((own.number + patrols_) % patrol_slices == 0 && !std::exchange(own.used_lately, false))
      own.at.send(&stream_actor::doze);
  }
  patrolling_ = !editors_.empty();
  if (patrolling_) address_of(this).send_after(patrol_interval, &partition::patrol);
}

void partition::put_away(const stream::key& run, std::uint64_t editor_number,
                         std::uint64_t received, const status& durable) {
  const auto found = editors_.find(run);
  if (!durable || found == editors_.end()) return;
  if (found->second.number != editor_number || found->second.sent != received) return;
  editors_.erase(found);
  crashes_.erase(run);
}

void partition::on_crash(const stream::key& run, const std::string& fault) {
  os::warn(cat("the editor of `", run.id, "` crashed: ", fault));
  editors_.erase(run);
  crash_record& record = crashes_[run];
  ++record.count;
  record.last_fault = plain_line(clip(fault, 200));
}

}  // namespace stet::actors
