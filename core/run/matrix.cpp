#include "core/run/matrix.hpp"

#include <span>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/rules.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

/// Describes the way into `target`. The target itself is always entered anew.
void describe_entry(const draft& to, const workflow::state& target, v1::Transitioned& move) {
  const auto path = workflow::path_through(target);
  const auto& current = to.run().place->path();
  int kept = 0;
  while (kept < current.size() && path[kept] != &target &&
         path[kept]->name == current[kept].state()) {
    ++kept;
  }
  move.set_kept(kept);
  move.set_to(path.back()->name);
  for (const workflow::state* state : std::span(path).subspan(kept))
    *move.add_entered() = entry_to(to, *state);
}

const std::string& target_of(const draft& to, const workflow::route& route) {
  return route.to == "back" ? to.run().place->previous() : route.to;
}

/// One event's way along one route.
class passage {
 public:
  passage(draft& to, const trigger& by, const std::vector<v1::Check>& guards) : to_(to), by_(by) {
    move_.set_event(by.event);
    move_.set_from(to.run().at());
    move_.mutable_guards()->Add(guards.begin(), guards.end());
    if (!by.data.is_null()) *move_.mutable_data() = to.packing().pack(by.data);
    move_.set_question(by.question);
    move_.set_reason(clip(by.reason, 2000));
    if (!by.brief.empty()) *move_.mutable_brief() = to.packing().pack(by.brief);
    if (by.event == "timeout" && by.question.empty()) move_.set_timed_out(by.row->name);
    if (by.event == "over_budget") move_.set_overspent(by.row->name);
    move_.mutable_taken()->Add(by.taken.begin(), by.taken.end());
  }

  /// Ends the run in place of whatever the route asked for.
  void divert(v1::Outcome outcome, const std::string& reason) {
    move_.clear_entered();
    move_.clear_kept();
    move_.clear_set();
    move_.clear_approves();
    move_.clear_taken();
    move_.set_to(word(outcome));
    record();
    end_run(to_, outcome, reason);
  }

  void follow(const workflow::route& route) {
    const v1::Outcome end = outcome_named(route.to);
    std::string reason = by_.cause;
    move_.set_approves(route.approves);
    move_.set_withdraws(to_.run().rules().withdraws_approvals && !route.approves &&
                        end == v1::OUTCOME_UNSPECIFIED &&
                        std::ranges::count(to_.run().place->approvals(), by_.role) > 0);
    // No state is left to act on them, so they stay open.
    if (end != v1::OUTCOME_UNSPECIFIED) move_.clear_taken();
    if (const status ready = prepare(route, reason); !ready) {
      divert(v1::OUTCOME_BLOCKED, cat("the route for `", by_.event, "` out of `", move_.from(),
                                      "` cannot be followed: ", ready.failure().message));
    } else if (end == v1::OUTCOME_UNSPECIFIED) {
      go_to_state(route);
    } else if (end == v1::OUTCOME_ACCEPTED) {
      accept(route.reason ? reason : "");
    } else {
      move_.set_to(route.to);
      record();
      restore();
      end_run(to_, end, reason);
    }
  }

 private:
  void record() {
    if (workflow::is_engine_event(by_.event)) {
      to_.record(std::move(move_));
    } else if (by_.decider) {
      to_.record(std::move(move_), *by_.decider);
    } else {
      to_.record_asked(std::move(move_), by_.role);
    }
  }

  /// Evaluates all of the route against the state before it, so the order of `set` is no matter.
  status prepare(const workflow::route& route, std::string& reason) {
    if (route.to == "back" && to_.run().place->previous().empty()) {
      return invalid("it leads `back`, and the run has been in no other state");
    }
    for (const auto& [name, formula] : route.set) {
      const result<value> next = to_.evaluate(formula.root);
      if (!next) return invalid("setting `", name, "`: ", next.failure().message);
      v1::Variable& variable = *move_.add_set();
      variable.set_name(name);
      *variable.mutable_value() = to_.packing().pack(*next);
    }
    if (route.reason) reason = to_text(STET_TRY(to_.evaluate(*route.reason)));
    if (!route.restore) return {};
    const value digest = STET_TRY(to_.evaluate(route.restore->root));
    const auto earlier =
        is_digest(to_text(digest)) ? to_.recall(subject_key(to_text(digest))) : std::nullopt;
    if (!earlier)
      return invalid("`restore` names ", show(digest), ", which is no subject of this run");
    v1::Subject subject;
    subject.set_digest(to_text(digest));
    // A confined role may have strayed into the base's very tree, which is no fault of the base's.
    const bool is_base = subject.digest() == to_.run().origin->base();
    if (!is_base) subject.ParseFromString(*earlier);
    if (subject.digest() != to_.subject().digest() || (is_base && !to_.subject().strayed().empty()))
      restored_ = std::move(subject);
    return {};
  }

  void restore() {
    if (!restored_) return;
    v1::SubjectChanged changed;
    *changed.mutable_subject() = under_contract(to_, std::move(*restored_));
    to_.record(std::move(changed));
  }

  void go_to_state(const workflow::route& route) {
    const workflow::model& flow = to_.flow();
    if (const auto bar = bar_of_visits(to_, route)) {
      divert(v1::OUTCOME_EXHAUSTED, cat(*bar, ", and ", by_.cause));
      return;
    }
    describe_entry(to_, flow.states.at(target_of(to_, route)), move_);
    if (to_.run().head->transitions() >= flow.limits.transitions) {
      divert(v1::OUTCOME_EXHAUSTED,
             cat("the run has made its ", counted(flow.limits.transitions, "transition"),
                 " (`limits.transitions`)"));
      return;
    }
    record();
    restore();
  }

  void accept(const std::string& reason) {
    v1::Judgment judged;
    auto bar = bar_to_acceptance(to_, judged, by_.role);
    if (restored_) bar = "the route restores a subject that the evidence is not about";
    const std::string proved = evidence::reason_for(judged);
    record_judgment(to_, std::move(judged));
    if (bar) {
      divert(v1::OUTCOME_BLOCKED,
             cat("`", by_.event, "` leads from `", move_.from(), "` to `accepted`, but ", *bar));
      return;
    }
    move_.set_to("accepted");
    record();
    // A reason of the workflow's own must not hide a waiver.
    end_run(to_, v1::OUTCOME_ACCEPTED,
            reason.empty()                  ? proved
            : waivers_of(to_.run()).empty() ? reason
                                            : cat(reason, "; ", proved));
  }

  draft& to_;
  const trigger& by_;
  v1::Transitioned move_;
  std::optional<v1::Subject> restored_;
};

/// Whether a timeout that is still to come has a cell, which makes waiting worth while.
bool awaits_timeout(const draft& to) {
  bool has_cell = false;
  for (const auto& entry : to.run().place->path()) {
    has_cell = has_cell || to.flow().states.at(entry.state()).on.contains("timeout");
    if (has_cell && entry.deadline_us() != 0) return true;
  }
  return false;
}

void begin_wait(draft& to, const trigger& by, const choice& chosen, bool asks = false) {
  const std::vector<std::string> named = workflow::named_events(to.here());
  v1::WaitBegan wait;
  wait.set_event(by.event);
  wait.set_asks(asks);
  if (const std::string name = workflow::decision_name(to.run().at());
      asks && to.flow().decisions.contains(name)) {
    wait.set_decision(name);
    wait.set_cause(clip(by.cause, 2000));
  }
  wait.mutable_guards()->Add(chosen.guards.begin(), chosen.guards.end());
  wait.mutable_named_events()->Add(named.begin(), named.end());
  to.record(std::move(wait));
}

void wait_or_block(draft& to, const trigger& by, const choice& chosen) {
  if (workflow::named_events(to.here()).empty() && !awaits_timeout(to)) {
    passage(to, by, chosen.guards)
        .divert(v1::OUTCOME_BLOCKED, cat("`", to.run().at(), "` has no open route for `", by.event,
                                         "` and no named event to wait for; add one under `on`"));
    return;
  }
  begin_wait(to, by, chosen);
}

}  // namespace

v1::Transitioned::Entry entry_to(const draft& to, const workflow::state& state) {
  v1::Transitioned::Entry entry;
  entry.set_state(state.name);
  if (state.timeout) entry.set_deadline_us(later(to.now(), *state.timeout));
  const v1::Spend& spent = to.run().head->spent();
  if (state.budget.usd) entry.set_usd_ceiling(spent.usd() + *state.budget.usd);
  if (state.budget.tokens) entry.set_token_ceiling(spent.tokens() + *state.budget.tokens);
  return entry;
}

choice choose(draft& to, const trigger& by,
              const std::function<bool(const workflow::route&)>& admits) {
  choice made;
  for (const workflow::state* row = by.row; row != nullptr; row = row->parent) {
    const auto cell = row->on.find(by.event);
    if (cell == row->on.end()) continue;
    for (const workflow::route& route : cell->second) {
      if (!admits(route)) continue;
      if (route.guard) {
        const v1::Check& guard = made.guards.emplace_back(to.check(*route.guard));
        if (!guard.error().empty()) {
          made.fault = cat("the guard `", guard.expression(), "` of `", by.event, "` in `",
                           row->name, "` cannot be evaluated: ", guard.error());
        } else if (!guard.holds()) {
          continue;
        }
      }
      made.route = &route;
      return made;
    }
  }
  return made;
}

void follow(draft& to, const trigger& by, const choice& chosen) {
  passage way(to, by, chosen.guards);
  if (chosen.fault.empty()) {
    to.note_followed(*chosen.route);
    way.follow(*chosen.route);
  } else {
    way.divert(v1::OUTCOME_BLOCKED, chosen.fault);
  }
}

std::optional<std::string> bar_of_visits(const draft& to, const workflow::route& route) {
  const auto target = to.flow().states.find(target_of(to, route));
  if (target == to.flow().states.end()) return std::nullopt;
  v1::Transitioned move;
  describe_entry(to, target->second, move);
  for (const auto& entry : move.entered()) {
    const auto most = to.flow().states.at(entry.state()).max_visits;
    if (most && to.visits(entry.state()) >= *most)
      return cat("`", entry.state(), "` has had its ", counted(*most, "visit"), " (`max_visits`)");
  }
  return std::nullopt;
}

void enter_first_state(draft& to) {
  v1::Transitioned move;
  describe_entry(to, *to.flow().initial, move);
  to.record(std::move(move));
}

void raise(draft& to, const trigger& by) {
  const choice chosen = choose(to, by, [](const workflow::route&) { return true; });
  if (chosen.route != nullptr) {
    follow(to, by, chosen);
    return;
  }
  const bool is_used_up = by.event == "timeout" || by.event == "over_budget";
  const std::optional<std::string> stuck = is_used_up ? "" : ask_decider(to, by);
  if (!stuck) {
    begin_wait(to, by, chosen, true);
  } else if ((by.event == "done" || by.event == "passed") &&
             (stuck->empty() || awaits_timeout(to))) {
    wait_or_block(to, by, chosen);
  } else {
    const v1::Outcome end = by.event == "failed" ? v1::OUTCOME_REJECTED
                            : is_used_up         ? v1::OUTCOME_EXHAUSTED
                                                 : v1::OUTCOME_BLOCKED;
    passage(to, by, chosen.guards)
        .divert(end, cat(by.cause, stuck->empty() ? "" : ", and ", *stuck));
  }
}

}  // namespace stet::run
