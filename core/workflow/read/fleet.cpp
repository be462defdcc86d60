// The keys by which one task becomes many.

#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

std::optional<expression::formula> read_bound(reader& in, const node* at) {
  if (at != nullptr && at->data.string() == nullptr) in.count(at);
  return in.formula(at);
}

void read_for_each(reader& in, const section& keys, task& made) {
  const node* list = keys["for_each"];
  if (list == nullptr) {
    refuse_keys(in, keys, {"parallel", "quorum"}, "a task without `for_each`");
    return;
  }
  in.expect(list->is_list() || list->data.string() != nullptr, *list,
            "a list, or an expression that gives one");
  made.for_each = {in.formula(list).value_or(expression::formula()),
                   read_bound(in, keys["parallel"]), read_bound(in, keys["quorum"])};
  if (const node* quorum = keys["quorum"];
      quorum != nullptr && list->is_list() && quorum->data.number() > list->items.size())
    in.complain(quorum->at, "the list has only ", counted(list->items.size(), "element"),
                "; lower `quorum`");
  if (keys["effect"] != nullptr && !in.flag(keys["idempotent"]))
    refuse_keys(in, keys, {"quorum"},
                "a quorum cuts the other elements off, so an `effect` that is not `idempotent`");
  refuse_keys(in, keys, {"plans", "adopt"}, "a task with `for_each`");
}

void read_child(reader& in, const section& keys, task& made) {
  const node* file = keys["workflow"];
  if (file == nullptr) return;
  refuse_task_keys(in, keys, task_kind::child, "a child run has its own roles, so its task");
  const result<std::string> path = in.files.locate(in.text(file));
  if (!path) {
    in.complain(file->at, path.failure().message);
    return;
  }
  made.child = *path;
  call& use = in.made.calls.emplace_back(*path, file->at);
  if (const node* input = keys["input"]; input == nullptr || input->is_map())
    use.inputs =
        input == nullptr ? std::vector<std::string>() : keys_of(input->data.fields_or_none());
}

void read_adoption(reader& in, const section& keys, task& made) {
  made.adopt = in.formula(keys["adopt"]);
  if (!made.adopt) return;
  refuse_task_keys(in, keys, task_kind::adoption, "`adopt` only merges, so its task");
  if (made.role != nullptr && (!made.role->edits || made.role->is_person())) {
    in.complain(
        keys.place_of("adopt"),
        "`adopt` changes the workspace, so it needs an agent or a runner with `may: [edit]`");
  }
}

void read_planning(reader& in, const section& keys, task& made) {
  if (keys["plans"] == nullptr) return;
  const section terms(in, *keys["plans"], "`plans`", {"roles", "max_tasks"});
  plan_terms& plans = made.plans.emplace();
  const node* roles = terms.need("roles", "[coder]");
  if (roles != nullptr) in.expect(!reader::items(roles).empty(), *roles, "at least one role");
  for (const node* each : reader::items(roles)) {
    if (in.role_named(each) != nullptr) plans.roles.push_back(each->text);
  }
  plans.max_tasks = in.count(terms.need("max_tasks", "10")).value_or(0);
  refuse_keys(in, keys, {"output", "effect"}, "a task with `plans`");
}

}  // namespace

void read_fleet(reader& in, const section& keys, task& made) {
  if (in.planner != nullptr) {
    refuse_task_keys(in, keys, task_kind::planned, "a planned task");
    if (made.role != nullptr)
      in.refers(*keys["role"], "role open to this plan named", in.planner->plans->roles);
  } else {
    read_child(in, keys, made);
    read_adoption(in, keys, made);
    read_planning(in, keys, made);
  }
  read_for_each(in, keys, made);
}

void read_plan(reader& in, const node& at, task& planner) {
  const node* tasks =
      section(in, at, "a plan", {"tasks", "ideas"}).need("tasks", "{first: {role: …}}");
  const std::uint64_t most = planner.plans.value_or(plan_terms()).max_tasks;
  if (tasks != nullptr && tasks->fields.size() > most) {
    in.complain(tasks->at, "it has ", tasks->fields.size(), " tasks, and may have ", most,
                "; plan fewer");
    return;
  }
  in.planner = &planner;
  planner.planned = read_tasks(in, tasks, *planner.state);
  in.planner = nullptr;
}

}  // namespace stet::workflow
