// Runs that would go on until the default limit on transitions ends them, or for ever.

#include "core/analysis/inspection.hpp"

namespace stet::analysis {
namespace {

/// For each vertex, those that it has an edge to.
using graph = std::vector<std::vector<std::size_t>>;

graph reversed(const graph& edges) {
  graph back(edges.size());
  for (std::size_t from = 0; from < edges.size(); ++from) {
    for (const std::size_t to : edges[from]) back[to].push_back(from);
  }
  return back;
}

/// Marks, and gives, the unmarked vertices that can be reached from `start`, the nearest first.
std::vector<std::size_t> flood(const graph& edges, std::size_t start, std::vector<bool>& marked) {
  if (marked[start]) return {};
  marked[start] = true;
  std::vector<std::size_t> found = {start};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const std::size_t to : edges[found[next]]) {
      if (!marked[to]) found.push_back(to);
      marked[to] = true;
    }
  }
  return found;
}

/// The strongly connected components, by Kosaraju's method, each in rising order.
graph components_of(const graph& edges) {
  std::vector<std::size_t> finished;
  std::vector<bool> marked(edges.size());
  for (std::size_t start = 0; start < edges.size(); ++start) {
    std::vector<std::pair<std::size_t, std::size_t>> stack;
    const auto visit = [&](std::size_t vertex) {
      if (!marked[vertex]) stack.emplace_back(vertex, 0);
      marked[vertex] = true;
    };
    for (visit(start); !stack.empty();) {
      auto& [vertex, next] = stack.back();
      if (next < edges[vertex].size()) {
        visit(edges[vertex][next++]);
      } else {
        finished.push_back(vertex);
        stack.pop_back();
      }
    }
  }
  const graph back = reversed(edges);
  graph all;
  marked.assign(edges.size(), false);
  for (const std::size_t start : std::views::reverse(finished)) {
    if (!marked[start]) std::ranges::sort(all.emplace_back(flood(back, start, marked)));
  }
  std::ranges::sort(all);
  return all;
}

template <class Test>
graph graph_of(const exploration& map, Test is_edge) {
  graph edges;
  for (const exploration::node& from : map.nodes()) {
    edges.emplace_back();
    for (std::size_t by = 0; by < from.moves.size(); ++by) {
      if (from.moves[by].next && is_edge(from, from.moves[by]))
        edges.back().push_back(from.targets[by]);
    }
  }
  return edges;
}

std::vector<std::string> quoted_states(const exploration& map,
                                       const std::vector<std::size_t>& nodes) {
  std::vector<std::string> names;
  std::set<const workflow::state*> seen;
  for (const std::size_t each : nodes) {
    const workflow::state* state = map.nodes()[each].at.at;
    if (seen.insert(state).second) names.push_back(cat("`", state->name, "`"));
  }
  return names;
}

bool is_left_on(const workflow::state& row, std::string_view event, const workflow::model& flow) {
  const auto stays = [&](const workflow::route& way) {
    const auto target = flow.states.find(way.to);
    return way.to == "back" ||
           (target != flow.states.end() && &target->second != &row && target->second.lies_in(row));
  };
  const auto cell = row.on.find(event);
  return cell == row.on.end() || std::ranges::none_of(cell->second, stays);
}

/// A state with a `timeout` or a `budget` ends a loop that stays inside it.
bool is_unbounded(const workflow::model& flow, const move& made) {
  const workflow::state* row = made.entered != nullptr ? made.entered->parent : nullptr;
  for (; row != nullptr; row = row->parent) {
    const bool has_budget = row->budget.usd || row->budget.tokens;
    if ((row->timeout && is_left_on(*row, "timeout", flow)) ||
        (has_budget && is_left_on(*row, "over_budget", flow)))
      return false;
  }
  return !made.bounded;
}

/// A shortest way from a component's first node round to it, or none if there is no such loop.
path round_trip(const inspection& context, const std::vector<std::size_t>& component) {
  const exploration& map = context.map;
  const std::size_t start = component.front();
  std::map<std::size_t, std::pair<std::size_t, const move*>> came_by;
  std::vector<std::size_t> due = {start};
  for (std::size_t next = 0; next < due.size() && !came_by.contains(start); ++next) {
    const exploration::node& from = map.nodes()[due[next]];
    for (std::size_t by = 0; by < from.moves.size(); ++by) {
      const move& made = from.moves[by];
      if (made.next && is_unbounded(context.flow, made) &&
          std::ranges::binary_search(component, from.targets[by]) &&
          came_by.emplace(from.targets[by], std::pair(due[next], &made)).second)
        due.push_back(from.targets[by]);
    }
  }
  if (!came_by.contains(start)) return {};
  path steps = {{map.nodes()[start].at.at->name}};
  std::size_t at = start;
  do {
    const auto [before, made] = came_by.at(at);
    if (made->entered != nullptr)
      steps.push_back({map.nodes()[before].at.at->name, std::string(made->event)});
    at = before;
  } while (at != start);
  std::ranges::reverse(steps);
  return steps;
}

/// Tells of each set of nodes from which the moves that count reach no end.
template <class Test, class Tell>
void each_trap(inspection& context, Test counts, Tell tell) {
  const auto& nodes = context.map.nodes();
  const graph edges = graph_of(context.map, counts);
  const graph back = reversed(edges);
  std::vector<bool> settled(nodes.size());
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const auto ends = [&](const move& each) { return !each.next && counts(nodes[at], each); };
    if (std::ranges::any_of(nodes[at].moves, ends)) flood(back, at, settled);
  }
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    if (settled[at] || context.trapped.contains(nodes[at].at.at)) continue;
    const std::vector<std::size_t> trap = flood(edges, at, settled);
    for (const std::size_t each : trap) context.trapped.insert(nodes[each].at.at);
    tell(trap);
  }
}

/// A run ends at once if no event is open to its decider, and none is another's to send.
bool ends_unasked(const exploration::node& origin) {
  const auto is_closed = [](const move& each) { return each.may_be_closed; };
  const auto is_anothers = [](const workflow::cell_route& each) { return !each.way->by.empty(); };
  return origin.at.waiting && origin.at.at->decider &&
         std::ranges::all_of(origin.moves, is_closed) &&
         std::ranges::none_of(workflow::routes_of(*origin.at.at), is_anothers);
}

bool can_be_counted_on(const exploration::node& origin, const move& made) {
  return !made.is_remote && (!made.may_be_closed || ends_unasked(origin));
}

}  // namespace

void find_traps(inspection& context) {
  const auto report = [&](bool is_certain, const std::vector<std::size_t>& trap) {
    const exploration::node& first = context.map.nodes()[trap.front()];
    const std::vector<std::string> names = quoted_states(context.map, trap);
    const auto approves = [&](std::size_t each) {
      return std::ranges::any_of(context.map.nodes()[each].moves, &move::may_be_closed);
    };
    // A limit of the workflow's own may be meant to end it.
    context.report(
        "no_way_out", is_certain && first.sure && !context.flow.limits.are_chosen, first.at.at->at,
        context.map.path_to(trap.front()), "no way leads from `", first.at.at->name, "` to any end",
        !is_certain && std::ranges::any_of(trap, approves) ? " unless the work is proved" : "",
        names.size() > 1 ? cat(": a run stays among ", first_few(names, 5)) : "",
        "; add a route that leaves, or `max_visits`");
  };
  each_trap(context, [](const auto&... /*any*/) { return true; }, std::bind_front(report, true));
  each_trap(context, can_be_counted_on, std::bind_front(report, false));
}

void find_unbounded_loops(inspection& context) {
  if (context.flow.limits.are_chosen) return;
  std::set<const workflow::state*> told = context.trapped;
  const auto is_edge = [&](const auto& /*from*/, const move& made) {
    return is_unbounded(context.flow, made);
  };
  for (const auto& component : components_of(graph_of(context.map, is_edge))) {
    path loop = told.contains(context.map.nodes()[component.front()].at.at)
                    ? path()
                    : round_trip(context, component);
    if (loop.empty()) continue;
    for (const std::size_t each : component) told.insert(context.map.nodes()[each].at.at);
    path steps = context.map.path_to(component.front());
    steps.pop_back();
    loop.pop_back();
    // The way there may already have gone round a part of it, knowing less of its subject.
    for (; !steps.empty() && steps.back() == loop.back(); steps.pop_back())
      std::ranges::rotate(loop, loop.end() - 1);
    const workflow::state& first = context.flow.states.at(loop.front().state);
    steps.insert(steps.end(), loop.begin(), loop.end());
    steps.push_back({first.name});
    context.report("unbounded_loop", false, first.at, steps, "only the default limit of ",
                   context.flow.limits.transitions, " transitions ends the loop through ",
                   first_few(quoted_states(context.map, component), 5), "; give `", first.name,
                   "` a `max_visits`");
  }
}

}  // namespace stet::analysis
