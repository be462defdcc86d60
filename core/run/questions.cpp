// What a run asks of people, and what their answers do.

#include <algorithm>

#include "base/text.hpp"
#include "core/run/operating.hpp"
#include "core/run/rules.hpp"
#include "core/value/schema.hpp"

namespace stet::run {
namespace {

using kind = v1::Question;

v1::Question new_question(draft& to, v1::Question::Kind asking, const std::string& role,
                          const std::string& summary, const v1::Brief& brief,
                          const std::optional<duration>& timeout) {
  v1::Question made;
  made.set_id(question_id(to.with().key.id, to.run().head->sequence() + 1));
  made.set_kind(asking);
  made.set_run(to.with().key.id);
  made.set_workflow(to.flow().name);
  made.set_role(role);
  made.set_state(to.run().at());
  made.set_visit(to.run().visit());
  made.set_subject(to.subject().digest());
  made.set_summary(clip(summary, 2000));
  if (!brief.prompt().empty()) *made.mutable_prompt() = to.packing().pack(brief.prompt());
  *made.mutable_read() = brief.read();
  made.set_asked_us(to.now());
  // An element's request would only repeat its siblings'.
  if (asking != kind::KIND_TASK && !to.element && !to.flow().contract.claims.empty()) {
    *made.mutable_judgment() = evidence::judge(to.flow().contract, {}, to);
    made.mutable_judgment()->clear_feedback();
  }
  if (timeout) made.set_deadline_us(later(to.now(), *timeout));
  return made;
}

void ask(draft& to, v1::Question question) {
  v1::QuestionAsked asked;
  *asked.mutable_question() = std::move(question);
  to.record(std::move(asked));
}

/// Whether a person could open a closed event. A waiver cures no unhealthy evidence.
bool may_be_opened(const workflow::model& flow, const v1::Question& question) {
  const v1::Judgment& judged = question.judgment();
  const bool waiver_helps =
      judged.health() == v1::HEALTH_HEALTHY && judged.verdict() != v1::VERDICT_PASSED;
  return std::ranges::any_of(std::views::values(flow.roles), [&](const workflow::role& each) {
    return each.is_person() && (each.amends || (each.waives && waiver_helps));
  });
}

/// Why the run cannot go on, if no other sender has an event either.
std::string why_stuck(const workflow::role& decider, const v1::Question& question,
                      bool others_may) {
  if (others_may || question.closed().empty()) return "";
  return cat("no event is open to `", decider.name, "`: as for `", question.closed(0).name(), "`, ",
             question.closed(0).description());
}

/// An effect is put to the contract's approver, and with none to anybody.
std::string role_to_ask(const workflow::model& flow, const workflow::task& task) {
  if (task.role->is_person()) return task.role->name;
  const auto& approvers = flow.contract.approvers;
  const auto found = std::ranges::find_if(
      approvers, [&](const std::string& name) { return flow.roles.at(name).is_person(); });
  return found == approvers.end() ? "" : *found;
}

std::string said_by(const v1::Question& question, const respond& asked) {
  return cat(question.role().empty() ? "an operator" : question.role(), " answered `", asked.event,
             "`", asked.reason.empty() ? "" : ": ", asked.reason);
}

/// The output of a person's task is the answer's data, or else its reason.
result<value> output_of(const workflow::task& task, const respond& asked) {
  if (!task.output_schema) return asked.data.is_null() ? value(asked.reason) : asked.data;
  if (const status fits = schema::validate(*task.output_schema, asked.data, "data"); !fits)
    return invalid(fits.failure().message, "; give the task's output with --data");
  return asked.data;
}

void record_answer(draft& to, const v1::Question& question, const respond& asked) {
  v1::QuestionAnswered answered;
  answered.set_question(question.id());
  answered.set_event(asked.event);
  answered.set_reason(clip(asked.reason, 2000));
  to.record_asked(std::move(answered), question.role());
}

status settle_task(draft& to, const v1::Question& question, const respond& asked) {
  const workflow::task& task = to.flow().task_for(question.task());
  const bool succeeded = asked.event == "succeeded";
  // A person's task can be evidence, and an effect puts the work to use.
  if (asked.event == "allow" || (succeeded && !task.evidence.empty()))
    STET_TRY(check_is_no_editor(to.run(), principal_of(to, {}), "vouch for it"));
  const result<value> output =
      succeeded && question.kind() == kind::KIND_TASK ? output_of(task, asked) : asked.data;
  if (!output) return ignore(to, asked.event, {.bar = output.failure().message});

  record_answer(to, question, asked);
  if (asked.event == "allow" || asked.event == "retry") {
    v1::TaskRequeued requeued;
    requeued.set_task(question.task());
    to.record(std::move(requeued));
  } else {
    v1::TaskFinished finished =
        unrun(to, question.task(), succeeded ? v1::TASK_STATUS_SUCCEEDED : v1::TASK_STATUS_FAILED,
              succeeded ? "" : said_by(question, asked));
    if (succeeded) *finished.mutable_output() = to.packing().pack(*output);
    to.record(std::move(finished));
  }
  return {};
}

error not_open(const state& run, const std::string& id) {
  std::vector<std::string> open;
  for (const v1::Question& each : run.place->questions()) open.push_back(each.id());
  return fail(errc::failed_precondition, "the request `", id,
              "` is not open, and an answer counts only for the request that it names; ",
              !run.is_run() || !run.exists() ? "`stet inbox` shows those that are"
              : open.empty()                 ? "the run asks nothing now"
                             : cat("the run now asks `", join(open, "` and `"), "`"));
}

}  // namespace

bool list_options(draft& to, const workflow::role& decider, v1::Question& question) {
  bool others_may = false;
  for (const std::string& event : workflow::named_events(to.here())) {
    trigger by{.event = event, .row = &to.here(), .question = question.id()};
    const opening way = open_way(to, by, authority::sender::only(decider));
    others_may = others_may || way.forbidden;
    v1::Question::Option& option =
        way.bar.empty() ? *question.add_options() : *question.add_closed();
    option.set_name(event);
    option.set_description(clip(way.bar.empty() ? way.chosen.route->description : way.bar, 1000));
    if (way.chosen.route == nullptr) continue;
    option.set_to(way.chosen.route->to);
    option.set_approves(way.chosen.route->approves);
  }
  return others_may;
}

std::optional<std::string> ask_decider(draft& to, const trigger& by) {
  const std::optional<workflow::decider>& decider = to.here().decider;
  if (!decider) return "";
  const workflow::role& role = *decider->role;
  if (!role.is_person()) {
    v1::Question options;
    options.set_id(workflow::decision_name(to.run().at()));
    const bool others_may = list_options(to, role, options);
    return options.options().empty() ? std::optional(why_stuck(role, options, others_may))
                                     : std::nullopt;
  }
  const result<v1::Brief> brief = render_prompt(to, role, decider->prompt, decider->read);
  if (!brief) return cat("`", role.name, "` cannot be asked: ", brief.failure().message);

  const bool is_gate = by.event == "done" && to.here().tasks.empty();
  v1::Question question =
      new_question(to, kind::KIND_DECISION, role.name,
                   is_gate ? cat("`", to.run().at(), "` awaits a decision") : by.cause, *brief,
                   role.defaults.timeout);
  const auto& open = to.run().place->questions();
  if (const auto same = std::ranges::find(open, kind::KIND_DECISION, &kind::kind);
      same != open.end()) {
    // A waiver changes what is open, and neither the visit nor the subject.
    question.set_id(same->id());
    question.set_asked_us(same->asked_us());
    question.set_deadline_us(same->deadline_us());
  }
  const bool others_may = list_options(to, role, question);
  if (!question.options().empty() || may_be_opened(to.flow(), question)) {
    ask(to, std::move(question));
    return std::nullopt;
  }
  return why_stuck(role, question, others_may);
}

void ask_about(draft& to, const std::string& name, v1::Question::Kind asking,
               const std::string& summary, const v1::Brief& brief) {
  const workflow::task& task = to.flow().task_for(name);
  v1::Question question =
      new_question(to, asking, role_to_ask(to.flow(), task), summary, brief,
                   asking == kind::KIND_TASK ? task.settings.timeout : std::nullopt);
  question.set_task(name);
  const auto offer = [&](const char* name, const char* description) {
    question.add_options()->set_name(name);
    question.mutable_options()->rbegin()->set_description(description);
  };
  if (asking == kind::KIND_EFFECT) {
    offer("allow", "Run it, on this subject");
    offer("deny", "Fail the task without running it");
  } else {
    const bool is_outcome = asking == kind::KIND_OUTCOME;
    if (is_outcome) offer("retry", "It did not take effect; run it again");
    offer("succeeded", is_outcome ? "It took effect; go on"
                                  : "It is done; the reason, or the data, is its output");
    offer("failed", "Fail the task");
  }
  ask(to, std::move(question));
}

void ask_outcome(draft& to, const std::string& task, const std::string& cause) {
  ask_about(to, task, v1::Question::KIND_OUTCOME,
            cat("the task `", task, "` may or may not have had its effect `",
                to.flow().task_for(task).effect, "`: ", cause));
}

bool time_out_question(draft& to) {
  const auto& open = to.run().place->questions();
  const auto due = std::ranges::find_if(open, [&](const v1::Question& each) {
    return each.deadline_us() != 0 && each.deadline_us() <= to.now();
  });
  if (due == open.end()) return false;
  const std::string cause = cat("`", due->role(), "` did not answer in time (`timeout`)");
  if (due->kind() == kind::KIND_DECISION) {
    raise(to, {.event = "timeout", .row = &to.here(), .cause = cause, .question = due->id()});
  } else {
    to.record(unrun(to, due->task(), v1::TASK_STATUS_FAILED, cause));
  }
  return true;
}

status on(draft& to, const respond& asked) {
  if (const v1::NoticeRow* notice = find_notice(to.run(), asked.question)) {
    STET_TRY(check_may_answer(to, notice->question()));
    return answer_notice(to, v1::Question(notice->question()), asked);
  }
  // A timeout that is due comes first, even if its timer has yet to fire.
  advance(to);
  const auto& open = to.run().place->questions();
  const auto found = std::ranges::find(open, asked.question, &kind::id);
  if (found == open.end()) return not_open(to.run(), asked.question);
  STET_TRY(check_may_answer(to, *found));
  if (to.run().paused()) return refusal_of_paused(to.run());
  // The answer takes it out of the run.
  const v1::Question question = *found;  // NOLINT(performance-unnecessary-copy-initialization)

  std::vector<std::string> names(question.options_size());
  std::ranges::transform(question.options(), names.begin(), &kind::Option::name);
  // A closed event may be open to this answer's data.
  const bool is_known =
      std::ranges::count(names, asked.event) +
          std::ranges::count(question.closed(), asked.event, &kind::Option::name) >
      0;
  if (!is_known) {
    const std::string bar =
        cat("it is no answer to `", question.id(), "`", suggest(asked.event, names));
    return to.run().ended()
               ? fail(errc::failed_precondition, "`", asked.event, "` was ignored: ", bar)
               : ignore(to, asked.event, {.bar = bar});
  }
  if (question.kind() == kind::KIND_NOTICE) {
    record_answer(to, question, asked);
    return {};
  }
  if (question.kind() != kind::KIND_DECISION) return settle_task(to, question, asked);
  std::vector<v1::Idea> taken = STET_TRY(ideas_to_take(to, asked.take));
  return send_event(to,
                    {.event = asked.event,
                     .cause = said_by(question, asked),
                     .data = asked.data,
                     .question = question.id(),
                     .reason = asked.reason,
                     .brief = asked.brief.empty() ? asked.reason : asked.brief,
                     .taken = std::move(taken),
                     .principal = principal_of(to, {})},
                    authority::sender::only(to.flow().roles.at(question.role())));
}

}  // namespace stet::run
