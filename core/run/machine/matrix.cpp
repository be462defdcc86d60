#include "core/run/machine/matrix.hpp"

#include <span>

#include "base/assert.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/decisions/questions.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/proof/acceptance.hpp"
#include "core/run/proof/waivers_and_amendments.hpp"
#include "core/subject/edit.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

/// Describes the way into `target`. The target itself is always entered anew.
void describe_entry(const transaction& txn, const workflow::state& target, v1::Transitioned& move) {
  const auto path = workflow::path_through(target);
  const auto& current = txn.run().place->path();
  int kept = 0;
  while (kept < current.size() && path[kept] != &target &&
         path[kept]->name == current[kept].state()) {
    ++kept;
  }
  move.set_kept(kept);
  move.set_to(path.back()->name);
  for (const workflow::state* state : std::span(path).subspan(kept))
    *move.add_entered() = entry_to(txn, *state);
}

const std::string& target_of(const transaction& txn, const workflow::route& route) {
  return route.to == "back" ? txn.run().place->previous() : route.to;
}

/// One event's way along one route.
class transition {
 public:
  transition(transaction& txn, const trigger& raised, const std::vector<v1::Check>& guards)
      : txn_(txn), raised_(raised) {
    move_.set_event(raised.event);
    move_.set_from(txn.run().at());
    move_.mutable_guards()->Add(guards.begin(), guards.end());
    if (!raised.data.is_null()) *move_.mutable_data() = txn.packing().pack(raised.data);
    move_.set_question(raised.question);
    move_.set_reason(clip(raised.reason, 2000));
    if (!raised.brief.empty()) *move_.mutable_brief() = txn.packing().pack(raised.brief);
    if (raised.event == "timeout" && raised.question.empty()) move_.set_timed_out(raised.row->name);
    if (raised.event == "over_budget") move_.set_overspent(raised.row->name);
    move_.mutable_taken()->Add(raised.taken.begin(), raised.taken.end());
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
    end_run(txn_, outcome, reason);
  }

  void follow(const workflow::route& route) {
    const v1::Outcome end = outcome_named(route.to);
    std::string reason = raised_.cause;
    move_.set_approves(route.approves);
    move_.set_withdraws(txn_.run().rules().withdraws_approvals && !route.approves &&
                        end == v1::OUTCOME_UNSPECIFIED &&
                        std::ranges::count(txn_.run().place->approvals(), raised_.role) > 0);
    // No state is left to act on them, so they stay open.
    if (end != v1::OUTCOME_UNSPECIFIED) move_.clear_taken();
    if (const status ready = prepare(route, reason); !ready) {
      divert(v1::OUTCOME_BLOCKED, cat("the route for `", raised_.event, "` out of `", move_.from(),
                                      "` cannot be followed: ", ready.failure().message));
    } else if (end == v1::OUTCOME_UNSPECIFIED) {
      go_to_state(route);
    } else if (end == v1::OUTCOME_ACCEPTED) {
      accept(route.reason ? reason : "");
    } else {
      move_.set_to(route.to);
      record();
      restore();
      end_run(txn_, end, reason);
    }
  }

 private:
  void record() {
    if (workflow::is_engine_event(raised_.event)) {
      txn_.record(std::move(move_));
    } else if (raised_.decider) {
      txn_.record(std::move(move_), *raised_.decider);
    } else {
      txn_.record_as_sender(std::move(move_), raised_.role);
    }
  }

  /// Evaluates all of the route against the state before it, so the order of `set` is no matter.
  status prepare(const workflow::route& route, std::string& reason) {
    if (route.to == "back" && txn_.run().place->previous().empty()) {
      return invalid("it leads `back`, and the run has been in no other state");
    }
    for (const auto& [name, formula] : route.set) {
      const result<value> next = txn_.evaluate(formula.root);
      if (!next) return invalid("setting `", name, "`: ", next.failure().message);
      v1::Variable& variable = *move_.add_set();
      variable.set_name(name);
      *variable.mutable_value() = txn_.packing().pack(*next);
    }
    if (route.reason) reason = to_text(STET_TRY(txn_.evaluate(*route.reason)));
    if (!route.restore) return {};
    const value digest = STET_TRY(txn_.evaluate(route.restore->root));
    const auto earlier =
        is_digest(to_text(digest)) ? txn_.look_up(subject_key(to_text(digest))) : std::nullopt;
    if (!earlier)
      return invalid("`restore` names ", show(digest), ", which is no subject of this run");
    v1::Subject subject;
    subject.set_digest(to_text(digest));
    // A confined role may have strayed into the base's very tree, which is no fault of the base's.
    const bool is_base = subject.digest() == txn_.run().origin->base();
    if (!is_base) subject.ParseFromString(*earlier);
    if (subject.digest() != txn_.subject().digest() ||
        (is_base && !txn_.subject().strayed().empty()))
      restored_ = std::move(subject);
    return {};
  }

  void restore() {
    if (!restored_) return;
    v1::SubjectChanged changed;
    *changed.mutable_subject() = under_contract(txn_, std::move(*restored_));
    txn_.record(std::move(changed));
  }

  void go_to_state(const workflow::route& route) {
    const workflow::model& flow = txn_.flow();
    if (const auto bar = bar_of_visits(txn_, route)) {
      divert(v1::OUTCOME_EXHAUSTED, cat(*bar, ", and ", raised_.cause));
    } else if (txn_.run().head->transitions() >= flow.limits.transitions) {
      divert(v1::OUTCOME_EXHAUSTED,
             cat("the run has made its ", counted(flow.limits.transitions, "transition"),
                 " (`limits.transitions`)"));
    } else {
      describe_entry(txn_, flow.states.at(target_of(txn_, route)), move_);
      record();
      restore();
    }
  }

  void accept(const std::string& reason) {
    v1::Judgment judged;
    auto bar = bar_to_acceptance(txn_, judged, raised_.role);
    if (restored_) bar = "the route restores a subject that the evidence is not about";
    const std::string proved = evidence::reason_for(judged);
    record_judgment(txn_, std::move(judged));
    if (bar) {
      divert(v1::OUTCOME_BLOCKED, cat("`", raised_.event, "` leads from `", move_.from(),
                                      "` to `accepted`, but ", *bar));
      return;
    }
    STET_ASSERT(!subject::trespasses(txn_.subject()));
    move_.set_to("accepted");
    record();
    // A reason of the workflow's own must not hide a waiver.
    end_run(txn_, v1::OUTCOME_ACCEPTED,
            reason.empty()                   ? proved
            : waivers_of(txn_.run()).empty() ? reason
                                             : cat(reason, "; ", proved));
  }

  transaction& txn_;
  const trigger& raised_;
  v1::Transitioned move_;
  std::optional<v1::Subject> restored_;
};

/// Whether a timeout that is still to come has a cell, which makes waiting worth while.
bool awaits_timeout(const transaction& txn) {
  bool has_cell = false;
  for (const auto& entry : txn.run().place->path()) {
    has_cell = has_cell || txn.flow().states.at(entry.state()).on.contains("timeout");
    if (has_cell && entry.deadline_us() != 0) return true;
  }
  return false;
}

void begin_wait(transaction& txn, const trigger& raised, const choice& chosen, bool asks = false) {
  const std::vector<std::string> named = workflow::named_events(txn.here());
  v1::WaitBegan wait;
  wait.set_event(raised.event);
  wait.set_asks(asks);
  if (const std::string name = workflow::decision_name(txn.run().at());
      asks && txn.flow().decisions.contains(name)) {
    wait.set_decision(name);
    wait.set_cause(clip(raised.cause, 2000));
  }
  wait.mutable_guards()->Add(chosen.guards.begin(), chosen.guards.end());
  wait.mutable_named_events()->Add(named.begin(), named.end());
  txn.record(std::move(wait));
}

void wait_or_block(transaction& txn, const trigger& raised, const choice& chosen) {
  if (workflow::named_events(txn.here()).empty() && !awaits_timeout(txn)) {
    transition(txn, raised, chosen.guards)
        .divert(v1::OUTCOME_BLOCKED,
                cat("`", txn.run().at(), "` has no open route for `", raised.event,
                    "` and no named event to wait for; add one under `on`"));
    return;
  }
  begin_wait(txn, raised, chosen);
}

}  // namespace

v1::Transitioned::Entry entry_to(const transaction& txn, const workflow::state& state) {
  v1::Transitioned::Entry entry;
  entry.set_state(state.name);
  if (state.timeout) entry.set_deadline_us(later(txn.now(), *state.timeout));
  const v1::Spend& spent = txn.run().head->spent();
  if (state.budget.usd) entry.set_usd_ceiling(spent.usd() + *state.budget.usd);
  if (state.budget.tokens) entry.set_token_ceiling(spent.tokens() + *state.budget.tokens);
  return entry;
}

choice choose(transaction& txn, const trigger& raised,
              const std::function<bool(const workflow::route&)>& admits) {
  choice made;
  for (const workflow::state* row = raised.row; row != nullptr; row = row->parent) {
    const auto cell = row->on.find(raised.event);
    if (cell == row->on.end()) continue;
    for (const workflow::route& route : cell->second) {
      if (!admits(route)) continue;
      if (route.guard) {
        const v1::Check& guard = made.guards.emplace_back(txn.check(*route.guard));
        if (!guard.error().empty()) {
          made.fault = cat("the guard `", guard.expression(), "` of `", raised.event, "` in `",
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

void follow(transaction& txn, const trigger& raised, const choice& chosen) {
  transition way(txn, raised, chosen.guards);
  if (chosen.fault.empty()) {
    txn.note_followed(*chosen.route);
    way.follow(*chosen.route);
  } else {
    way.divert(v1::OUTCOME_BLOCKED, chosen.fault);
  }
}

std::optional<std::string> bar_of_visits(const transaction& txn, const workflow::route& route) {
  const auto target = txn.flow().states.find(target_of(txn, route));
  if (target == txn.flow().states.end()) return std::nullopt;
  v1::Transitioned move;
  describe_entry(txn, target->second, move);
  for (const auto& entry : move.entered()) {
    const auto most = txn.flow().states.at(entry.state()).max_visits;
    if (most && txn.visits(entry.state()) >= *most)
      return cat("`", entry.state(), "` has had its ", counted(*most, "visit"), " (`max_visits`)");
  }
  return std::nullopt;
}

void enter_first_state(transaction& txn, const workflow::state& first) {
  v1::Transitioned move;
  describe_entry(txn, first, move);
  txn.record(std::move(move));
}

void raise(transaction& txn, const trigger& raised) {
  const choice chosen = choose(txn, raised, [](const workflow::route&) { return true; });
  if (chosen.route != nullptr) {
    follow(txn, raised, chosen);
    return;
  }
  const bool is_used_up = raised.event == "timeout" || raised.event == "over_budget";
  const std::optional<std::string> stuck = is_used_up ? "" : ask_decider(txn, raised);
  if (!stuck) {
    begin_wait(txn, raised, chosen, true);
  } else if ((raised.event == "done" || raised.event == "passed") &&
             (stuck->empty() || awaits_timeout(txn))) {
    wait_or_block(txn, raised, chosen);
  } else {
    const v1::Outcome end = raised.event == "failed" ? v1::OUTCOME_REJECTED
                            : is_used_up             ? v1::OUTCOME_EXHAUSTED
                                                     : v1::OUTCOME_BLOCKED;
    transition(txn, raised, chosen.guards)
        .divert(end, cat(raised.cause, stuck->empty() ? "" : ", and ", *stuck));
  }
}

}  // namespace stet::run
