// These are the rules of core/run/machine/matrix.cpp without their values. A property test holds
// the two together.
#include "core/analysis/machine.hpp"

#include "base/words.hpp"
#include "core/authority/sender.hpp"

namespace stet::analysis {
namespace {

using workflow::route;
using workflow::state;
using workflow::task;

enum class chance : std::uint8_t { never, maybe, surely };

/// What a state's tasks can do.
struct work {
  chance edits = chance::never;
  /// After all its edits.
  chance proves = chance::never;
  chance fails = chance::never;
  /// A required task is no source of evidence, and so its exit code alone is an error.
  bool has_plain_task = false;
  /// An edit can be over while another task is not.
  bool has_parts = false;
};

work work_of(const workflow::model& flow, const state& row) {
  work all{.has_parts = row.tasks.size() > 1};
  std::set<std::string_view> before_an_edit;
  const auto is_editor = [&](const std::string& role) { return flow.roles.at(role).edits; };
  for (const task* each : std::views::reverse(row.tasks)) {
    const chance runs = each->condition || each->for_each ? chance::maybe : chance::surely;
    const bool precedes = before_an_edit.contains(each->name);
    if (each->edits || precedes) before_an_edit.insert(each->needs.begin(), each->needs.end());
    if (each->edits) all.edits = std::max(all.edits, each->condition ? runs : chance::surely);
    if (each->plans && std::ranges::any_of(each->plans->roles, is_editor))
      all.edits = std::max(all.edits, chance::maybe);
    if (!each->evidence.empty() && !precedes) all.proves = std::max(all.proves, runs);
    if (!each->optional)
      all.fails = std::max(all.fails, each->evidence.empty() ? runs : chance::maybe);
    all.has_plain_task = all.has_plain_task || (!each->optional && each->evidence.empty());
    all.has_parts = all.has_parts || each->for_each || each->plans;
  }
  return all;
}

bool counts(const expression::formula& guard) {
  return std::ranges::any_of(expression::references(guard.root), [](const expression::node* read) {
    const std::string& root = read->names.front();
    return root == "visits" || root == "vars" || root == "spent";
  });
}

bool leads_back(const state* row) {
  return row != nullptr && (leads_back(row->parent) || std::ranges::any_of(row->on, [](auto& cell) {
                              return std::ranges::count(cell.second, "back", &route::to) > 0;
                            }));
}

bool has_timer(const state& row) {
  return row.timeout || (row.parent != nullptr && has_timer(*row.parent));
}

class move_generator {
 public:
  move_generator(const workflow::model& flow, const position& origin)
      : flow_(flow), origin_(origin), here_(*origin.at), work_(work_of(flow, here_)) {}

  std::vector<move> all() && {
    if (origin_.waiting || !here_.tasks.empty()) interrupt({.subject = origin_.subject});
    if (origin_.waiting) return std::move(moves_);
    // A parent's time runs on while states with no tasks go round.
    if (here_.tasks.empty() && here_.parent != nullptr && has_timer(*here_.parent))
      time_out({.subject = origin_.subject, .sure = false, .is_remote = true});
    if (work_.edits != chance::never && work_.has_parts) interrupt({.sure = false});
    if (work_.edits != chance::never) join({.sure = work_.edits == chance::surely});
    if (work_.edits != chance::surely) join({.subject = origin_.subject});
    return std::move(moves_);
  }

 private:
  static move of(move so_far, std::string_view event, bool sure = true) {
    so_far.event = event;
    so_far.sure = so_far.sure && sure;
    return so_far;
  }

  /// All that can come before the tasks have joined, or while the state waits.
  void interrupt(const move& so_far) {
    if (!origin_.waiting && work_.fails != chance::never) {
      move made = of(so_far, "error", work_.fails == chance::surely);
      made.is_remote = !work_.has_plain_task;
      raise(made, here_);
    }
    const bool asks_in_time = origin_.waiting && here_.decider &&
                              here_.decider->role->is_person() &&
                              here_.decider->role->defaults.timeout;
    if (asks_in_time) raise(of(so_far, "timeout", false), here_);
    for (const state* row = &here_; row != nullptr; row = row->parent) {
      if (row->budget.usd || row->budget.tokens) raise(of(so_far, "over_budget", false), *row);
    }
    time_out(of(so_far, "", !asks_in_time));
    send_named(so_far, origin_.waiting);
  }

  void time_out(const move& so_far) {
    std::vector<const state*> timers;
    for (const state* row = &here_; row != nullptr; row = row->parent) {
      if (row->timeout) timers.push_back(row);
    }
    for (const state* row : timers) {
      move made = of(so_far, "timeout", timers.size() == 1);
      made.timer = row;
      raise(made, *row);
    }
  }

  void join(move so_far) {
    if (work_.proves != chance::never) so_far.subject.evidence = proof::unjudged;
    so_far.sure = so_far.sure && work_.proves != chance::maybe;
    if (!here_.judges) {
      raise(of(so_far, "done"), here_);
      return;
    }
    judge(so_far, "passed", proof::passed);
    judge(so_far, "failed", proof::failed);
    judge(so_far, "incomplete", proof::withheld);
  }

  bool can_show(const subject_status& subject, proof verdict) const {
    if (flow_.contract.claims.empty()) return verdict == proof::passed;
    if (subject.evidence == proof::none) return verdict == proof::withheld;
    if (subject.evidence != proof::unjudged) return verdict == subject.evidence;
    return verdict != proof::passed || !subject.has_failed;
  }

  /// A waiver, an amendment, or an edit that changes nothing, can bring any verdict.
  void judge(const move& so_far, std::string_view event, proof verdict) {
    move made = of(so_far, event, can_show(so_far.subject, verdict));
    made.is_remote = !can_show(so_far.subject, verdict);
    made.subject.judged = true;
    made.subject.has_failed = made.subject.has_failed || verdict == proof::failed;
    if (made.subject.evidence != proof::none) made.subject.evidence = verdict;
    raise(made, here_);
  }

  void raise(move made, const state& row) {
    if (!try_cells(made, row, [](const route& /*any*/) { return true; })) return;
    if (made.event == "timeout" || made.event == "over_budget") {
      end(made, v1::OUTCOME_EXHAUSTED);
      return;
    }
    const bool has_named = !workflow::named_events(here_).empty();
    const bool is_asked = here_.decider && has_named;
    const bool can_answer = is_asked && has_sure_answer(made);
    const chance timed = awaits_timeout();
    const bool lingers =
        (made.event == "done" || made.event == "passed") && (has_named || timed != chance::never);
    const bool waits_surely =
        is_asked ? can_answer : lingers && (has_named || timed == chance::surely);
    if (is_asked || lingers) wait(of(made, made.event, waits_surely));
    // An agent's answers can be refused until the run is blocked.
    if (waits_surely && (!is_asked || here_.decider->role->is_person())) return;
    made.is_remote = made.is_remote || (is_asked && here_.decider->role->is_person());
    end(of(made, made.event, !is_asked && !lingers),
        made.event == "failed" ? v1::OUTCOME_REJECTED : v1::OUTCOME_BLOCKED);
  }

  /// A parent's timeout comes only once in a visit.
  chance awaits_timeout() const {
    chance found = chance::never;
    bool has_cell = false;
    for (const state* row : workflow::path_through(here_)) {
      has_cell = has_cell || row->on.contains("timeout");
      if (has_cell && row->timeout) found = row == &here_ ? chance::surely : chance::maybe;
    }
    return found;
  }

  bool has_sure_answer(const move& asking) const {
    move_generator probe(flow_, origin_);
    probe.send_as({.subject = asking.subject}, here_.decider->role->name);
    return std::ranges::any_of(probe.moves_, [](const move& each) {
      return each.sure && each.route != nullptr && !has_last_visit(each);
    });
  }

  void send_named(const move& so_far, bool is_waiting) {
    send_as(so_far, "");
    std::set<std::string> senders;
    for (const auto& [name, role] : flow_.roles) {
      if (role.is_person()) senders.insert(name);
    }
    if (is_waiting && here_.decider) senders.insert(here_.decider->role->name);
    for (const std::string& role : senders) send_as(so_far, role);
    if (is_waiting) return;
    for (const task* each : here_.tasks) {
      if (senders.insert(each->role->name).second)
        send_as(of(so_far, "", !each->condition && !each->for_each), each->role->name);
    }
  }

  /// With no role, as an operator.
  void send_as(const move& so_far, const std::string& role) {
    const auto admits = [&](const route& way) {
      const std::vector<std::string> allowed = authority::senders_of(way, here_);
      if (role.empty()) return allowed.empty();
      return std::ranges::count(allowed, role) > 0 &&
             (!way.approves || flow_.roles.at(role).may_approve());
    };
    sender_ = role;
    std::set<std::string_view> sent;
    for (const state* row = &here_; row != nullptr; row = row->parent) {
      for (const std::string& event : row->named) {
        move made = of(so_far, event);
        const auto sender = flow_.roles.find(role);
        made.bounded = sender == flow_.roles.end() || sender->second.is_person();
        if (sent.insert(event).second) try_cells(made, here_, admits);
      }
    }
  }

  /// Gives whether the event may find no route, and then `made` is as sure as that is.
  template <class Admits>
  bool try_cells(move& made, const state& first, Admits admits) {
    for (const state* row = &first; row != nullptr; row = row->parent) {
      const auto cell = row->on.find(made.event);
      if (cell == row->on.end()) continue;
      for (const route& way : cell->second) {
        if (!admits(way)) continue;
        made.sure = made.sure && !way.guard;
        made.bounded = made.bounded || (way.guard && counts(*way.guard));
        follow(made, way);
        if (!way.guard) return false;
      }
    }
    return true;
  }

  void weigh_approval(move& made, const route& way) const {
    const evidence::contract& terms = flow_.contract;
    const subject_status& subject = made.subject;
    // An operator is whichever human role is awaited.
    const auto is_sender = [&](const std::string& name) {
      return sender_.empty() ? flow_.roles.at(name).is_person() : name == sender_;
    };
    const bool awaits_others =
        way.to == "accepted" &&
        (terms.approvers.size() > 1 || !std::ranges::all_of(terms.approvers, is_sender));

    made.sure =
        made.sure && !terms.claims.empty() && !awaits_others && can_show(subject, proof::passed);
    made.may_be_closed = terms.claims.empty() || subject.evidence != proof::passed ||
                         (awaits_others && !subject.approved);
  }

  void follow(move made, const route& way) {
    made.route = &way;
    if (way.approves) weigh_approval(made, way);
    made.sure = made.sure && !way.restore;
    if (const v1::Outcome outcome = outcome_named(way.to); outcome != v1::OUTCOME_UNSPECIFIED) {
      end(made, outcome);
      return;
    }
    const state* target = way.to == "back" ? origin_.previous : &flow_.states.at(way.to);
    if (target == nullptr) {
      end(of(made, made.event, workflow::is_engine_event(made.event)), v1::OUTCOME_BLOCKED);
      return;
    }
    enter(made, *target);
    // A parent's time runs out only once in a visit.
    if (made.timer != nullptr && target->lies_in(*made.timer) && !made.enters(*made.timer))
      made.is_remote = true;
    if (way.approves) made.next->subject = {proof::passed, true, false, true};
    if (!way.approves && !workflow::is_engine_event(made.event) &&
        flow_.contract.approvers.contains(sender_))
      made.next->subject.approved = false;
    if (has_last_visit(made)) {
      made.bounded = true;
      end({.event = made.event,
           .sure = false,
           .may_be_closed = made.may_be_closed,
           .is_remote = made.is_remote},
          v1::OUTCOME_EXHAUSTED);
    }
    moves_.push_back(made);
    if (way.restore) moves_.emplace_back(made).next->subject = {};
  }

  void enter(move& made, const state& target) const {
    const state* leaf = workflow::path_through(target).back();
    made.next = {.at = leaf, .subject = made.subject};
    if (leads_back(leaf)) made.next->previous = leaf == &here_ ? origin_.previous : &here_;
    made.entered = &target;
    while (made.entered->parent != nullptr && !here_.lies_in(*made.entered->parent))
      made.entered = made.entered->parent;
  }

  static bool has_last_visit(const move& made) {
    for (const state* row = made.next ? made.next->at : nullptr; row != nullptr;
         row = row->parent) {
      if (row->max_visits && made.enters(*row)) return true;
    }
    return false;
  }

  void wait(move made) {
    made.next = {&here_, origin_.previous, true, made.subject};
    moves_.push_back(made);
  }

  void end(move made, v1::Outcome outcome) {
    made.end = outcome;
    moves_.push_back(made);
  }

  const workflow::model& flow_;
  const position& origin_;
  const state& here_;
  const work work_;
  std::vector<move> moves_;
  /// The role whose named events are being tried.
  std::string sender_;
};

}  // namespace

position first_position(const workflow::model& flow) {
  return {.at = workflow::path_through(*flow.initial).back()};
}

std::vector<move> moves_from(const workflow::model& flow, const position& origin) {
  return move_generator(flow, origin).all();
}

}  // namespace stet::analysis
