#include "core/track_record/track_record.hpp"

#include <cmath>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/stream/decide.hpp"
#include "core/track_record/scores.hpp"

namespace stet::track_record {
namespace {

using transaction = stream::transaction_on<state>;
using evolution = stream::evolution<state>;

constexpr std::size_t most_open_reviews = 100;

/// From 0 up to 1, evenly.
double roll_of(const std::string& entropy) {
  double roll = 0;
  for (const char byte : sha256(entropy).substr(0, 6))
    roll = (roll + static_cast<unsigned char>(byte)) / 256;
  return roll;
}

/// By the record as it stood before this work, and for several authors by the worst.
v1::ReviewDrawn draw(transaction& txn, const v1::WorkRecorded& work) {
  v1::ReviewDrawn made;
  made.set_run(work.run());
  made.set_workflow(work.workflow());
  for (const v1::Track& each : work.tracks()) {
    if (each.accepted() == 0) continue;
    v1::Performer& author = *made.add_authors();
    author.set_agent(each.agent());
    author.set_model(each.model());
    const v1::Track& record = txn.current().tracks[track_name(each.agent(), each.model())].track();
    made.set_chance(std::max(made.chance(), review_chance(record, txn.current().reviews->rate())));
  }
  made.set_roll(roll_of(txn.logged_entropy() + work.run()));
  made.set_drawn(made.roll() < made.chance() && txn.current().notices.size() < most_open_reviews);
  return made;
}

status record_work(transaction& txn, const stream::receive& command) {
  if (!command.letter.has_work()) return {};
  const v1::WorkRecorded& work = command.letter.work();
  v1::ReviewDrawn drawn = txn.current().reviews->has_rate() ? draw(txn, work) : v1::ReviewDrawn();
  txn.record_as_sender(work);
  if (!drawn.authors().empty()) txn.record(std::move(drawn));
  stream::log_letter(txn, command.letter);
  return {};
}

status set_reviews(transaction& txn, const v1::SetReviewsRequest& request) {
  const double rate = request.reviews().rate();
  if (std::isnan(rate) || rate < 0 || rate > 1)
    return invalid("the rate is a share from 0 to 1, such as 0.05");
  txn.record_as_sender(request.reviews());
  return {};
}

status give_review(transaction& txn, const inbox::respond& answer) {
  const v1::Question* notice = inbox::find_notice(txn.current(), answer.question);
  if (notice == nullptr) return inbox::not_open(answer.question);
  STET_TRY(inbox::check_answer(txn.sender(), *notice, answer));
  v1::ReviewGiven review;
  review.set_question(notice->id());
  review.set_run(notice->run());
  review.set_passed(answer.event == "pass");
  review.set_reason(clip(answer.reason, 2000));
  txn.record_as_sender(std::move(review));
  inbox::log_answer(txn, answer);
  return {};
}

using commands = stream::handlers<record_work, stream::take_in_event, give_review, set_reviews>;

std::string review_notice(const std::string& run) { return "review " + run; }

void apply_work_recorded(const evolution& step, const v1::WorkRecorded& work) {
  for (const v1::Track& each : work.tracks())
    add_to(*track_of(step.state.tracks, each.agent(), each.model()).mutable_track(), each);
}

void apply_reviews_set(const evolution& step, const v1::ReviewsSet& set) {
  step.state.reviews.edit() = set;
}

void apply_review_drawn(const evolution& step, const v1::ReviewDrawn& draw) {
  if (!draw.drawn()) return;
  std::set<std::string> authors;
  for (const v1::Performer& each : draw.authors()) authors.insert(each.agent());
  v1::Question& notice =
      inbox::post_notice(step, review_notice(draw.run()), v1::Question::KIND_REVIEW,
                         cat("accepted work of ", first_few(authors),
                             " is drawn for a second review; see `stet diff ", draw.run(), "`"));
  notice.set_run(draw.run());
  notice.set_workflow(draw.workflow());
  notice.mutable_options(0)->set_name("pass");
  notice.add_options()->set_name("fail");
  *step.state.notices.edit(review_notice(draw.run())).mutable_authors() = draw.authors();
}

void apply_review_given(const evolution& step, const v1::ReviewGiven& review) {
  for (const v1::Performer& each : step.state.notices[review_notice(review.run())].authors()) {
    v1::Track& track = *track_of(step.state.tracks, each.agent(), each.model()).mutable_track();
    if (review.passed()) {
      track.set_reviews_passed(track.reviews_passed() + 1);
    } else {
      track.set_reviews_failed(track.reviews_failed() + 1);
    }
  }
  step.state.notices.erase(review_notice(review.run()));
}

}  // namespace

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context) {
  return stream::decide_by<transaction, commands>(current, action, context);
}

void evolve(state& current, const v1::Event& event, stream::index_entries& entries) {
  const evolution step{current, event, entries};
  stream::apply_envelope(step);
  switch (event.type_case()) {
    STET_TRACK_RECORD_EVENTS(STET_CASE_APPLY)
    default: return;
  }
}

}  // namespace stet::track_record
