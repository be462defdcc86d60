// The engine lets no run be accepted without proof. These find the workflows that it would block.

#include "core/analysis/inspection.hpp"
#include "core/authority/sender.hpp"
#include "core/evidence/format.hpp"

namespace stet::analysis {
namespace {

template <class Visit>
void each_move(const exploration& map, Visit visit) {
  for (std::size_t from = 0; from < map.nodes().size(); ++from) {
    for (const move& made : map.nodes()[from].moves) {
      if (made.route != nullptr) visit(from, made);
    }
  }
}

bool has_mandatory_claim(const workflow::model& flow) {
  return !std::ranges::all_of(flow.contract.claims, &evidence::claim::optional);
}

bool is_engines_acceptance(const move& made) {
  return made.end == v1::OUTCOME_ACCEPTED && workflow::is_engine_event(made.event);
}

/// Gives the routes that it has reported.
std::set<const workflow::route*> find_unjudged_acceptances(inspection& context) {
  // A judge would be no mend while it has nothing to judge.
  const char* first_step = has_mandatory_claim(context.flow)
                               ? ""
                               : "there is nothing to judge yet, so give the workflow a "
                                 "`contract` with a mandatory claim, and ";
  std::set<const workflow::route*> told;
  for (const bool sure : {true, false}) {
    each_move(context.map, [&](std::size_t start, const move& made) {
      if (!is_engines_acceptance(made) || made.subject.judged ||
          (sure && !context.map.is_sure(start, made)) || !told.insert(made.route).second)
        return;
      context.report("unjudged_acceptance", sure, made.route->at,
                     context.map.path_through(start, made), "`", made.event, "` leads from `",
                     context.map.nodes()[start].at.at->name,
                     "` to `accepted` with no judgment since the last edit; ", first_step,
                     "go by a state that runs the evidence and has `judge: true`");
    });
  }
  return told;
}

/// Why the guard on `accepted`, or on an approval, stops a move, if it does.
std::string bar_to(const workflow::model& flow, const workflow::state& row, const move& made) {
  if (!has_mandatory_claim(flow)) return "the contract has no mandatory claim; add one";
  if (made.event == "failed" || made.event == "incomplete")
    return "the claims are not proved; lead it elsewhere";
  const auto reads_latest = [](const evidence::claim& each) {
    return !each.optional && each.at.empty() && !each.reads.empty();
  };
  if (made.subject.evidence == proof::none &&
      std::ranges::any_of(flow.contract.claims, reads_latest))
    return "no evidence is made after the last edit; have its tasks come after that";
  if (made.end != v1::OUTCOME_ACCEPTED || made.subject.approved) return "";
  const std::vector<std::string> senders =
      made.route->approves ? authority::senders_of(*made.route, row) : std::vector<std::string>();
  // An operator is every human role.
  if (made.route->approves && senders.empty()) return "";
  if (const std::vector<std::string> awaited = lacking(flow.contract.approvers, senders);
      !awaited.empty())
    return cat(
        "`", awaited.front(),
        "` has not approved; have it `decide` in a state before, by an event that `approves`");
  return "";
}

bool is_produced(const inspection& context, const evidence::source& source) {
  return std::ranges::any_of(source.tasks, [&](const std::string& task) {
    return context.map.first_in(*context.flow.tasks.at(task).state).has_value();
  });
}

void check_claim(inspection& context, const evidence::claim& claim) {
  const workflow::place at = context.flow.claim_at.at(claim.name);
  if (!claim.at.empty() && !context.map.first_in(context.flow.states.at(claim.at))) {
    context.report("no_evidence", !claim.optional, at, {}, "the claim `", claim.name,
                   "` is judged at `", claim.at,
                   "`, which no run can come to; add a route to that state");
    return;
  }
  for (const std::string& name : claim.reads) {
    const evidence::source& source = context.flow.contract.sources.at(name);
    if (is_produced(context, source)) continue;
    context.report("no_evidence", !claim.optional && !source.optional, at, {}, "nothing produces `",
                   name, "`, which the claim `", claim.name,
                   "` reads: no run can come to its task `", source.tasks.front(),
                   "`; add a route to `", context.flow.tasks.at(source.tasks.front()).state->name,
                   "`");
  }
}

}  // namespace

bool can_accept(const exploration& map) {
  return std::ranges::any_of(map.nodes(), [](const exploration::node& origin) {
    return std::ranges::count(origin.moves, v1::OUTCOME_ACCEPTED, &move::end) > 0;
  });
}

void check_ways_to_acceptance(inspection& context) {
  std::set<const workflow::route*> settled = find_unjudged_acceptances(context);
  const auto is_guarded = [](const move& made) {
    return made.route->approves || is_engines_acceptance(made);
  };
  const auto bar_at = [&](std::size_t start, const move& made) {
    return bar_to(context.flow, *context.map.nodes()[start].at.at, made);
  };
  each_move(context.map, [&](std::size_t start, const move& made) {
    if (is_guarded(made) && bar_at(start, made).empty()) settled.insert(made.route);
  });
  // The most telling bar is that which stops a run with evidence.
  for (const bool needs_evidence : {true, false}) {
    each_move(context.map, [&](std::size_t start, const move& made) {
      if (!is_guarded(made) || (needs_evidence && made.subject.evidence == proof::none) ||
          !settled.insert(made.route).second)
        return;
      context.report("never_accepted", false, made.route->at, context.map.path_through(start, made),
                     "`", made.event,
                     made.route->approves ? "` is never open, as " : "` always blocks the run, as ",
                     bar_at(start, made));
    });
  }
  if (has_mandatory_claim(context.flow) && !can_accept(context.map) && context.trapped.empty())
    context.report("never_accepted", false, context.flow.initial->at, {},
                   "no run can be accepted; add a route to `accepted`");
}

void check_contract(inspection& context) {
  const evidence::contract& terms = context.flow.contract;
  for (const evidence::claim& claim : terms.claims) check_claim(context, claim);
  const auto edits = [](const auto& entry) { return entry.second.edits; };
  if (!terms.protect.empty() || std::ranges::none_of(context.flow.roles, edits)) return;
  for (const auto& [name, source] : terms.sources) {
    if (evidence::formats().at(source.format) != evidence::family::tests || source.keep_cases ||
        source.change || !source.hidden.empty())
      continue;
    context.report(
        "unprotected_tests", false, context.flow.evidence_at.at(name), {}, "an agent could pass `",
        name,
        "` by changing or deleting its tests; add `protect` to the contract, or `keep_cases: "
        "true` here");
  }
}

}  // namespace stet::analysis
