#include "core/workflow/model.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace stet::workflow {

std::vector<std::string> task::fields() const {
  std::vector<std::string> all = {"status", "output", "reason"};
  if (for_each || plans) all.emplace_back("items");
  if (!for_each && !child.empty()) all.insert(all.end(), {"run", "subject"});
  return all;
}

const evidence::source* task::proof() const {
  const auto found = std::ranges::find_if(
      evidence, [](const evidence::source* each) { return each->change.has_value(); });
  return found == evidence.end() ? nullptr : *found;
}

bool task::sees_hidden() const {
  return std::ranges::any_of(evidence,
                             [](const evidence::source* each) { return !each->hidden.empty(); });
}

const task* model::find_task(std::string_view row) const {
  for (const by_name<task>* all : {&tasks, &decisions}) {
    if (const auto found = all->find(task_name_in(row)); found != all->end()) return &found->second;
  }
  return nullptr;
}

std::vector<const task*> model::all_tasks() const {
  std::vector<const task*> all;
  for (const by_name<task>* some : {&tasks, &decisions}) {
    for (const auto& entry : *some) all.push_back(&entry.second);
  }
  return all;
}

std::vector<const state*> model::all_states() const {
  std::vector<const state*> all;
  for (const state& each : std::views::values(states)) all.push_back(&each);
  std::ranges::stable_sort(all, {}, &state::at);
  return all;
}

bool state::lies_in(const state& outer) const {
  return this == &outer || (parent != nullptr && parent->lies_in(outer));
}

std::vector<cell_route> routes_of(const state& row) {
  std::vector<cell_route> all;
  for (const auto& [event, cell] : row.on) {
    for (const route& each : cell) all.push_back({&row, event, &each});
  }
  std::ranges::sort(all, {}, [](const cell_route& each) { return each.way->number; });
  return all;
}

std::vector<const state*> path_through(const state& target) {
  std::vector<const state*> path;
  for (const state* at = &target; at != nullptr; at = at->parent) path.push_back(at);
  std::ranges::reverse(path);
  while (path.back()->initial != nullptr) path.push_back(path.back()->initial);
  return path;
}

bool model::limits_money() const {
  return limits.spend.usd || std::ranges::any_of(states, [](const auto& entry) {
           return entry.second.budget.usd.has_value();
         });
}

std::string element_name(std::string_view task, std::uint64_t index) {
  return cat(task, "[", index, "]");
}

std::string_view task_name_in(std::string_view row) { return row.substr(0, row.find('[')); }

std::optional<std::uint64_t> index_in(std::string_view row) {
  if (!row.ends_with(']')) return std::nullopt;
  const std::size_t start = row.find('[') + 1;
  return number_in<std::uint64_t>(row.substr(start, row.size() - 1 - start));
}

std::string decision_name(std::string_view state) { return cat(state, ":decide"); }

bool is_name(std::string_view text) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.' ||
           letter >= 0x80;
  };
  return !text.empty() && text.size() <= 128 && std::ranges::all_of(text, allowed) &&
         plain(text) == text;
}

bool is_capability(std::string_view text) {
  return !text.empty() && text.size() <= 128 &&
         text.find_first_of(" ,") == std::string_view::npos && plain_line(text) == text;
}

const std::vector<std::string>& engine_events() {
  static const std::vector<std::string> all = {"done",  "passed",  "failed",     "incomplete",
                                               "error", "timeout", "over_budget"};
  return all;
}

bool is_engine_event(std::string_view name) {
  return std::ranges::count(engine_events(), name) > 0;
}

const std::vector<std::string>& ends() {
  static const std::vector<std::string> all = {"accepted", "rejected", "blocked", "exhausted",
                                               "escalated"};
  return all;
}

std::vector<std::string> named_events(const state& current) {
  std::vector<std::string> names;
  for (const state* row = &current; row != nullptr; row = row->parent)
    std::ranges::move(lacking(row->named, names), std::back_inserter(names));
  return names;
}

}  // namespace stet::workflow
