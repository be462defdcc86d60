#include "core/run/decisions/questions.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/mail/receiving.hpp"
#include "core/run/decisions/ideas.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/advance.hpp"
#include "core/run/machine/signals.hpp"
#include "core/run/proof/edits.hpp"
#include "core/run/tasks/brief.hpp"
#include "core/run/tasks/queuing.hpp"
#include "core/run/terms.hpp"
#include "core/value/schema.hpp"

namespace stet::run {
namespace {

v1::Question new_question(transaction& txn, v1::Question::Kind asking, const std::string& role,
                          const std::string& summary, const v1::Brief& brief,
                          const std::optional<duration>& timeout) {
  v1::Question made;
  made.set_id(txn.next_id());
  made.set_kind(asking);
  made.set_run(txn.key().id);
  made.set_workflow(txn.flow().name);
  made.set_role(role);
  made.set_state(txn.run().at());
  made.set_visit(txn.run().visit());
  made.set_subject(txn.subject().digest());
  made.set_summary(clip(summary, 2000));
  if (!brief.prompt().empty()) *made.mutable_prompt() = txn.packing().pack(brief.prompt());
  *made.mutable_read() = brief.read();
  made.set_asked_us(txn.now());
  // An element's request would only repeat its siblings'.
  if (asking != v1::Question::KIND_TASK && !txn.element && !txn.flow().contract.claims.empty()) {
    *made.mutable_judgment() = evidence::judge(txn.flow().contract, {}, txn);
    made.mutable_judgment()->clear_feedback();
  }
  if (timeout) made.set_deadline_us(later(txn.now(), *timeout));
  return made;
}

void ask(transaction& txn, v1::Question question) {
  v1::QuestionAsked asked;
  *asked.mutable_question() = std::move(question);
  txn.record(std::move(asked));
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

std::string said_by(const v1::Question& question, const inbox::respond& command) {
  return cat(question.role().empty() ? "an operator" : question.role(), " answered `",
             command.event, "`", command.reason.empty() ? "" : ": ", command.reason);
}

/// The output of a person's task is the answer's data, or else its reason.
result<value> output_of(const workflow::task& task, const inbox::respond& command) {
  if (!task.output_schema) return command.data.is_null() ? value(command.reason) : command.data;
  if (const status fits = schema::validate(*task.output_schema, command.data, "data"); !fits)
    return invalid(fits.failure().message, "; give the task's output with --data");
  return command.data;
}

status check_can_edit(const transaction& txn, const v1::Question& question,
                      const inbox::respond& command) {
  if (question.kind() != v1::Question::KIND_TASK || !txn.flow().task_for(question.task()).edits)
    return invalid("`", question.id(),
                   "` takes no files; only the task of a person's role with `may: [edit]` does");
  return command.event == "succeeded" ? status() : invalid("files go with the answer `succeeded`");
}

result<v1::SubjectChanged> edit_in(transaction& txn, const v1::Question& question,
                                   const inbox::respond& command) {
  v1::SubjectChanged changed;
  *changed.mutable_subject() = STET_TRY(examine_handback(
      txn, command.base, command.tree, txn.flow().task_for(question.task()).role->paths));
  changed.set_task(question.task());
  changed.set_editor(principal_of(txn, {}));
  return changed;
}

status settle_task(transaction& txn, const v1::Question& question, const inbox::respond& command) {
  const workflow::task& task = txn.flow().task_for(question.task());
  const bool succeeded = command.event == "succeeded";
  // A person's task can be evidence, and an effect puts the work to use.
  if (command.event == "allow" || (succeeded && !task.evidence.empty()))
    STET_TRY(check_is_no_author(txn.run(), principal_of(txn, {}), "vouch for it"));
  const result<value> output = succeeded && question.kind() == v1::Question::KIND_TASK
                                   ? output_of(task, command)
                                   : command.data;
  if (!output) return ignore(txn, command.event, {.bar = output.failure().message});
  std::optional<v1::SubjectChanged> edit;
  if (!command.tree.empty()) edit = STET_TRY(edit_in(txn, question, command));

  inbox::record_answer(txn, command, question.role());
  if (command.event == "allow" || command.event == "retry") {
    v1::TaskRequeued requeued;
    requeued.set_task(question.task());
    txn.record(std::move(requeued));
  } else {
    v1::TaskFinished finished = result_without_attempt(
        txn, question.task(), succeeded ? v1::TASK_STATUS_SUCCEEDED : v1::TASK_STATUS_FAILED,
        succeeded ? "" : said_by(question, command));
    if (succeeded) *finished.mutable_output() = txn.packing().pack(*output);
    txn.record(std::move(finished));
  }
  if (edit && edit->subject().digest() != txn.subject().digest())
    txn.record(*std::move(edit), txn.senders_event().by());
  return {};
}

error no_such_question(const state& run, const std::string& id) {
  std::vector<std::string> open;
  for (const v1::Question& each : run.place->questions()) open.push_back(each.id());
  return inbox::not_open(id, open.empty() ? "the run asks nothing now"
                                          : cat("the run now asks `", join(open, "` and `"), "`"));
}

}  // namespace

bool list_options(transaction& txn, const workflow::role& decider, v1::Question& question) {
  bool others_may = false;
  for (const std::string& event : workflow::named_events(txn.here())) {
    trigger by{.event = event, .row = &txn.here(), .question = question.id()};
    const opening way = open_way(txn, by, authority::sender::only(decider));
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

std::optional<std::string> ask_decider(transaction& txn, const trigger& raised) {
  const std::optional<workflow::decider>& decider = txn.here().decider;
  if (!decider) return "";
  const workflow::role& role = *decider->role;
  if (!role.is_person()) {
    v1::Question options;
    options.set_id(workflow::decision_name(txn.run().at()));
    const bool others_may = list_options(txn, role, options);
    return options.options().empty() ? std::optional(why_stuck(role, options, others_may))
                                     : std::nullopt;
  }
  const result<v1::Brief> brief = render_prompt(txn, role, decider->prompt, decider->read);
  if (!brief) return cat("`", role.name, "` cannot be asked: ", brief.failure().message);

  const bool is_gate = raised.event == "done" && txn.here().tasks.empty();
  v1::Question question =
      new_question(txn, v1::Question::KIND_DECISION, role.name,
                   is_gate ? cat("`", txn.run().at(), "` awaits a decision") : raised.cause, *brief,
                   role.defaults.timeout);
  const auto& open = txn.run().place->questions();
  if (const auto same = std::ranges::find(open, v1::Question::KIND_DECISION, &v1::Question::kind);
      same != open.end()) {
    // A waiver changes what is open, and neither the visit nor the subject.
    question.set_id(same->id());
    question.set_asked_us(same->asked_us());
    question.set_deadline_us(same->deadline_us());
  }
  const bool others_may = list_options(txn, role, question);
  if (!question.options().empty() || may_be_opened(txn.flow(), question)) {
    ask(txn, std::move(question));
    return std::nullopt;
  }
  return why_stuck(role, question, others_may);
}

void ask_about(transaction& txn, const std::string& name, v1::Question::Kind asking,
               const std::string& summary, const v1::Brief& brief) {
  const workflow::task& task = txn.flow().task_for(name);
  v1::Question question =
      new_question(txn, asking, role_to_ask(txn.flow(), task), summary, brief,
                   asking == v1::Question::KIND_TASK ? task.settings.timeout : std::nullopt);
  question.set_task(name);
  question.set_edits(asking == v1::Question::KIND_TASK && task.edits &&
                     txn.run().rules().marks_editing_requests);
  const auto offer = [&](const char* name, const std::string& description) {
    question.add_options()->set_name(name);
    question.mutable_options()->rbegin()->set_description(description);
  };
  if (asking == v1::Question::KIND_EFFECT) {
    offer("allow", "Run it, on this subject");
    offer("deny", "Fail the task without running it");
  } else {
    const bool is_outcome = asking == v1::Question::KIND_OUTCOME;
    if (is_outcome) offer("retry", "It did not take effect; run it again");
    offer("succeeded", is_outcome   ? "It took effect; go on"
                       : task.edits ? cat("It is done; edit the files of `stet checkout ",
                                          txn.key().id, " DIR`, and hand them back with --from DIR")
                                    : "It is done; the reason, or the data, is its output");
    offer("failed", "Fail the task");
  }
  ask(txn, std::move(question));
}

void ask_outcome(transaction& txn, const std::string& task, const std::string& cause) {
  ask_about(txn, task, v1::Question::KIND_OUTCOME,
            cat("the task `", task, "` may or may not have had its effect `",
                txn.flow().task_for(task).effect, "`: ", cause));
}

bool time_out_question(transaction& txn) {
  const auto& open = txn.run().place->questions();
  const auto due = std::ranges::find_if(open, [&](const v1::Question& each) {
    return each.deadline_us() != 0 && each.deadline_us() <= txn.now();
  });
  if (due == open.end()) return false;
  const std::string cause = cat("`", due->role(), "` did not answer in time (`timeout`)");
  if (due->kind() == v1::Question::KIND_DECISION) {
    raise(txn, {.event = "timeout", .row = &txn.here(), .cause = cause, .question = due->id()});
  } else {
    fail_task(txn, due->task(), cause);
  }
  return true;
}

status answer_question(transaction& txn, const inbox::respond& command) {
  if (inbox::find_notice(txn.run(), command.question) != nullptr)
    return mail::answer_notice(txn, command);
  inbox::log_answer(txn, command);
  // A timeout that is due comes first, even if its timer has yet to fire.
  advance(txn);
  const auto& open = txn.run().place->questions();
  const auto found = std::ranges::find(open, command.question, &v1::Question::id);
  if (found == open.end()) return no_such_question(txn.run(), command.question);
  STET_TRY(inbox::check_may_answer(txn.sender(), *found, txn.host().find_role(found->role())));
  if (txn.run().paused()) return refusal_of_paused(txn.run());
  // The answer takes it out of the run.
  const v1::Question question = *found;  // NOLINT(performance-unnecessary-copy-initialization)

  std::vector<std::string> names(question.options_size());
  std::ranges::transform(question.options(), names.begin(), &v1::Question::Option::name);
  // A closed event may be open to this answer's data.
  if (std::ranges::count(names, command.event) == 0 &&
      std::ranges::count(question.closed(), command.event, &v1::Question::Option::name) == 0) {
    const std::string bar =
        cat("it is no answer to `", question.id(), "`", suggest(command.event, names));
    return txn.run().ended()
               ? fail(errc::failed_precondition, "`", command.event, "` was ignored: ", bar)
               : ignore(txn, command.event, {.bar = bar});
  }
  if (!command.tree.empty()) STET_TRY(check_can_edit(txn, question, command));
  if (question.kind() == v1::Question::KIND_NOTICE) {
    inbox::record_answer(txn, command, question.role());
    return {};
  }
  if (question.kind() != v1::Question::KIND_DECISION) return settle_task(txn, question, command);
  std::vector<v1::Idea> taken = STET_TRY(ideas_to_take(txn, command.take));
  return send_event(txn,
                    {.event = command.event,
                     .cause = said_by(question, command),
                     .data = command.data,
                     .question = question.id(),
                     .reason = command.reason,
                     .brief = command.brief.empty() ? command.reason : command.brief,
                     .taken = std::move(taken),
                     .principal = principal_of(txn, {})},
                    authority::sender::only(txn.flow().roles.at(question.role())));
}

}  // namespace stet::run
