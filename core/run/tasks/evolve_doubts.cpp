#include <algorithm>

#include "core/run/evolution.hpp"
#include "core/run/tasks/effects_in_doubt.hpp"

namespace stet::run {
namespace {

template <class Item, class Test>
void remove_where(google::protobuf::RepeatedPtrField<Item>& list, const Test& test) {
  list.erase(std::remove_if(list.begin(), list.end(), test), list.end());
}

}  // namespace

void add_doubt(const evolution& step, const v1::Doubt& raised) {
  auto& all = *step.state.review.edit().mutable_doubts();
  const auto known = std::ranges::find_if(all, std::bind_front(is_same_effect, raised));
  if (known == all.end()) {
    *all.Add() = raised;
  } else {
    known->clear_settled_by();
  }
}

/// From here on the task's own row has it, until a person has answered.
void take_over_doubt(const evolution& step, const std::string& task) {
  const v1::Doubt* found = doubt_about(step.state, task);
  if (found == nullptr || found->file() == any_effect) return;
  step.state.tasks.edit(task).set_in_doubt(true);
  const auto is_it = std::bind_front(is_same_effect, *found);
  remove_where(*step.state.review.edit().mutable_doubts(), is_it);
}

void drop_doubts_settled_by(const evolution& step, const std::string& task) {
  if (step.state.review->doubts().empty()) return;
  remove_where(*step.state.review.edit().mutable_doubts(),
               [&](const v1::Doubt& each) { return each.settled_by() == task; });
}

void apply_child_stopped(const evolution& step, const v1::ChildStopped& stopped) {
  auto& unstopped = *step.state.review.edit().mutable_unstopped();
  const auto found = std::ranges::find(unstopped, stopped.run(), &v1::ReviewRow::Unstopped::run);
  if (found == unstopped.end()) return;
  const v1::ReviewRow::Unstopped child = std::move(*found);
  unstopped.erase(found);
  const std::string task(workflow::task_name_in(child.task()));
  for (v1::Doubt& each : *step.state.review.edit().mutable_doubts()) {
    if (std::ranges::any_of(stopped.settled(), std::bind_front(is_same_effect, each)))
      each.set_settled_by(task);
  }
  for (v1::Doubt each : stopped.raised()) {
    each.set_raised_by(task);
    each.set_visit(child.visit());
    add_doubt(step, each);
  }
  if (!workflow::index_in(child.task())) drop_doubts_settled_by(step, task);
}

}  // namespace stet::run
