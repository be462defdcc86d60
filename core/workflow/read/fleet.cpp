// The keys by which one task becomes many.

#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

std::optional<expression::formula> read_bound(document_reader& reader, const node* yaml) {
  if (yaml != nullptr && yaml->data.string() == nullptr) reader.count(yaml);
  return reader.formula(yaml);
}

void read_for_each(document_reader& reader, const section& keys, task& made) {
  const node* list = keys["for_each"];
  if (list == nullptr) {
    keys.refuse({"parallel", "quorum"}, "a task without `for_each`");
    return;
  }
  reader.expect(list->is_list() || list->data.string() != nullptr, *list,
                "a list, or an expression that gives one");
  made.for_each = {reader.formula(list).value_or(expression::formula()),
                   read_bound(reader, keys["parallel"]), read_bound(reader, keys["quorum"])};
  if (const node* quorum = keys["quorum"];
      quorum != nullptr && list->is_list() && quorum->data.number() > list->items.size())
    reader.complain(quorum->at, "the list has only ", counted(list->items.size(), "element"),
                    "; lower `quorum`");
  if (keys["effect"] != nullptr && !reader.flag(keys["idempotent"]))
    keys.refuse({"quorum"},
                "a quorum cuts the other elements off, so an `effect` that is not `idempotent`");
  keys.refuse({"plans", "adopt"}, "a task with `for_each`");
}

void read_child(document_reader& reader, const section& keys, task& made) {
  const node* file = keys["workflow"];
  if (file == nullptr) return;
  refuse_task_keys(keys, task_kind::child, "a child run has its own roles, so its task");
  const result<std::string> path = reader.files.locate(reader.text(file));
  if (!path) {
    reader.complain(file->at, path.failure().message);
    return;
  }
  made.child = *path;
  call& use = reader.flow.calls.emplace_back(*path, file->at);
  if (const node* input = keys["input"]; input == nullptr || input->is_map())
    use.inputs =
        input == nullptr ? std::vector<std::string>() : keys_of(input->data.fields_or_none());
}

void read_adoption(document_reader& reader, const section& keys, task& made) {
  made.adopt = reader.formula(keys["adopt"]);
  if (!made.adopt) return;
  refuse_task_keys(keys, task_kind::adoption, "`adopt` only merges, so its task");
  if (made.role != nullptr && (!made.role->edits || made.role->is_person())) {
    keys.complain(
        "adopt",
        "`adopt` changes the workspace, so it needs an agent or a runner with `may: [edit]`");
  }
}

void read_planning(document_reader& reader, const section& keys, task& made) {
  if (keys["plans"] == nullptr) return;
  const section terms(reader, *keys["plans"], "`plans`", {"roles", "max_tasks"});
  plan_terms& plans = made.plans.emplace();
  const node* roles = terms.need("roles", "[coder]");
  if (roles != nullptr) reader.expect(!items_of(roles).empty(), *roles, "at least one role");
  for (const node* each : items_of(roles)) {
    if (reader.role_named(each) != nullptr) plans.roles.push_back(each->text);
  }
  plans.max_tasks = reader.count(terms.need("max_tasks", "10")).value_or(0);
  keys.refuse({"output", "effect"}, "a task with `plans`");
}

}  // namespace

void read_fleet(document_reader& reader, const section& keys, task& made) {
  if (reader.planner != nullptr) {
    refuse_task_keys(keys, task_kind::planned, "a planned task");
    if (made.role != nullptr)
      reader.refers(*keys["role"], "role open to this plan named", reader.planner->plans->roles);
  } else {
    read_child(reader, keys, made);
    read_adoption(reader, keys, made);
    read_planning(reader, keys, made);
  }
  read_for_each(reader, keys, made);
}

void read_plan(document_reader& reader, const node& yaml, task& planner) {
  const node* tasks =
      section(reader, yaml, "a plan", {"tasks", "ideas"}).need("tasks", "{first: {role: …}}");
  const std::uint64_t most = planner.plans.value_or(plan_terms()).max_tasks;
  if (tasks != nullptr && tasks->fields.size() > most) {
    reader.complain(tasks->at, "it has ", tasks->fields.size(), " tasks, and may have ", most,
                    "; plan fewer");
    return;
  }
  reader.planner = &planner;
  planner.planned = read_tasks(reader, tasks, *planner.state);
  reader.planner = nullptr;
}

}  // namespace stet::workflow
