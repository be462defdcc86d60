// A run keeps its agents' score as it goes, and the team's record adds that up when it ends.
#include <cmath>

#include "base/text.hpp"
#include "core/run/evolution.hpp"
#include "core/track_record/scores.hpp"

namespace stet::run {

void note_spending(const evolution& step, const v1::Spent& spent) {
  if (!step.state.tasks[spent.task()].attempt().has_performer()) return;
  v1::Performer& doer = *step.state.tasks.edit(spent.task()).mutable_attempt()->mutable_performer();
  if (!spent.usage().model().empty()) doer.set_model(spent.usage().model());
  v1::Track more;
  *more.mutable_spent() = spent.spend();
  track_record::add_to(
      *track_record::track_of(step.state.tracks, doer.agent(), doer.model()).mutable_track(), more);
}

/// What a child has spent is in the accounts already, and so is what a fork inherits.
void note_in_accounts(const evolution& step, const v1::Spent& spent) {
  if (spent.task().empty() || step.head().inheriting()) return;
  const std::string& declared = step.state.tasks[spent.task()].attempt().performer().model();
  v1::SpendRow more;
  more.set_nano_usd(std::llround(std::min(spent.spend().usd(), 1e6) * 1e9));
  more.set_tokens(spent.spend().tokens());
  more.set_attempts(1);
  step.entries.push_back(
      {cat(day_of(step.event.time_us()), '\0', step.state.origin->workflow(), '\0',
           spent.usage().model().empty() ? declared : spent.usage().model()),
       more.SerializeAsString(), stream::index::spending});
}

void note_claim(const evolution& step, const v1::Performer& doer) {
  v1::TrackRow& row = track_record::track_of(step.state.tracks, doer.agent(), doer.model());
  row.mutable_track()->set_claims(row.track().claims() + 1);
  row.set_unjudged(row.unjudged() + 1);
}

/// Evidence that is unhealthy through no fault of the work says nothing about a claim.
void judge_claims(const evolution& step, const v1::Judgment& judged) {
  const bool passed = judged.verdict() == v1::VERDICT_PASSED;
  if (!passed && judged.verdict() != v1::VERDICT_FAILED &&
      std::ranges::count(judged.findings(), v1::OWNER_AUTHOR, &v1::Finding::owner) == 0)
    return;
  for (const auto& before : table(step.state.tracks)) {
    if (before->unjudged() == 0) continue;
    v1::TrackRow& row = step.state.tracks.edit(before->name());
    if (passed) {
      row.set_passed(row.passed() + row.unjudged());
    } else {
      row.mutable_track()->set_rejected(row.track().rejected() + row.unjudged());
    }
    row.clear_unjudged();
  }
}

void report_work(const evolution& step, const v1::RunEnded& ended) {
  if (step.state.tracks.size() == 0) return;
  // What has passed a verdict is not to blame for a later one, but is if a decider turned it down.
  const bool was_turned_down = step.state.review->judgment().verdict() == v1::VERDICT_PASSED;
  v1::WorkRecorded& work =
      *stream::write_letter(step, std::string(stream::track_record_id)).mutable_work();
  work.set_run(step.head().id());
  work.set_workflow(step.state.origin->workflow());
  work.set_outcome(ended.outcome());
  for (const auto& row : step.state.tracks) {
    v1::Track& track = *work.add_tracks() = row->track();
    if (ended.outcome() == v1::OUTCOME_ACCEPTED)
      track.set_accepted(row->unjudged() + row->passed());
    if (ended.outcome() == v1::OUTCOME_REJECTED)
      track.set_rejected(track.rejected() + row->unjudged() +
                         (was_turned_down ? row->passed() : 0));
  }
}

}  // namespace stet::run
