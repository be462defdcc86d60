#include "core/run/fleet/for_each.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/proof/acceptance.hpp"
#include "core/run/tasks/queuing.hpp"
#include "core/run/tasks/results.hpp"
#include "core/run/tasks/task_graph.hpp"
#include "core/subject/tree.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

/// Enough that no worker has to wait for the next.
constexpr std::size_t most_unclaimed = 64;
/// A child is under way from the first, so it needs a bound of its own.
constexpr std::uint64_t usual_children = 100;

result<std::uint64_t> bound_from(transaction& txn,
                                 const std::optional<expression::formula>& written,
                                 std::string_view key) {
  if (!written) return 0;
  const result<value> found = txn.evaluate(written->root);
  if (!found) return invalid("its `", key, "` cannot be evaluated: ", found.failure().message);
  if (found->integer() == nullptr || found->number() < 1)
    return invalid("its `", key, "` is ", show(*found), ", and must be a whole number from 1");
  return *found->integer();
}

std::uint64_t finished_of(const v1::Fan& fan) {
  return fan.succeeded() + fan.failed() + fan.skipped();
}

/// A folder for each element that has kept anything, named by its index.
std::string gather_artifacts(transaction& txn, const v1::Fan& fan) {
  std::vector<subject::change> folders;
  for (std::uint64_t index = 0; index < fan.begun(); ++index) {
    const std::string tree = element_result(txn, fan, index).artifacts();
    if (!tree.empty())
      folders.push_back(
          {.path = cat(index), .after = subject::entry{subject::entry::kind::folder, tree}});
  }
  subject::forest trees([](const std::string& /*digest*/) { return std::string(); });
  const result<std::string> whole = trees.patch(std::string(empty_digest), folders);
  for (std::string& folder : trees.take_new_folders()) txn.packing().set_aside(std::move(folder));
  return whole ? *whole : "";
}

/// Gives the task's result once that is certain.
std::optional<v1::TaskFinished> outcome_of(const transaction& txn, const v1::TaskRow& row) {
  const v1::Fan& fan = row.fan();
  const v1::TaskFinished& first = row.first_failure();
  const bool has_quorum = fan.quorum() != 0;
  const std::string cause =
      first.task().empty() ? "" : cat("`", first.task(), "` failed: ", first.reason());
  if (has_quorum ? fan.count() - fan.failed() - fan.skipped() >= fan.quorum() : !first.fatal()) {
    if (has_quorum ? fan.succeeded() < fan.quorum() : finished_of(fan) < fan.count())
      return std::nullopt;
    return result_without_attempt(txn, row.name(), v1::TASK_STATUS_SUCCEEDED, cause);
  }
  v1::TaskFinished failed = result_without_attempt(
      txn, row.name(), v1::TASK_STATUS_FAILED,
      has_quorum ? cat("its quorum of ", fan.quorum(), " among ", fan.count(), " is out of reach",
                       cause.empty() ? "" : "; ", cause)
                 : cause);
  // So that the error has the same owner, and the same feedback.
  if (first.has_end()) failed.mutable_end()->set_ending(first.end().ending());
  if (first.has_child()) failed.mutable_child()->set_run(first.child().run());
  failed.set_tail(first.tail());
  *failed.mutable_lacks() = first.lacks();
  return failed;
}

bool join_if_due(transaction& txn, const workflow::task& task) {
  const v1::TaskRow& row = txn.run().tasks[task.name];
  std::optional<v1::TaskFinished> joined = outcome_of(txn, row);
  if (!joined) return false;
  const v1::Fan fan = row.fan();
  const bool is_whole = finished_of(fan) == fan.count();
  if (!row.artifacts_subject().empty()) {
    joined->set_artifacts(gather_artifacts(txn, fan));
    joined->set_artifacts_subject(row.artifacts_subject());
  }
  txn.record(*std::move(joined));
  if (task.evidence.empty() || !is_whole) return true;
  std::vector<v1::Evidence> lists = gather_evidence(txn, task, fan);
  const std::string subject = lists.front().subject();
  record_evidence(txn, subject, std::move(lists));
  return true;
}

/// With those that wait to be tried again, so that an outage does not burn through the whole list.
bool is_unclaimed(const v1::TaskRow& row) {
  return row.status() == v1::TASK_STATUS_QUEUED || row.status() == v1::TASK_STATUS_HELD ||
         row.status() == v1::TASK_STATUS_RETRYING;
}

/// Gives whether it has begun, which it has not if the run must first be granted a task.
bool begin_element(transaction& txn, const workflow::task& task, std::uint64_t index) {
  const std::string name = workflow::element_name(task.name, index);
  const result<value> list = list_of(txn, txn.run().tasks[task.name].fan());
  if (txn.lacks_lookups()) return false;
  if (!list) {
    fail_task(txn, name, list.failure().message);
    return true;
  }
  txn.element = {list->items_or_none().at(index), index};
  begin_task(txn, task, name);
  txn.element.reset();
  return !txn.run().ended() && txn.run().tasks[task.name].fan().begun() > index &&
         txn.run().tasks[name].status() != v1::TASK_STATUS_CANCELLED;
}

}  // namespace

status begin_elements(transaction& txn, const workflow::task& task) {
  const workflow::for_each_terms& terms = *task.for_each;
  const result<value> list = txn.evaluate(terms.list.root);
  if (!list) return invalid("its `for_each` cannot be evaluated: ", list.failure().message);
  if (list->items() == nullptr)
    return invalid("its `for_each` is ", show(*list), ", and must be a list");
  v1::FanBegan began;
  began.set_task(task.name);
  began.set_visit(txn.run().visit());
  *began.mutable_list() = txn.packing().pack(*list);
  v1::Fan& fan = *began.mutable_fan();
  fan.set_sequence(txn.next_sequence());
  fan.set_count(list->items()->size());
  fan.set_parallel(STET_TRY(bound_from(txn, terms.parallel, "parallel")));
  fan.set_quorum(STET_TRY(bound_from(txn, terms.quorum, "quorum")));
  if (!terms.parallel && !task.child.empty()) fan.set_parallel(usual_children);
  txn.record(std::move(began));
  return {};
}

bool advance_elements(transaction& txn, const workflow::task& task) {
  std::size_t unclaimed = 0;
  std::vector<std::string> waiting;
  // Those that were under way where the run was forked.
  std::set<std::uint64_t> to_begin_again;
  for (const auto& row : txn.run().tasks.starting_with(task.name + "[")) {
    if (is_unclaimed(*row)) ++unclaimed;
    if (row->status() == v1::TASK_STATUS_CANCELLED)
      to_begin_again.insert(workflow::index_in(row->name()).value_or(0));
    if (row->status() == v1::TASK_STATUS_RETRYING || awaits_child(*row))
      waiting.push_back(row->name());
  }
  for (const std::string& name : waiting) {
    if (!advance_task(txn, task, name)) return false;
    if (txn.run().ended()) return true;
  }
  while (!join_if_due(txn, task)) {
    const v1::Fan& fan = txn.run().tasks[task.name].fan();
    const bool has_room = fan.parallel() == 0 || fan.begun() - finished_of(fan) < fan.parallel();
    const bool has_next = !to_begin_again.empty() || (fan.begun() < fan.count() && has_room);
    if (!has_next || unclaimed >= most_unclaimed || !is_turn_of(txn, task)) break;
    if (txn.is_full()) return false;
    const std::uint64_t index = to_begin_again.empty()
                                    ? fan.begun()
                                    : to_begin_again.extract(to_begin_again.begin()).value();
    if (!begin_element(txn, task, index)) break;
    if (is_unclaimed(txn.run().tasks[workflow::element_name(task.name, index)])) ++unclaimed;
  }
  return true;
}

}  // namespace stet::run
