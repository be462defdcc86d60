#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/matrix.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

/// Who sends a named event.
class sender {
 public:
  sender(const draft& to, const signal& asked)
      : flow_(to.flow()),
        task_role_(asked.sender ? flow_.tasks.at(asked.sender->task()).role : nullptr) {}

  /// The role in which it may take the route: empty for an operator, none if it may not.
  std::optional<std::string> role_for(const workflow::route& route) const {
    if (task_role_ == nullptr && route.by.empty()) return "";
    for (const std::string& name : route.by) {
      const workflow::role& named = flow_.roles.at(name);
      // Until there are identities, a person acts in every human role.
      const bool is_own =
          task_role_ != nullptr ? &named == task_role_ : named.kind == workflow::role_kind::human;
      if (is_own) return name;
    }
    return std::nullopt;
  }

 private:
  const workflow::model& flow_;
  const workflow::role* task_role_;
};

status ignore(draft& to, const signal& asked, const choice& chosen, const std::string& reason,
              bool forbidden = false) {
  v1::SignalIgnored ignored;
  ignored.set_event(clip(asked.event, 200));
  ignored.set_reason(reason);
  ignored.set_forbidden(forbidden);
  ignored.mutable_guards()->Add(chosen.guards.begin(), chosen.guards.end());
  const error told = refusal_of(ignored);
  to.record_asked(std::move(ignored));
  return told;
}

std::string why_no_route(const draft& to, const signal& asked, const choice& chosen) {
  if (!chosen.guards.empty()) {
    const v1::Check& last = chosen.guards.back();
    const std::string because = expression::explain(last);
    return cat("its guard `", last.expression(), "` does not hold", because.empty() ? "" : ": ",
               because);
  }
  const std::vector<std::string> open = workflow::named_events(to.here());
  return cat("the run is in `", to.run().at(), "`, which has no cell for it",
             open.empty() ? " or any other named event" : suggest(asked.event, open));
}

status check_sendable(const state& run, const signal& asked) {
  if (run.ended()) return refusal_of_ended(run);
  if (asked.sender && !is_running(run, *asked.sender)) return attempt_is_over();
  if (workflow::is_engine_event(asked.event)) {
    return fail(errc::permission_denied, "only the engine raises `", asked.event,
                "`; a signal carries a named event");
  }
  if (run.cancelling()) return fail(errc::failed_precondition, "the run is being cancelled");
  if (run.paused()) {
    return fail(errc::failed_precondition, "the run is paused; lift that with `stet resume ",
                run.head->id(), "`");
  }
  return {};
}

}  // namespace

error refusal_of(const v1::SignalIgnored& ignored) {
  return fail(ignored.forbidden() ? errc::permission_denied : errc::failed_precondition, "`",
              ignored.event(), "` was ignored: ", ignored.reason());
}

status on(draft& to, const signal& asked) {
  // A timeout that is due comes first, even if its timer has yet to fire.
  advance(to);
  STET_TRY(check_sendable(to.run(), asked));
  const sender from(to, asked);
  trigger by{.event = asked.event,
             .row = &to.here(),
             .cause = cat("`", asked.event, "` was sent in `", to.run().at(), "`"),
             .data = asked.data};
  to.event_data = asked.data;

  const workflow::route* forbidden = nullptr;
  const choice chosen = choose(to, by, [&](const workflow::route& route) {
    const auto role = from.role_for(route);
    if (role) by.role = *role;
    if (!role) forbidden = &route;
    return role.has_value();
  });
  if (chosen.route == nullptr && chosen.guards.empty() && forbidden != nullptr) {
    const std::string who =
        forbidden->by.empty() ? "an operator" : cat("`", join(forbidden->by, "` or `"), "`");
    return ignore(to, asked, chosen, cat("only ", who, " may send it (see `by`)"), true);
  }
  if (chosen.route == nullptr) return ignore(to, asked, chosen, why_no_route(to, asked, chosen));
  if (chosen.fault.empty() && chosen.route->to == "accepted") {
    v1::Judgment judged;
    if (const auto bar = bar_to_acceptance(to, judged)) {
      return ignore(to, asked, chosen, "it leads to `accepted`, but " + *bar);
    }
  }
  follow(to, by, chosen);
  to.event_data.reset();
  return {};
}

}  // namespace stet::run
