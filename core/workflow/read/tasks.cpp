#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

struct task_key {
  std::string_view name;
  /// The kinds of task that may not have it.
  std::vector<task_kind> refused_for;
};

const std::vector<task_key>& task_keys() {
  using enum task_kind;
  static const std::vector<task_key> all = {
      {"role", {child}},
      {"run", {person, child, adoption}},
      {"prompt", {child, adoption}},
      {"read", {child, adoption}},
      {"input", {person, adoption}},
      {"env", {person, child, adoption}},
      {"output", {child, adoption}},
      {"save", {person, child, adoption}},
      {"needs"},
      {"if"},
      {"optional"},
      {"timeout"},
      {"retry", {person, child}},
      {"keep", {person, child}},
      {"gets", {person, child}},
      {"requires", {person, child}},
      {"effect", {person, child, adoption, planned}},
      {"idempotent"},
      {"sandbox", {person, child, planned}},
      {"for_each"},
      {"parallel"},
      {"quorum"},
      {"workflow", {planned}},
      {"adopt", {child, planned}},
      {"plans", {person, child, adoption, planned}},
      {"session", {child, adoption}},
  };
  return all;
}

struct declared_task {
  const task* made;
  place at;
  std::vector<const node*> needs;
};

std::optional<value> read_output(document_reader& reader, const node* yaml) {
  if (yaml != nullptr && yaml->is_map()) return reader.schema(yaml);
  const bool any_json = reader.choice(yaml, "kind of output", {"text", "json"}) == 1;
  return any_json ? std::optional<value>(true) : std::nullopt;
}

void read_effect(document_reader& reader, const section& keys, task& made) {
  if (const node* effect = keys["effect"]) {
    reader.check_name(*effect, "class of effect");
    made.effect = effect->text;
  }
  made.idempotent = reader.flag(keys["idempotent"]);
  if (made.idempotent && made.effect.empty()) {
    keys.complain(
        "idempotent",
        "`idempotent` says that an `effect` may be repeated; name the effect, or remove this");
  }
}

void read_session(document_reader& reader, const node* yaml, task& made) {
  made.session = static_cast<session_use>(
      reader.choice(yaml, "use of a session", {"fresh", "continue", "fork"}).value_or(0));
  if (made.session == session_use::fresh || made.role == nullptr) return;
  if (!made.role->is_model()) {
    reader.complain(
        yaml->at, "`", made.role->name,
        made.role->is_terminal()
            ? "` lives on in its terminal, and always goes on with its conversation; remove this"
            : "` has no conversation to go on with; give it a `use` such as `claude-code`");
  } else {
    reader.flow.roles.at(made.role->name).converses = true;
  }
}

/// Whether the task's keys suit whoever does it.
void check_role_fit(document_reader& reader, const section& keys, const node& yaml,
                    const task& made) {
  const role& actor = *made.role;
  if (actor.is_person()) {
    refuse_task_keys(
        keys, task_kind::person,
        cat("`", actor.name, "` is a person, whose task is a request in the inbox and"));
  } else if (made.adopt || keys["workflow"] != nullptr) {
    return;
  } else if (actor.is_model()) {
    keys.refuse({"run"}, cat("`", actor.name, "` uses `", actor.use, "`, so its task"));
    if (keys["prompt"] == nullptr && !actor.instructions)
      reader.complain(yaml.at, "nothing says what `", made.name, "` is to do; give it a `prompt`");
  } else if (actor.is_terminal()) {
    keys.refuse({"run", "env", "sandbox"},
                cat("`", actor.name, "` is one program that lives on in a terminal, so its task"));
  } else if (!actor.external && made.settings.command.empty()) {
    reader.complain(yaml.at, "nothing says what `", made.name,
                    "` runs; give it, or its role, a `run`");
  }
}

/// Whoever chose a role's command, or its variables, could read its secrets or its model's key.
void refuse_planned_keys(const section& keys, const role& actor) {
  if (!actor.defaults.secrets.empty()) {
    keys.refuse({"run", "env"}, cat("`", actor.name, "` has secrets, so its planned task"));
  } else if (actor.is_model()) {
    keys.refuse({"env"}, cat("`", actor.name, "` has a model's key, so its planned task"));
  }
}

std::vector<const node*> read_task(document_reader& reader, const node& yaml, task& made) {
  std::vector<std::string_view> names;
  for (const task_key& each : task_keys()) names.push_back(each.name);
  const section keys(reader, yaml, "a task", names);
  static const role of_child{.name = "workflow", .kind = role_kind::runner};
  const bool is_child = keys["workflow"] != nullptr && reader.planner == nullptr;
  const role* actor = made.role = is_child ? &of_child : reader.role_named(keys.need("role", "ci"));
  made.edits = actor != nullptr && actor->edits;
  reader.per_element = false;
  read_fleet(reader, keys, made);
  reader.per_element = made.for_each.has_value();
  made.settings = read_settings(reader, keys, actor != nullptr ? actor->defaults : task_settings{});
  if (actor != nullptr) check_role_fit(reader, keys, yaml, made);
  if (actor != nullptr && made.is_planned) refuse_planned_keys(keys, *actor);
  if (!is_child) read_session(reader, keys["session"], made);
  made.prompt = reader.prompt(keys["prompt"]);
  made.read = reader.template_texts(keys["read"]);
  if (const node* input = keys["input"])
    made.input = reader.template_value(*input, made.input_secrets);
  if (is_child && !made.input_secrets.empty())
    keys.complain("input", "a child's input is stored; have its own tasks ask for the secret");
  made.output_schema = made.plans || made.adopt ? value(true) : read_output(reader, keys["output"]);
  made.save = reader.template_text(keys["save"]);
  if (made.save && actor != nullptr && !actor->edits) {
    keys.complain("save", "`save` changes the workspace, so the role `", actor->name,
                  "` needs `may: [edit]`");
  }
  made.condition = reader.condition(keys["if"]);
  made.optional = reader.flag(keys["optional"]);
  made.keep = reader.globs(keys["keep"]);
  for (const node* giver : items_of(keys["gets"])) {
    made.gets.push_back(giver->text);
    reader.gotten.emplace_back(&made, giver);
  }
  read_effect(reader, keys, made);
  return items_of(keys["needs"]);
}

/// Follows unmet needs from a task that never became free, until one comes round again.
void complain_of_cycle(document_reader& reader, const by_name<declared_task>& stuck) {
  std::vector<std::string> trail;
  by_name<std::size_t> met;
  std::string name = stuck.begin()->first;
  while (met.emplace(name, trail.size()).second) {
    trail.push_back(name);
    name = *std::ranges::find_if(stuck.at(name).made->needs,
                                 [&](const std::string& need) { return stuck.contains(need); });
  }
  trail.erase(trail.begin(), trail.begin() + std::ptrdiff_t(met.at(name)));
  reader.complain(stuck.at(name).at,
                  "these tasks wait for each other: ", clip(join(trail, " needs "), 400), " needs ",
                  name, "; remove one of the `needs`");
}

std::vector<const task*> order_tasks(document_reader& reader,
                                     const std::vector<declared_task>& written) {
  std::vector<const task*> ordered;
  by_name<std::size_t> unmet;
  by_name<std::vector<const task*>> needed_by;
  by_name<declared_task> stuck;
  for (const declared_task& each : written) {
    unmet[each.made->name] = each.made->needs.size();
    for (const std::string& need : each.made->needs) needed_by[need].push_back(each.made);
    if (each.made->needs.empty()) ordered.push_back(each.made);
    stuck.emplace(each.made->name, each);
  }
  for (std::size_t next = 0; next < ordered.size(); ++next) {
    const std::string& name = ordered[next]->name;
    stuck.erase(name);
    for (const task* waiting : needed_by[name]) {
      if (--unmet[waiting->name] == 0) ordered.push_back(waiting);
    }
  }
  if (!stuck.empty()) complain_of_cycle(reader, stuck);
  return ordered;
}

}  // namespace

void refuse_task_keys(const section& keys, task_kind kind, std::string_view reason) {
  for (const task_key& each : task_keys()) {
    if (std::ranges::count(each.refused_for, kind) > 0) keys.refuse({each.name}, reason);
  }
}

std::vector<const task*> read_tasks(document_reader& reader, const node* yaml, const state& row) {
  std::vector<declared_task> written;
  std::vector<std::string> siblings;
  for (const auto& [key, content] : reader.named(yaml, "task")) {
    const auto [entry, is_new] = reader.flow.tasks.try_emplace(key->text);
    if (!is_new) {
      reader.complain(
          key->at,
          reader.planner != nullptr ? "the run already has a task `" : "another state has a task `",
          key->text, "`; rename one of them");
      continue;
    }
    task& made = entry->second;
    made.name = key->text;
    made.state = &row;
    reader.included.clear();
    made.is_planned = reader.planner != nullptr;
    reader.owner = &made;
    if (made.is_planned) reader.preamble = cat("in `", made.name, "`, ");
    written.push_back({&made, key->at, read_task(reader, *content, made)});
    made.written = value::list{content->data, reader.included};
    reader.preamble.clear();
    siblings.push_back(made.name);
  }
  reader.owner = nullptr;
  reader.per_element = false;

  std::ranges::sort(siblings);
  for (const declared_task& each : written) {
    std::vector<std::string>& needs = reader.flow.tasks.at(each.made->name).needs;
    std::ranges::copy_if(each.made->gets, std::back_inserter(needs), [&](const std::string& giver) {
      return std::ranges::binary_search(siblings, giver);
    });
    for (const node* need : each.needs) {
      if (std::ranges::binary_search(siblings, need->text)) {
        needs.push_back(need->text);
      } else {
        std::vector<std::string> others = siblings;
        std::erase(others, each.made->name);
        reader.refers(*need,
                      cat("task in this ", reader.planner != nullptr ? "plan" : "state", " named"),
                      others);
      }
    }
  }
  return order_tasks(reader, written);
}

}  // namespace stet::workflow
