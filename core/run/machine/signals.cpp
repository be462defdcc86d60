#include "core/run/machine/signals.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/advance.hpp"
#include "core/run/proof/acceptance.hpp"
#include "core/run/terms.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

std::string why_no_route(const transaction& txn, const std::string& event, const choice& chosen) {
  if (!chosen.guards.empty()) {
    const v1::Check& last = chosen.guards.back();
    const std::string because = expression::explain(last);
    return cat("its guard `", last.expression(), "` does not hold", because.empty() ? "" : ": ",
               because);
  }
  const std::vector<std::string> open = workflow::named_events(txn.here());
  return cat("the run is in `", txn.run().at(), "`, which has no cell for it",
             open.empty() ? " or any other named event" : suggest(event, open));
}

/// Why a route whose guard holds is closed all the same, if it is.
std::string bar_to(transaction& txn, const trigger& raised, const workflow::route& route) {
  if (const status seen = check_subject(txn.run(), "", raised.sender); route.approves && !seen)
    return "it approves the work, but " + seen.failure().message;
  if (const status other = check_is_no_author(txn.run(), raised.principal, "approve it");
      route.approves && !other)
    return other.failure().message;
  v1::Judgment judged;
  if (route.to == "accepted") {
    const auto bar = bar_to_acceptance(txn, judged, raised.role);
    return bar ? "it leads to `accepted`, but " + *bar : "";
  }
  if (const auto bar = route.approves ? bar_to_approval(txn, judged) : std::nullopt)
    return "it approves the work, but " + *bar;
  if (raised.question.empty()) return "";
  if (route.to == "back" && txn.run().place->previous().empty())
    return "it leads `back`, and the run has been in no other state";
  return bar_of_visits(txn, route).value_or("");
}

}  // namespace

status ignore(transaction& txn, const std::string& event, const opening& closed) {
  v1::SignalIgnored ignored;
  ignored.set_event(clip(event, 200));
  ignored.set_reason(closed.bar);
  ignored.set_forbidden(closed.forbidden);
  ignored.mutable_guards()->Add(closed.chosen.guards.begin(), closed.chosen.guards.end());
  const error told = stream::refusal_of(ignored);
  txn.record_as_sender(std::move(ignored));
  return told;
}

status check_movable(const transaction& txn, const std::optional<v1::AttemptId>& sender) {
  const state& run = txn.run();
  if (run.ended()) return refusal_of_ended(run);
  if (sender && !is_running(run, *sender)) return stream::attempt_is_over();
  // Whoever wrote its brief could otherwise act in its role.
  if (sender && txn.flow().task_for(sender->task()).is_planned)
    return fail(errc::permission_denied,
                "a planned task does its work, and makes no move in the run");
  if (run.cancelling()) return fail(errc::failed_precondition, "the run is being cancelled");
  if (run.measuring())
    return fail(errc::failed_precondition,
                "the run is measuring its base; try again once it is in its first state");
  return {};
}

status check_subject(const state& run, const std::string& named,
                     const std::optional<v1::AttemptId>& task) {
  const std::string& subject = run.place->subject().digest();
  if (task && run.tasks[task->task()].attempt().subject() != subject) {
    return fail(errc::failed_precondition, "the subject has changed since `", task->task(),
                "` began; have it come after the edit, with `needs`");
  }
  if (subject.starts_with(named) || digits_of(subject).starts_with(named)) return {};
  return fail(errc::failed_precondition, "the subject is now ", short_digest(subject),
              "; look at that, and try again");
}

authority::sender sender_of(const transaction& txn, const std::optional<v1::AttemptId>& task) {
  return task ? authority::sender::only(*txn.flow().task_for(task->task()).role)
              : authority::sender::person(txn.flow(), txn.sender());
}

opening open_way(transaction& txn, trigger& raised, const authority::sender& sender) {
  const std::vector<std::string> awaited = awaited_approvers(txn);
  const workflow::route* forbidden = nullptr;
  txn.named_event = {raised.data, raised.brief, raised.taken};
  opening made{choose(txn, raised, [&](const workflow::route& route) {
    const auto role = sender.role_for(route, txn.here(), awaited);
    if (role) raised.role = *role;
    if (!role) forbidden = &route;
    return role.has_value();
  })};
  txn.named_event.reset();

  if (made.chosen.route != nullptr) {
    if (made.chosen.fault.empty()) made.bar = bar_to(txn, raised, *made.chosen.route);
  } else if (made.chosen.guards.empty() && forbidden != nullptr) {
    const std::vector<std::string> roles = authority::senders_of(*forbidden, txn.here());
    made.bar = cat("only ", roles.empty() ? "an operator" : cat("`", join(roles, "` or `"), "`"),
                   " may send it (see `by`)");
    made.forbidden = true;
  } else {
    made.bar = why_no_route(txn, raised.event, made.chosen);
  }
  return made;
}

status send_event(transaction& txn, trigger raised, const authority::sender& sender) {
  if (workflow::is_engine_event(raised.event)) {
    return fail(errc::permission_denied, "only the engine raises `", raised.event,
                "`; a signal carries a named event");
  }
  if (txn.run().paused()) return refusal_of_paused(txn.run());
  raised.row = &txn.here();
  const opening way = open_way(txn, raised, sender);
  if (!way.bar.empty()) return ignore(txn, raised.event, way);
  go_through(txn, raised, way);
  return {};
}

void go_through(transaction& txn, const trigger& raised, const opening& way) {
  if (way.chosen.route->approves && way.chosen.fault.empty()) {
    // The log must show what was approved.
    v1::Judgment judged;
    bar_to_approval(txn, judged);
    record_judgment(txn, std::move(judged));
  }
  txn.named_event = {raised.data, raised.brief, raised.taken};
  follow(txn, raised, way.chosen);
  txn.named_event.reset();
}

status send_signal(transaction& txn, const signal& command) {
  // A timeout that is due comes first, even if its timer has yet to fire.
  advance(txn);
  STET_TRY(check_movable(txn, command.sender));
  STET_TRY(check_subject(txn.run(), command.subject));
  status sent =
      send_event(txn,
                 {.event = command.event,
                  .cause = cat("`", command.event, "` was sent in `", txn.run().at(), "`"),
                  .data = command.data,
                  .sender = command.sender,
                  .principal = principal_of(txn, command.sender)},
                 sender_of(txn, command.sender));
  if (!sent) {
    v1::SignalRequest& logged = *txn.logged_command().mutable_signal();
    logged.set_event(command.event);
    logged.set_data_json(to_json(command.data));
  }
  return sent;
}

}  // namespace stet::run
