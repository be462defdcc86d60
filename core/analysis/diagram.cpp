#include "core/analysis/diagram.hpp"

#include "base/text.hpp"
#include "core/analysis/exploration.hpp"

namespace stet::analysis {
namespace {

using shape = diagram::shape;

std::string guard_of(const workflow::route& way) {
  return way.guard ? cat(" if ", clip(plain_line(way.guard->source), 60)) : "";
}

diagram::vertex vertex_of(const workflow::state& state) {
  diagram::vertex made{.name = state.name,
                       .drawn = state.judges    ? shape::judge
                                : state.decider ? shape::decider
                                                : shape::box,
                       .parent = state.parent != nullptr ? state.parent->name : "",
                       .initial = state.initial != nullptr ? state.initial->name : ""};
  std::vector<std::string> tasks(state.tasks.size());
  std::ranges::transform(state.tasks, tasks.begin(), &workflow::task::name);
  if (!tasks.empty()) made.notes.push_back(first_few(tasks, 4));
  if (state.judges) made.notes.emplace_back("judges");
  if (state.decider && made.initial.empty())
    made.notes.push_back(state.decider->role->name + " decides");
  if (state.max_visits) made.notes.push_back("at most " + counted(*state.max_visits, "visit"));
  return made;
}

/// Where each route that leads `back` can lead.
std::map<const workflow::route*, std::set<std::string>> ways_back(const workflow::model& flow) {
  std::map<const workflow::route*, std::set<std::string>> found;
  const exploration map(flow);
  for (const exploration::node& from : map.nodes()) {
    for (const move& made : from.moves) {
      if (made.entered != nullptr && made.route->to == "back")
        found[made.route].insert(made.next->at->name);
    }
  }
  return found;
}

std::string describe_cell(const workflow::state& state, const std::string& event) {
  std::vector<std::string> ways;
  for (const workflow::state* row = &state; row != nullptr; row = row->parent) {
    const auto cell = row->on.find(event);
    if (cell == row->on.end()) continue;
    for (const workflow::route& way : cell->second) {
      const std::string text =
          cat(way.to, guard_of(way), way.by.empty() ? "" : " by ", join(way.by, " or "));
      ways.push_back(row == &state ? text : cat("(", text, ")"));
      if (!way.guard && way.by.empty()) return join(ways, "; ");
    }
  }
  return join(ways, "; ");
}

}  // namespace

diagram state_diagram(const workflow::model& flow) {
  diagram made{.initial = flow.initial->name};
  auto back = ways_back(flow);
  for (const workflow::state* state : flow.all_states()) {
    made.vertices.push_back(vertex_of(*state));
    for (const auto& [row, event, way] : workflow::routes_of(*state)) {
      const bool is_back = way->to == "back";
      for (const std::string& target : is_back ? back[way] : std::set{way->to})
        made.edges.push_back(
            {row->name, target, cat(event, guard_of(*way), is_back ? " (back)" : "")});
    }
  }
  for (const std::string& end : workflow::ends()) {
    if (std::ranges::count(made.edges, end, &diagram::edge::to) > 0)
      made.vertices.push_back({.name = end, .drawn = shape::end});
  }
  return made;
}

diagram task_diagram(const workflow::model& flow) {
  diagram made;
  for (const workflow::state* state : flow.all_states()) {
    // A task may have its state's name.
    const std::string box = state->name + ":";
    if (!state->tasks.empty())
      made.vertices.push_back({.name = box, .initial = state->tasks.front()->name});
    for (const workflow::task* task : state->tasks) {
      std::vector<std::string> notes = {task->child.empty() ? task->role->name : task->child};
      if (task->for_each)
        notes.push_back("for each of " + clip(plain_line(task->for_each->list.source), 40));
      if (task->condition) notes.push_back("if " + clip(plain_line(task->condition->source), 40));
      if (task->optional) notes.emplace_back("optional");
      if (!task->effect.empty()) notes.push_back("effect " + task->effect);
      for (const evidence::source* source : task->evidence)
        notes.push_back("evidence " + source->name);
      made.vertices.push_back(
          {task->name, notes, task->evidence.empty() ? shape::box : shape::judge, box});
      for (const std::string& need : std::set(task->needs.begin(), task->needs.end()))
        made.edges.push_back({need, task->name});
    }
  }
  return made;
}

std::vector<std::vector<std::string>> matrix_of(const workflow::model& flow) {
  std::vector<std::string> events = workflow::engine_events();
  const std::vector<const workflow::state*> states = flow.all_states();
  std::erase_if(events, [&](const std::string& event) {
    return std::ranges::none_of(states, [&](const auto* each) { return each->on.contains(event); });
  });
  for (const workflow::state* each : states)
    std::ranges::move(lacking(each->named, events), std::back_inserter(events));
  std::vector<std::vector<std::string>> rows = {{"state"}};
  rows[0].insert(rows[0].end(), events.begin(), events.end());
  for (const workflow::state* each : states) {
    rows.push_back(
        {each->parent == nullptr ? each->name : cat(each->parent->name, "/", each->name)});
    for (const std::string& event : events) rows.back().push_back(describe_cell(*each, event));
  }
  return rows;
}

}  // namespace stet::analysis
