#include "core/inbox/notices.hpp"

#include "base/text.hpp"
#include "core/authority/sender.hpp"
#include "core/team/rights.hpp"
#include "core/value/json.hpp"

namespace stet::inbox {

void apply_event(const evolution& step) {
  switch (step.event.type_case()) {
    STET_INBOX_EVENTS(STET_CASE_APPLY)
    default: return;
  }
}

void apply_question_answered(const evolution& step, const v1::QuestionAnswered& answered) {
  for (const auto& row : table(step.state.notices)) {
    if (row->question().id() == answered.question()) step.state.notices.erase(row->name());
  }
}

v1::Question& post_notice(const evolution& step, const std::string& name, v1::Question::Kind kind,
                          const std::string& summary) {
  v1::Question& notice = *step.state.notices.edit(name).mutable_question() = {};
  notice.set_id(stream::event_id(step.head().id(), step.event.sequence()));
  notice.set_kind(kind);
  notice.set_summary(summary);
  notice.set_asked_us(step.event.time_us());
  notice.add_options()->set_name("dismiss");
  return notice;
}

const v1::Question* find_notice(const state& current, const std::string& id) {
  const auto found = std::ranges::find_if(
      current.notices, [&](const auto& row) { return row->question().id() == id; });
  return found != current.notices.end() ? &(*found)->question() : nullptr;
}

status check_may_answer(const v1::Actor& person, const v1::Question& question,
                        const workflow::role* role) {
  const v1::Rights& rights = team::rights_of(person);
  if (role != nullptr && team::may_act_as(rights, role->name) &&
      !authority::may_act_as(person, *role))
    return fail(errc::permission_denied, "`", person.name(),
                "` is not among the `members` of the role `", role->name, "`; leave `",
                question.id(), "` to one who is");
  const bool is_a_judgment =
      question.kind() < v1::Question::KIND_NOTICE || question.kind() == v1::Question::KIND_REVIEW;
  if (team::may_act_as(rights, question.role()) || (!is_a_judgment && question.role().empty()))
    return {};
  return fail(errc::permission_denied, "`", person.name(), "` may not answer `", question.id(),
              "`, which needs the permission `approve`",
              question.role().empty() ? "" : cat(" with the role `", question.role(), "`"),
              "; an administrator grants that in the team's policy");
}

status check_answer(const v1::Actor& person, const v1::Question& notice, const respond& answer,
                    const workflow::role* role) {
  STET_TRY(check_may_answer(person, notice, role));
  std::vector<std::string> names(notice.options_size());
  std::ranges::transform(notice.options(), names.begin(), &v1::Question::Option::name);
  if (std::ranges::count(names, answer.event) > 0) return {};
  return fail(errc::failed_precondition, "`", answer.event, "` is no answer to `", notice.id(), "`",
              suggest(answer.event, names));
}

error not_open(const std::string& id, std::string_view mend) {
  return fail(errc::failed_precondition, "the request `", id,
              "` is not open, and an answer counts only for the request that it names; ", mend);
}

void record_answer(stream::transaction& txn, const respond& answer, const std::string& role) {
  v1::QuestionAnswered answered;
  answered.set_question(answer.question);
  answered.set_event(answer.event);
  answered.set_reason(clip(answer.reason, 2000));
  if (!answer.tree.empty()) answered.set_base(answer.base);
  answered.set_tree(answer.tree);
  txn.record_as_sender(std::move(answered), role);
}

void log_answer(stream::transaction& txn, const respond& answer) {
  v1::DecideRequest& logged = *txn.logged_command().mutable_respond();
  logged.set_question(answer.question);
  logged.set_event(answer.event);
  logged.set_reason(answer.reason);
  logged.set_brief(answer.brief);
  if (!answer.data.is_null()) logged.set_data_json(to_json(answer.data));
  logged.mutable_take()->Add(answer.take.begin(), answer.take.end());
  logged.set_base(answer.base);
  logged.set_tree(answer.tree);
}

}  // namespace stet::inbox
