#include <algorithm>

#include "core/workflow/reader.hpp"

namespace stet::workflow {
namespace {

struct declared_task {
  const task* made;
  place at;
  std::vector<const node*> needs;
};

std::optional<value> read_output(reader& in, const node* at) {
  if (at != nullptr && at->is_map()) return in.schema(at);
  const bool any_json = in.choice(at, "kind of output", {"text", "json"}) == 1;
  return any_json ? std::optional<value>(true) : std::nullopt;
}

void read_effect(reader& in, const section& keys, task& made) {
  if (const node* effect = keys["effect"]) {
    in.check_name(*effect, "class of effect");
    made.effect = effect->text;
  }
  made.idempotent = in.flag(keys["idempotent"]);
  if (made.idempotent && made.effect.empty()) {
    in.complain(
        keys.place_of("idempotent"),
        "`idempotent` says that an `effect` may be repeated; name the effect, or remove this");
  }
}

/// A person's task is a request in the inbox, and runs nowhere.
void check_for_person(reader& in, const section& keys, const task& made) {
  for (const char* key :
       {"run", "input", "env", "save", "retry", "keep", "gets", "requires", "effect", "sandbox"}) {
    if (keys[key] == nullptr) continue;
    in.complain(keys.place_of(key), "`", made.role->name,
                "` is a person, whose task is a request in the inbox and takes no `", key,
                "`; remove it");
  }
}

std::vector<const node*> read_task(reader& in, const node& at, task& made) {
  const section keys(
      in, at, "a task",
      {"role", "run", "prompt", "read", "input", "env", "output", "save", "needs", "if", "optional",
       "timeout", "retry", "keep", "gets", "requires", "effect", "idempotent", "sandbox"},
      {"for_each", "parallel", "quorum", "workflow", "adopt", "plans", "session"});
  made.role = in.role_named(keys.need("role", "ci"));
  const role* actor = made.role;
  made.settings = read_settings(in, keys, actor != nullptr ? actor->defaults : task_settings{});
  if (actor != nullptr && actor->is_person()) {
    check_for_person(in, keys, made);
  } else if (actor != nullptr && !actor->external && made.settings.command.empty()) {
    in.complain(at.at, "nothing says what `", made.name, "` runs; give it, or its role, a `run`");
  }
  made.prompt = in.prompt(keys["prompt"]);
  made.read = in.template_texts(keys["read"]);
  if (const node* input = keys["input"]) made.input = in.template_value(*input, made.input_secrets);
  made.output_schema = read_output(in, keys["output"]);
  made.save = in.template_text(keys["save"]);
  if (made.save && actor != nullptr && !actor->edits) {
    in.complain(keys.place_of("save"), "`save` changes the workspace, so the role `", actor->name,
                "` needs `may: [edit]`");
  }
  made.condition = in.condition(keys["if"]);
  made.optional = in.flag(keys["optional"]);
  made.keep = in.globs(keys["keep"]);
  for (const node* giver : reader::items(keys["gets"])) {
    made.gets.push_back(giver->text);
    in.gotten.emplace_back(&made, giver);
  }
  read_effect(in, keys, made);
  return reader::items(keys["needs"]);
}

/// Follows unmet needs from a task that never became free, until one comes round again.
void complain_of_cycle(reader& in, const by_name<declared_task>& stuck) {
  std::vector<std::string> trail;
  by_name<std::size_t> met;
  std::string name = stuck.begin()->first;
  while (met.emplace(name, trail.size()).second) {
    trail.push_back(name);
    name = *std::ranges::find_if(stuck.at(name).made->needs,
                                 [&](const std::string& need) { return stuck.contains(need); });
  }
  trail.erase(trail.begin(), trail.begin() + std::ptrdiff_t(met.at(name)));
  in.complain(stuck.at(name).at,
              "these tasks wait for each other: ", clip(join(trail, " needs "), 400), " needs ",
              name, "; remove one of the `needs`");
}

/// Lists the tasks as they were written, except that each comes after those that it needs.
void order_tasks(reader& in, const std::vector<declared_task>& written, state& of) {
  by_name<std::size_t> unmet;
  by_name<std::vector<const task*>> needed_by;
  by_name<declared_task> stuck;
  for (const declared_task& each : written) {
    unmet[each.made->name] = each.made->needs.size();
    for (const std::string& need : each.made->needs) needed_by[need].push_back(each.made);
    if (each.made->needs.empty()) of.tasks.push_back(each.made);
    stuck.emplace(each.made->name, each);
  }
  for (std::size_t next = 0; next < of.tasks.size(); ++next) {
    const std::string& name = of.tasks[next]->name;
    stuck.erase(name);
    for (const task* waiting : needed_by[name]) {
      if (--unmet[waiting->name] == 0) of.tasks.push_back(waiting);
    }
  }
  if (!stuck.empty()) complain_of_cycle(in, stuck);
}

}  // namespace

void read_tasks(reader& in, const node* at, state& of) {
  std::vector<declared_task> written;
  std::vector<std::string> siblings;
  for (const auto& [key, content] : in.named(at, "task")) {
    const auto [entry, is_new] = in.made.tasks.try_emplace(key->text);
    if (!is_new) {
      in.complain(key->at, "another state has a task `", key->text, "`; rename one of them");
      continue;
    }
    task& made = entry->second;
    made.name = key->text;
    made.state = &of;
    in.owner = &made;
    written.push_back({&made, key->at, read_task(in, *content, made)});
    siblings.push_back(made.name);
  }
  in.owner = nullptr;

  std::ranges::sort(siblings);
  for (const declared_task& each : written) {
    std::vector<std::string>& needs = in.made.tasks.at(each.made->name).needs;
    std::ranges::copy_if(each.made->gets, std::back_inserter(needs), [&](const std::string& giver) {
      return std::ranges::binary_search(siblings, giver);
    });
    for (const node* need : each.needs) {
      if (std::ranges::binary_search(siblings, need->text) ||
          in.refers(*need, "task in this state named", siblings)) {
        needs.push_back(need->text);
      }
    }
  }
  order_tasks(in, written, of);
}

}  // namespace stet::workflow
