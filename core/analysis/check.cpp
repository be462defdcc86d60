#include "core/analysis/check.hpp"

#include <deque>

#include "core/analysis/inspection.hpp"

namespace stet::analysis {
namespace {

/// A workflow, and how a run of the first comes to start it.
struct callee {
  const workflow::model* flow;
  path way;
  bool sure = true;
};

inspection inspect(const workflow::model& flow) {
  inspection in{flow, exploration(flow)};
  if (!in.map.is_whole()) {
    in.report("too_large", false, flow.initial->at, {}, "this can make over ",
              exploration::most_moves,
              " different moves, so only its names were checked; `back` multiplies them");
    return in;
  }
  find_traps(in);
  find_unbounded_loops(in);
  find_unreachable_states(in);
  find_idle_routes(in);
  find_misspelt_events(in);
  check_ways_to_acceptance(in);
  check_contract(in);
  find_idle_acceptance(in);
  find_lost_comments(in);
  return in;
}

callee called_by(const workflow::task& task, const callee& parent, const exploration& map,
                 const workflow::model& child) {
  const std::optional<std::size_t> node = map.first_in(*task.state);
  if (!node) return {&child, {}, false};
  callee made{&child, parent.way, parent.sure && map.nodes()[*node].sure && !task.condition};
  std::ranges::move(map.path_to(*node), std::back_inserter(made.way));
  made.way.back().event = cat(task.name, " starts ", task.child);
  return made;
}

}  // namespace

findings check(const workflow::model& flow,
               const workflow::by_name<workflow::model_ptr>& children) {
  findings all;
  std::set<std::string> seen = {flow.entry};
  std::set<std::string> never_accepted;
  std::vector<workflow::call> calls;
  for (std::deque<callee> due = {{&flow}}; !due.empty(); due.pop_front()) {
    const callee& next = due.front();
    inspection in = inspect(*next.flow);
    for (finding& each : in.found) {
      each.is_error = each.is_error && next.sure;
      if (!each.path.empty()) each.path.insert(each.path.begin(), next.way.begin(), next.way.end());
      all.push_back(std::move(each));
    }
    if (in.map.is_whole() && !can_accept(in.map)) never_accepted.insert(next.flow->entry);
    calls.insert(calls.end(), next.flow->calls.begin(), next.flow->calls.end());
    for (const workflow::task& task : std::views::values(next.flow->tasks)) {
      if (!task.child.empty() && seen.insert(task.child).second)
        due.push_back(called_by(task, next, in.map, *children.at(task.child)));
    }
  }
  for (const workflow::call& each : calls) {
    if (never_accepted.contains(each.file))
      all.push_back(
          {"never_accepted", false, each.at,
           cat("no run of ", each.file,
               " can be accepted, so this task always fails; give it a way to `accepted`")});
  }
  std::ranges::stable_sort(all, {}, [](const finding& each) {
    return std::tuple(!each.is_error, each.at.file, each.at);
  });
  return all;
}

std::string spell(const path& steps) {
  constexpr std::size_t at_each_end = 10;
  std::string text;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const bool is_shown = at < at_each_end || at + at_each_end >= steps.size();
    const auto& [state, event] = steps[at];
    if (is_shown) text += cat(state, event.empty() ? "" : cat(" -", event, "-> "));
    if (!is_shown && at == at_each_end) text += "… ";
  }
  return text;
}

}  // namespace stet::analysis
