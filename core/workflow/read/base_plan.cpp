#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

/// The tasks that `first` needs or gets from, and itself. On the base nothing has been edited, and
/// nobody is asked.
std::set<const task*> with_its_needs(const model& flow, const task& first) {
  std::set<const task*> found = {&first};
  for (std::vector<const task*> open = {&first}; !open.empty();) {
    const task& next = *open.back();
    open.pop_back();
    for (const auto* names : {&next.needs, &next.gets}) {
      for (const std::string& name : *names) {
        const task& other = flow.tasks.at(name);
        if (!other.edits && !other.role->is_person() && other.child.empty() && !other.plans &&
            found.insert(&other).second)
          open.push_back(&other);
      }
    }
  }
  return found;
}

/// Whether a stage gets artifacts from another that is still to be placed.
bool must_wait(const model& flow, const std::vector<const task*>& stage,
               const by_name<std::vector<const task*>>& left) {
  return std::ranges::any_of(stage, [&](const task* each) {
    return std::ranges::any_of(each->gets, [&](const std::string& giver) {
      const state* theirs = flow.tasks.at(giver).state;
      return theirs != each->state && left.contains(theirs->name);
    });
  });
}

}  // namespace

void plan_base(document_reader& reader) {
  model& flow = reader.flow;
  std::set<const task*> wanted;
  for (const auto& [name, source] : flow.contract.sources) {
    if (!source.needs_base()) continue;
    for (const task* each : with_its_needs(flow, flow.tasks.at(source.tasks.back()))) {
      wanted.insert(each);
      if (each->effect.empty()) continue;
      reader.complain(
          reader.flow.evidence_at.at(name), "to measure the base for `", name, "`, the task `",
          each->name,
          "` would have its effect before any work; move the effect to a task that this "
          "does not need");
    }
  }
  by_name<std::vector<const task*>> stages;
  for (const auto& [name, each] : flow.states) {
    for (const task* member : each.tasks) {
      if (wanted.contains(member)) stages[name].push_back(member);
    }
  }
  while (!stages.empty()) {
    const auto ready = std::ranges::find_if(
        stages, [&](const auto& entry) { return !must_wait(flow, entry.second, stages); });
    flow.base_plan.push_back(
        std::move(stages.extract(ready != stages.end() ? ready : stages.begin()).mapped()));
  }
}

}  // namespace stet::workflow
