#include "core/run/tasks/effects_in_doubt.hpp"

#include <algorithm>
#include <set>

namespace stet::run {

v1::Doubt make_doubt(std::string_view file, std::string_view task) {
  v1::Doubt made;
  made.set_file(std::string(file));
  made.set_task(std::string(task));
  return made;
}

bool is_same_effect(const v1::Doubt& left, const v1::Doubt& right) {
  return left.file() == right.file() && left.task() == right.task();
}

const v1::Doubt* doubt_about(const state& run, std::string_view task) {
  const auto& all = run.review->doubts();
  const auto found = std::ranges::find_if(all, [&](const v1::Doubt& each) {
    if (each.file() == any_effect) return run.is_child();
    return each.task() == task &&
           (each.file().empty() || each.file() == run.origin->lineage().file());
  });
  return found == all.end() ? nullptr : &*found;
}

std::vector<v1::Doubt> doubts_for_child(const state& run, const std::string& task) {
  std::vector<v1::Doubt> all;
  for (const v1::Doubt& each : run.review->doubts()) {
    // Another element of the same list has an effect of its own.
    const bool is_of_a_sibling = workflow::index_in(task) && each.visit() == run.visit() &&
                                 each.raised_by() == workflow::task_name_in(task);
    if (!each.file().empty() && !is_of_a_sibling)
      all.push_back(make_doubt(each.file(), each.task()));
  }
  return all;
}

bool has_unstopped_child(const state& run) {
  return std::ranges::any_of(run.review->unstopped(), [&](const auto& each) {
    const v1::TaskRow& row = run.tasks[each.task()];
    return !awaits_child(row) || row.child().run() != each.run();
  });
}

bool is_unstopped(const state& run, const std::string& child) {
  return std::ranges::count(run.review->unstopped(), child, &v1::ReviewRow::Unstopped::run) > 0;
}

v1::ChildStopped stop_of(const state& run) {
  v1::ChildStopped told;
  told.set_run(run.head->id());
  for (const v1::Doubt& each : run.review->doubts()) {
    if (!each.raised_by().empty()) *told.add_raised() = make_doubt(each.file(), each.task());
  }
  for (const auto& row : run.tasks) {
    if (row->in_doubt())
      *told.add_raised() =
          make_doubt(run.origin->lineage().file(), workflow::task_name_in(row->name()));
  }
  if (!run.review->unstopped().empty()) *told.add_raised() = make_doubt(any_effect, any_effect);
  for (const v1::Doubt& inherited : run.origin->lineage().doubts()) {
    const auto is_it = std::bind_front(is_same_effect, inherited);
    if (std::ranges::none_of(run.review->doubts(), is_it) &&
        std::ranges::none_of(told.raised(), is_it))
      *told.add_settled() = inherited;
  }
  return told;
}

std::vector<v1::Doubt> doubts_after(const std::vector<v1::Event>& history, std::size_t cut) {
  std::set<std::string_view> unrepeatable;
  std::set<std::pair<std::string_view, std::string_view>> begun;
  for (std::size_t at = 0; at < history.size(); ++at) {
    const v1::Event& event = history[at];
    if (event.task_queued().unrepeatable()) unrepeatable.insert(event.task_queued().task());
    if (at < cut) continue;
    if (const std::string& task = event.attempt_started().task(); unrepeatable.contains(task))
      begun.emplace("", workflow::task_name_in(task));
    if (event.child_started().has_effects()) begun.emplace(any_effect, any_effect);
    for (const v1::Doubt& each : event.run_forked().doubts())
      begun.emplace(each.file(), each.task());
  }
  std::vector<v1::Doubt> all;
  for (const auto& [file, task] : begun) all.push_back(make_doubt(file, task));
  return all;
}

}  // namespace stet::run
