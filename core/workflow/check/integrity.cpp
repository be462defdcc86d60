#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

template <class Map>
bool declares_all(const Map& declared, const std::vector<std::string>& names) {
  return std::ranges::all_of(names,
                             [&](const std::string& name) { return declared.contains(name); });
}

bool is_intact(const model& flow, const state& row) {
  for (const cell_route& each : routes_of(row)) {
    const std::string& target = each.way->to;
    const bool leads_somewhere =
        flow.states.contains(target) || target == "back" || std::ranges::count(ends(), target) > 0;
    if (!leads_somewhere || !declares_all(flow.roles, each.way->by)) return false;
  }
  return row.parent == nullptr || row.parent->initial != nullptr;
}

bool is_intact(const model& flow, const expression::path& names) {
  if (names.size() < 2) return true;
  if (names[0] == "tasks") return flow.tasks.contains(names[1]);
  return names[0] != "evidence" || flow.contract.sources.contains(names[1]);
}

}  // namespace

bool has_integrity(const document_reader& reader) {
  const model& flow = reader.flow;
  // A task in a cycle of `needs` is in no state's order, and in no plan's.
  std::size_t ordered = 0;
  for (const auto& [name, each] : flow.states) {
    if (!is_intact(flow, each)) return false;
    ordered += each.tasks.size();
  }
  for (const auto& [name, each] : flow.tasks) {
    if (each.role == nullptr || !declares_all(flow.tasks, each.gets)) return false;
    ordered += each.planned.size();
  }
  for (const auto& [name, each] : flow.contract.sources) {
    if (each.format.empty() || each.tasks.empty() || !declares_all(flow.tasks, each.tasks))
      return false;
  }
  return flow.initial != nullptr && ordered == flow.tasks.size() &&
         std::ranges::all_of(reader.references,
                             [&](const reference& use) { return is_intact(flow, use.names); });
}

}  // namespace stet::workflow
