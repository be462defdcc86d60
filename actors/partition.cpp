#include "actors/partition.hpp"

#include "actors/editor.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::actors {
namespace {

/// Each editor is looked at once a second, but not all at once, which would hold up other mail.
constexpr std::uint64_t patrol_slices = 25;
constexpr duration patrol_interval = std::chrono::milliseconds(40);
constexpr int most_crashes = 3;

}  // namespace

void partition::route(const run::key& run, errand job) {
  if (!job->pass) job->pass = node_.in_flight.enter();
  const auto crashed = crashes_.find(run);
  const bool has_crashed = crashed != crashes_.end();
  if (has_crashed && crashed->second.count >= most_crashes &&
      !std::holds_alternative<run::cancel>(job->command.what)) {
    job->done(fail(errc::internal, "the run `", run.id,
                   "` is quarantined, as its editor keeps "
                   "crashing (",
                   crashed->second.last_fault, "); cancel it, or restart the server"));
    return;
  }
  const auto [entry, is_new] = editors_.try_emplace(run);
  resident& own = entry->second;
  if (is_new) {
    auto report = [self = address_of(this), run](std::string fault) {
      self.send(&partition::on_crash, run, std::move(fault));
    };
    own.number = ++spawned_;
    own.at = node_.runtime.spawn<editor>({std::move(report)}, node_, examiners_,
                                         editor::posting{run, number_, own.number, has_crashed});
  }
  ++own.sent;
  own.used_lately = true;
  own.at.send(&editor::receive, std::move(job));
  if (!std::exchange(patrolling_, true))
    address_of(this).send_after(patrol_interval, &partition::patrol);
}

void partition::patrol() {
  ++patrols_;
  for (resident& own : std::views::values(editors_)) {
    if ((own.number + patrols_) % patrol_slices == 0 && !std::exchange(own.used_lately, false))
      own.at.send(&editor::doze);
  }
  patrolling_ = !editors_.empty();
  if (patrolling_) address_of(this).send_after(patrol_interval, &partition::patrol);
}

void partition::put_away(const run::key& run, std::uint64_t editor_number, std::uint64_t received,
                         const status& durable) {
  const auto found = editors_.find(run);
  if (!durable || found == editors_.end()) return;
  if (found->second.number != editor_number || found->second.sent != received) return;
  editors_.erase(found);
  crashes_.erase(run);
}

void partition::on_crash(const run::key& run, const std::string& fault) {
  os::warn(cat("the editor of `", run.id, "` crashed: ", fault));
  editors_.erase(run);
  crash_record& record = crashes_[run];
  ++record.count;
  record.last_fault = plain_line(clip(fault, 200));
}

}  // namespace stet::actors
