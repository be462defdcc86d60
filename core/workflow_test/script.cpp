#include "core/workflow_test/script.hpp"

#include "base/words.hpp"
#include "core/change/facts.hpp"
#include "core/evidence/format.hpp"
#include "core/workflow/inputs.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow_test {
namespace {

using workflow::document_reader;
using workflow::items_of;
using workflow::node;
using workflow::section;

class script_reader {
 public:
  script_reader(document_reader& reader, const workflow::model& flow)
      : reader_(reader), flow_(flow) {}

  script read(const workflow::field& test) {
    const section keys(reader_, *test.content, "a test", {"input", "tasks", "events", "expect"});
    script made{.name = test.key->text, .at = test.key->at};
    if (keys["input"] != nullptr) made.input = keys["input"]->data;
    if (const result<value> whole = workflow::complete_input(flow_, made.input); !whole)
      keys.complain("input", whole.failure().message);
    for (const auto& [name, results] : reader_.entries(keys["tasks"], "a map of tasks' results")) {
      const workflow::task* task = task_named(*name);
      for (const node* each : items_of(results.get()))
        made.results[name->text].push_back(read_result(*each, task));
    }
    for (const node* each : items_of(keys["events"])) made.events.push_back(read_event(*each));
    if (const node* expected = keys.need("expect", "{outcome: accepted}"))
      made.expected = read_expectation(*expected);
    return made;
  }

 private:
  /// Null for one that only a plan can bring.
  const workflow::task* task_named(const node& name) {
    const auto plans = [](const auto& entry) { return entry.second.plans.has_value(); };
    const workflow::task* task = flow_.find_task(name.text);
    if (task == nullptr && std::ranges::none_of(flow_.tasks, plans))
      reader_.refers(name, "task", keys_of(flow_.tasks));
    if (task != nullptr && workflow::index_in(name.text) && !task->for_each)
      reader_.complain(name.at, "`", task->name, "` has no `for_each`, and so no elements");
    return task;
  }

  bool is_evidence_of(const node& name, const workflow::task* task) {
    std::vector<std::string> names;
    for (const evidence::source* each :
         task != nullptr ? task->evidence : decltype(task->evidence)())
      names.push_back(each->name);
    return reader_.refers(name, "evidence of this task named", names);
  }

  /// A key that did nothing would let a test pass for the wrong reason.
  static void check_keys_fit(const section& keys, const workflow::task& task) {
    const auto only_for = [&](const char* key, bool fits, const char* kind) {
      if (!fits)
        keys.complain_if_there(key, "`", key, "` is for ", kind, ", which `", task.name,
                               "` is not");
    };
    const bool is_child = !task.child.empty();
    only_for("unhealthy", !task.evidence.empty(), "a source of evidence");
    only_for(
        "compare",
        std::ranges::any_of(task.evidence,
                            [](const evidence::source* each) { return each->compare.has_value(); }),
        "a source of evidence that has `compare`");
    only_for("change", task.proof() != nullptr, "a source of evidence that has `tests`");
    only_for("unchanged", task.edits || is_child, "a task that edits");
    only_for("outcome", is_child, "a child run");
    only_for("exit", !is_child, "a task with a role");
    only_for("sends", !is_child, "a task with a role");
  }

  scripted_result read_result(const node& yaml, const workflow::task* task) {
    const section keys(reader_, yaml, "a result",
                       {"output", "exit", "evidence", "compare", "unhealthy", "unchanged", "usd",
                        "tokens", "hangs", "outcome", "sends", "change"});
    scripted_result made{.exit_code = static_cast<int>(reader_.count(keys["exit"], 0).value_or(0)),
                         .unhealthy = reader_.text(keys["unhealthy"]),
                         .unchanged = reader_.flag(keys["unchanged"]),
                         .spent = workflow::read_budget(reader_, keys),
                         .hangs = reader_.flag(keys["hangs"]),
                         .sends = reader_.text(keys["sends"])};
    if (task != nullptr) check_keys_fit(keys, *task);
    if (keys["output"] != nullptr) made.output = keys["output"]->data;
    if (keys["outcome"] != nullptr && reader_.refers(*keys["outcome"], "end", workflow::ends()))
      made.outcome = outcome_named(keys["outcome"]->text);
    reader_.choice(
        keys["unhealthy"], "finding",
        {"missing", "malformed", "interrupted", "stale", "subject_changed", "nothing_ran",
         "contradicted", "journey_broken", "cases_lost", "trespass", "condition"});
    for (const auto& [name, facts] :
         reader_.entries(keys["evidence"], "a map, such as {unit: {failed: 1}}")) {
      if (!is_evidence_of(*name, task)) continue;
      const std::string& format = flow_.contract.sources.at(name->text).format;
      for (const workflow::field& fact :
           reader_.entries(facts.get(), "a map of facts, such as {failed: 1}"))
        reader_.refers(*fact.key, "fact", evidence::facts_of(evidence::formats().at(format)));
      made.facts[name->text] = facts->data;
    }
    for (const auto& [name, found] :
         reader_.entries(keys["compare"], "a map, such as {speed: worse}")) {
      if (!found->is_map())
        reader_.choice(found.get(), "result", {"better", "worse", "mixed", "unchanged"});
      if (is_evidence_of(*name, task))
        made.comparisons[name->text] =
            found->is_map() ? found->data : value::map{{"result", found->data}};
    }
    for (const auto& [name, items] :
         reader_.entries(keys["change"], "a map, such as {dropped: [a_case]}")) {
      const std::vector<std::string>& all = change::fact_names();
      if (reader_.refers(*name, "fact", {all.begin(), all.end() - 1}) &&
          reader_.expect(items->is_list(), *items, "a list"))
        made.change[name->text] = items->data;
    }
    return made;
  }

  std::string event_named(const node* yaml) {
    std::set<std::string> known = {"timeout", "allow", "deny", "retry", "succeeded", "failed"};
    for (const workflow::state& each : std::views::values(flow_.states))
      known.insert(each.named.begin(), each.named.end());
    std::string name = reader_.text(yaml);
    if (!name.empty()) reader_.refers(*yaml, "event", {known.begin(), known.end()});
    return name;
  }

  scripted_event read_event(const node& yaml) {
    if (!yaml.is_map()) return {.name = event_named(&yaml)};
    const section keys(reader_, yaml, "an event", {"event", "data", "reason", "refused"});
    return {event_named(keys.need("event", "ship")),
            keys["data"] != nullptr ? keys["data"]->data : value(), reader_.text(keys["reason"]),
            reader_.flag(keys["refused"])};
  }

  expectation read_expectation(const node& yaml) {
    const section keys(reader_, yaml, "`expect`", {"path", "outcome", "reason", "output"});
    if (yaml.is_map() &&
        yaml.fields.size() == (keys["reason"] != nullptr && keys["reason"]->text.empty() ? 1U : 0U))
      reader_.complain(yaml.at, "this expects nothing; give an `outcome` or a `path`");
    expectation made{.reason = reader_.text(keys["reason"])};
    if (keys["path"] != nullptr) made.path.emplace();
    for (const node* each : items_of(keys["path"])) {
      if (reader_.refers(*each, "state", keys_of(flow_.states))) made.path->push_back(each->text);
    }
    std::vector<std::string> outcomes = workflow::ends();
    outcomes.emplace_back("waiting");
    if (keys["outcome"] != nullptr && reader_.refers(*keys["outcome"], "outcome", outcomes))
      made.outcome = keys["outcome"]->text;
    if (keys["output"] != nullptr) made.output = keys["output"]->data;
    return made;
  }

  document_reader& reader_;
  const workflow::model& flow_;
};

}  // namespace

std::string workflow_named_in(const node& document) {
  const node* named = workflow::find_key(document, "workflow");
  return named != nullptr ? named->text : "";
}

std::vector<script> read_scripts(const node& document, const workflow::model& flow,
                                 std::vector<workflow::problem>& problems) {
  workflow::model unused;
  const workflow::parsed_file no_files;
  document_reader reader(unused, no_files, problems);
  script_reader scripts(reader, flow);
  const node own = workflow::without_extensions(document);
  const section top(reader, own, "a file of tests", {"workflow", "tests"});
  const node* tests = top.need("tests", "{it ships: {expect: {outcome: accepted}}}");
  std::vector<script> all;
  for (const workflow::field& each : reader.entries(tests, "a map of tests, by their names"))
    all.push_back(scripts.read(each));
  if (all.empty() && problems.empty()) top.complain("tests", "there is no test here; add one");
  return all;
}

}  // namespace stet::workflow_test
