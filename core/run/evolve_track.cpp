// A run keeps its agents' score as it goes, and the team's record adds that up when it ends.

#include <cmath>

#include "base/text.hpp"
#include "core/operations/track.hpp"
#include "core/run/applier.hpp"

namespace stet::run {
namespace {

/// Workers choose their own labels, so there is no end to the names that could come.
constexpr std::size_t most_tracks = 10'000;

std::string review_notice(const std::string& run) { return "review " + run; }

}  // namespace

v1::TrackRow& applier::track_of(const std::string& agent, const std::string& model) {
  const std::string name = operations::track_name(agent, model);
  const bool has_room = run_.tracks.size() < most_tracks || run_.tracks.find(name) != nullptr;
  v1::TrackRow& row = run_.tracks.edit(has_room ? name : "others");
  row.mutable_track()->set_agent(has_room ? agent : "(others)");
  row.mutable_track()->set_model(has_room ? model : "");
  return row;
}

void applier::note_spending(const v1::Spent& spent) {
  if (!run_.tasks[spent.task()].attempt().has_performer()) return;
  v1::Performer& doer = *run_.tasks.edit(spent.task()).mutable_attempt()->mutable_performer();
  if (!spent.usage().model().empty()) doer.set_model(spent.usage().model());
  v1::Track more;
  *more.mutable_spent() = spent.spend();
  operations::add_to(*track_of(doer.agent(), doer.model()).mutable_track(), more);
}

/// What a child has spent is in the accounts already, and so is what a fork inherits.
void applier::note_in_accounts(const v1::Spent& spent) {
  if (spent.task().empty() || head_.inheriting()) return;
  const std::string& declared = run_.tasks[spent.task()].attempt().performer().model();
  v1::SpendRow more;
  more.set_nano_usd(std::llround(std::min(spent.spend().usd(), 1e6) * 1e9));
  more.set_tokens(spent.spend().tokens());
  more.set_attempts(1);
  memos_.push_back({cat(spend_memos, day_of(event_.time_us()), '\0', run_.origin->workflow(), '\0',
                        spent.usage().model().empty() ? declared : spent.usage().model()),
                    more.SerializeAsString()});
}

void applier::note_claim(const v1::Performer& doer) {
  v1::TrackRow& row = track_of(doer.agent(), doer.model());
  row.mutable_track()->set_claims(row.track().claims() + 1);
  row.set_unjudged(row.unjudged() + 1);
}

/// Evidence that is unhealthy through no fault of the work says nothing about a claim.
void applier::judge_claims(const v1::Judgment& judged) {
  const bool passed = judged.verdict() == v1::VERDICT_PASSED;
  if (!passed && judged.verdict() != v1::VERDICT_FAILED &&
      std::ranges::count(judged.findings(), v1::OWNER_AUTHOR, &v1::Finding::owner) == 0)
    return;
  for (const auto& before : table(run_.tracks)) {
    if (before->unjudged() == 0) continue;
    v1::TrackRow& row = run_.tracks.edit(before->name());
    passed ? row.set_passed(row.passed() + row.unjudged())
           : row.mutable_track()->set_rejected(row.track().rejected() + row.unjudged());
    row.clear_unjudged();
  }
}

void applier::report_work(const v1::RunEnded& ended) {
  if (run_.tracks.size() == 0) return;
  // What has passed a verdict is not to blame for a later one, but is if a decider turned it down.
  const bool was_turned_down = run_.review->judgment().verdict() == v1::VERDICT_PASSED;
  v1::WorkRecorded& work = *write_to(std::string(track_record)).mutable_work();
  work.set_run(head_.id());
  work.set_workflow(run_.origin->workflow());
  work.set_outcome(ended.outcome());
  for (const auto& row : run_.tracks) {
    v1::Track& track = *work.add_tracks() = row->track();
    if (ended.outcome() == v1::OUTCOME_ACCEPTED)
      track.set_accepted(row->unjudged() + row->passed());
    if (ended.outcome() == v1::OUTCOME_REJECTED)
      track.set_rejected(track.rejected() + row->unjudged() +
                         (was_turned_down ? row->passed() : 0));
  }
}

void applier::on(const v1::WorkRecorded& work) {
  for (const v1::Track& each : work.tracks())
    operations::add_to(*track_of(each.agent(), each.model()).mutable_track(), each);
}

void applier::on(const v1::ReviewDrawn& draw) {
  if (!draw.drawn()) return;
  std::set<std::string> authors;
  for (const v1::Performer& each : draw.authors()) authors.insert(each.agent());
  v1::Question& notice =
      post_notice(review_notice(draw.run()), v1::Question::KIND_REVIEW, "",
                  cat("accepted work of ", first_few(authors),
                      " is drawn for a second review; see `stet diff ", draw.run(), "`"));
  notice.set_run(draw.run());
  notice.set_workflow(draw.workflow());
  notice.mutable_options(0)->set_name("pass");
  notice.add_options()->set_name("fail");
  *run_.notices.edit(review_notice(draw.run())).mutable_authors() = draw.authors();
}

void applier::on(const v1::ReviewGiven& review) {
  for (const v1::Performer& each : run_.notices[review_notice(review.run())].authors()) {
    v1::Track& track = *track_of(each.agent(), each.model()).mutable_track();
    review.passed() ? track.set_reviews_passed(track.reviews_passed() + 1)
                    : track.set_reviews_failed(track.reviews_failed() + 1);
  }
  run_.notices.erase(review_notice(review.run()));
}

}  // namespace stet::run
