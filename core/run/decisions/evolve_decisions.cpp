#include "core/run/evolution.hpp"

namespace stet::run {

void apply_question_asked(const evolution& step, const v1::QuestionAsked& request) {
  withdraw_questions(step, &v1::Question::id, request.question().id());
  *step.state.place.edit().add_questions() = request.question();
}

void apply_answer_refused(const evolution& step, const v1::AnswerRefused& refused) {
  v1::PlaceRow::Deciding& deciding = *step.state.place.edit().mutable_deciding();
  deciding.set_step(v1::PlaceRow::Deciding::STEP_TO_ASK);
  keep_latest(*deciding.mutable_refusals(), refused);
  if (!refused.excused()) deciding.set_strikes(deciding.strikes() + 1);
}

void apply_ideas_requested(const evolution& step, const v1::IdeasRequested& requested) {
  step.state.place.edit().mutable_deciding()->set_step(
      v1::PlaceRow::Deciding::STEP_IDEAS_REQUESTED);
  *stream::write_letter(step, "").mutable_ideas_requested() = requested;
}

}  // namespace stet::run
