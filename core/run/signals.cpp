#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/matrix.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

std::string why_no_route(const draft& to, const std::string& event, const choice& chosen) {
  if (!chosen.guards.empty()) {
    const v1::Check& last = chosen.guards.back();
    const std::string because = expression::explain(last);
    return cat("its guard `", last.expression(), "` does not hold", because.empty() ? "" : ": ",
               because);
  }
  const std::vector<std::string> open = workflow::named_events(to.here());
  return cat("the run is in `", to.run().at(), "`, which has no cell for it",
             open.empty() ? " or any other named event" : suggest(event, open));
}

/// Why a route whose guard holds is closed all the same, if it is.
std::string bar_to(draft& to, const trigger& by, const workflow::route& route) {
  if (const status seen = check_subject(to.run(), "", by.sender); route.approves && !seen)
    return "it approves the work, but " + seen.failure().message;
  if (const status other = check_is_no_editor(to.run(), by.principal, "approve it");
      route.approves && !other)
    return other.failure().message;
  v1::Judgment judged;
  if (route.to == "accepted") {
    const auto bar = bar_to_acceptance(to, judged, by.role);
    return bar ? "it leads to `accepted`, but " + *bar : "";
  }
  if (const auto bar = route.approves ? bar_to_approval(to, judged) : std::nullopt)
    return "it approves the work, but " + *bar;
  if (by.question.empty()) return "";
  if (route.to == "back" && to.run().place->previous().empty())
    return "it leads `back`, and the run has been in no other state";
  return bar_of_visits(to, route).value_or("");
}

}  // namespace

error refusal_of(const v1::SignalIgnored& ignored) {
  return fail(ignored.forbidden() ? errc::permission_denied : errc::failed_precondition, "`",
              ignored.event(), "` was ignored: ", ignored.reason());
}

status ignore(draft& to, const std::string& event, const opening& closed) {
  v1::SignalIgnored ignored;
  ignored.set_event(clip(event, 200));
  ignored.set_reason(closed.bar);
  ignored.set_forbidden(closed.forbidden);
  ignored.mutable_guards()->Add(closed.chosen.guards.begin(), closed.chosen.guards.end());
  const error told = refusal_of(ignored);
  to.record_asked(std::move(ignored));
  return told;
}

status check_movable(const draft& to, const std::optional<v1::AttemptId>& sender) {
  const state& run = to.run();
  if (run.ended()) return refusal_of_ended(run);
  if (sender && !is_running(run, *sender)) return attempt_is_over();
  // Whoever wrote its brief could otherwise act in its role.
  if (sender && to.flow().task_for(sender->task()).is_planned)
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

authority::sender sender_of(const draft& to, const std::optional<v1::AttemptId>& task) {
  return task ? authority::sender::only(*to.flow().task_for(task->task()).role)
              : authority::sender::person(to.flow(), to.asked().by);
}

opening open_way(draft& to, trigger& by, const authority::sender& from) {
  const std::vector<std::string> awaited = awaited_approvers(to);
  const workflow::route* forbidden = nullptr;
  to.named_event = {by.data, by.brief, by.taken};
  opening made{choose(to, by, [&](const workflow::route& route) {
    const auto role = from.role_for(route, to.here(), awaited);
    if (role) by.role = *role;
    if (!role) forbidden = &route;
    return role.has_value();
  })};
  to.named_event.reset();

  if (made.chosen.route != nullptr) {
    if (made.chosen.fault.empty()) made.bar = bar_to(to, by, *made.chosen.route);
  } else if (made.chosen.guards.empty() && forbidden != nullptr) {
    const std::vector<std::string> roles = authority::senders_of(*forbidden, to.here());
    made.bar = cat("only ", roles.empty() ? "an operator" : cat("`", join(roles, "` or `"), "`"),
                   " may send it (see `by`)");
    made.forbidden = true;
  } else {
    made.bar = why_no_route(to, by.event, made.chosen);
  }
  return made;
}

status send_event(draft& to, trigger by, const authority::sender& from) {
  if (workflow::is_engine_event(by.event)) {
    return fail(errc::permission_denied, "only the engine raises `", by.event,
                "`; a signal carries a named event");
  }
  if (to.run().paused()) return refusal_of_paused(to.run());
  by.row = &to.here();
  const opening way = open_way(to, by, from);
  if (!way.bar.empty()) return ignore(to, by.event, way);
  go_through(to, by, way);
  return {};
}

void go_through(draft& to, const trigger& by, const opening& way) {
  if (way.chosen.route->approves && way.chosen.fault.empty()) {
    // The log must show what was approved.
    v1::Judgment judged;
    bar_to_approval(to, judged);
    record_judgment(to, std::move(judged));
  }
  to.named_event = {by.data, by.brief, by.taken};
  follow(to, by, way.chosen);
  to.named_event.reset();
}

status on(draft& to, const signal& asked) {
  // A timeout that is due comes first, even if its timer has yet to fire.
  advance(to);
  STET_TRY(check_movable(to, asked.sender));
  STET_TRY(check_subject(to.run(), asked.subject));
  return send_event(to,
                    {.event = asked.event,
                     .cause = cat("`", asked.event, "` was sent in `", to.run().at(), "`"),
                     .data = asked.data,
                     .sender = asked.sender,
                     .principal = principal_of(to, asked.sender)},
                    sender_of(to, asked.sender));
}

}  // namespace stet::run
