// What is written, and can never be used.

#include "core/analysis/inspection.hpp"

namespace stet::analysis {
namespace {

/// Cut short, or with a letter more, less or swapped: `pass`, `pased`, `fialed`.
bool resembles(std::string_view written, std::string_view meant) {
  if (written.size() >= 4 && meant.starts_with(written)) return true;
  while (!written.empty() && !meant.empty() && written.front() == meant.front()) {
    written.remove_prefix(1);
    meant.remove_prefix(1);
  }
  while (!written.empty() && !meant.empty() && written.back() == meant.back()) {
    written.remove_suffix(1);
    meant.remove_suffix(1);
  }
  return written.size() + meant.size() <= 1 ||
         std::ranges::equal(written, std::views::reverse(meant));
}

bool can_raise(const workflow::state& row, std::string_view event) {
  if (event == "timeout") return row.timeout.has_value();
  if (row.initial != nullptr) return true;
  return event == "error" ? !row.tasks.empty() : (event == "done") != row.judges;
}

std::string why_never_comes(const workflow::state& row, std::string_view event) {
  const auto never_raises = [&](std::string_view because) {
    return cat("`", row.name, "` never raises `", event, "`, as ", because);
  };
  if (event == "done") return never_raises("it judges; write `passed`, `failed` or `incomplete`");
  if (event == "error") return never_raises("it has no required task; remove the route");
  if (event == "timeout")
    return never_raises(
        "it has no `timeout`, or nothing to wait for; mend that, or remove the route");
  if (event == "over_budget")
    return never_raises("it has no `budget`, or spends nothing; mend that, or remove the route");
  if (workflow::is_engine_event(event))
    return never_raises("it does not judge; give it `judge: true`, or write `done`");
  return cat(
      "nobody can send `", event, "` in `", row.name,
      "`: it does not wait, or `by` names a role that has no task there and does not decide");
}

std::string why_never_taken(const workflow::cell_route& idle, bool comes) {
  if (!comes) return why_never_comes(*idle.row, idle.event);
  const std::vector<workflow::route>& cell = idle.row->on.find(idle.event)->second;
  const auto takes_all = [&](const workflow::route& earlier) {
    return earlier.number < idle.way->number && !earlier.guard && earlier.by == idle.way->by;
  };
  if (std::ranges::any_of(cell, takes_all))
    return cat("an earlier route for `", idle.event,
               "` has no `if`, so this one is never taken; put that one last");
  if (idle.row->initial != nullptr)
    return cat("each state in `", idle.row->name, "` takes `", idle.event,
               "` itself, so this route is never taken; remove it");
  return why_never_comes(*idle.row, idle.event);
}

}  // namespace

void find_unreachable_states(inspection& context) {
  for (const workflow::state* each : context.flow.all_states()) {
    if (context.map.first_in(*each) ||
        (each->parent != nullptr && !context.map.first_in(*each->parent)))
      continue;
    context.report("unreachable", false, each->at, {}, "no run can come to `", each->name,
                   "`; add a route to it, or remove it");
  }
}

void find_misspelt_events(inspection& context) {
  const std::vector<std::string> own = {"done",       "passed", "failed",
                                        "incomplete", "error",  "timeout"};
  for (const workflow::state* row : context.flow.all_states()) {
    for (const auto& [from, event, way] : workflow::routes_of(*row)) {
      const auto is_meant = [&, event = event](const std::string& name) {
        return !row->on.contains(name) && can_raise(*row, name) && resembles(event, name);
      };
      const auto meant = std::ranges::find_if(own, is_meant);
      if (row->decider || !way->by.empty() || workflow::is_engine_event(event) ||
          meant == own.end())
        continue;
      context.report("misspelt_event", false, way->at, {}, "`", event,
                     "` is a named event, which only a signal sends; did you mean `", *meant, "`?");
    }
  }
}

void find_idle_routes(inspection& context) {
  std::set<const workflow::route*> taken;
  std::set<std::pair<const workflow::state*, std::string_view>> coming;
  for (const exploration::node& from : context.map.nodes()) {
    for (const move& made : from.moves) {
      taken.insert(made.route);
      for (const workflow::state* row = from.at.at; row != nullptr; row = row->parent)
        coming.emplace(row, made.event);
    }
  }
  for (const workflow::state* row : context.flow.all_states()) {
    const std::optional<std::size_t> node = context.map.first_in(*row);
    if (!node) continue;
    for (const workflow::cell_route& each : workflow::routes_of(*row)) {
      if (taken.contains(each.way)) continue;
      context.report("shadowed", false, each.way->at, context.map.path_to(*node),
                     why_never_taken(each, coming.contains({row, each.event})));
    }
  }
}

}  // namespace stet::analysis
