#include "core/workflow/read/workflow.hpp"

#include "core/value/schema.hpp"
#include "core/workflow/limit_change.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

void read_inputs(reader& in, const node* at) {
  for (const auto& [key, content] : in.named(at, "input")) {
    const value& rules = content->data;
    in.made.input_schemas.emplace(key->text, rules);
    if (!in.check_schema(*content)) continue;
    for (const char* name : {"default", "enum", "const"}) {
      const node* given = find_key(*content, name);
      if (given != nullptr && !schema::declares_numbers(rules))
        find_misspelt_numbers(*given, in.made.misspelt);
    }
    const value* fallback = rules.field("default");
    if (fallback == nullptr) continue;
    if (const status fits = schema::validate(rules, *fallback, "the default"); !fits) {
      in.complain(content->at, fits.failure().message);
    }
  }
}

void read_workspace(reader& in, const node* at) {
  if (at == nullptr) return;
  if (!at->is_map()) {
    in.made.workspace = in.text(at);
    return;
  }
  const section keys(in, *at, "the workspace", {"path", "setup"});
  if (keys["path"] != nullptr) in.made.workspace = in.text(keys["path"]);
  in.made.setup = in.text(keys["setup"]);
  if (in.made.setup.find("${{") != std::string::npos) {
    in.complain(keys["setup"]->at, "`setup` is a shell command, and takes no `${{ }}`");
  }
}

void read_limits(reader& in, const node* at) {
  if (at == nullptr) return;
  const section keys(in, *at, "`limits`",
                     {"transitions", "tasks", "depth", "time", "usd", "tokens"});
  run_limits& limits = in.made.limits;
  limits.transitions = in.count(keys["transitions"]).value_or(limits.transitions);
  limits.tasks = in.count(keys["tasks"]).value_or(limits.tasks);
  limits.depth = std::min(in.count(keys["depth"], 0).value_or(limits.depth), deepest_child);
  limits.time = in.length(keys["time"]);
  limits.spend = read_budget(in, keys);
  limits.are_chosen = keys["transitions"] != nullptr || keys["tasks"] != nullptr || limits.time ||
                      limits.spend.usd || limits.spend.tokens;
}

}  // namespace

std::vector<const node*> parts_of_amendment(const node& document) {
  const node* inner = find_key(document, "contract");
  return reader::items(inner != nullptr ? inner : &document);
}

void check_call(const call& made, const model& child, std::vector<problem>& problems) {
  if (!made.inputs) return;
  const std::vector<std::string> declared = keys_of(child.input_schemas);
  for (const std::string& name : lacking(*made.inputs, declared))
    problems.push_back(
        {made.at, cat(made.file, " has no input `", name, "`", suggest(name, declared))});
  for (const std::string& name : lacking(declared, *made.inputs)) {
    if (child.input_schemas.at(name).field("default") == nullptr)
      problems.push_back(
          {made.at, cat(made.file, " needs the input `", name, "`; give it under `input`")});
  }
}

std::shared_ptr<model> read(const written& workflow, const additions& more,
                            std::vector<problem>& problems) {
  const node& document = *workflow.document;
  auto made = std::make_shared<model>();
  const std::size_t problems_before = problems.size();
  reader in(*made, workflow, problems);
  if (!in.expect(document.is_map(), document, "a workflow, which starts with `stet: 1`")) return {};

  const node own = without_extensions(document);
  const section top(in, own, "a workflow",
                    {"stet", "name", "description", "inputs", "vars", "workspace", "files", "roles",
                     "contract", "initial", "states", "limits", "output", "talk"});
  if (const node* version = top.need("stet", "1")) {
    in.expect(version->data == value(1), *version, "1, the only format that this Stet reads");
  }
  made->name = in.text(top.need("name", "fix-bug"));
  if (made->name.size() > 200 || plain_line(made->name) != made->name) {
    in.complain(top["name"]->at, "the name must be one line of at most 200 characters");
  }
  in.text(top["description"]);
  read_inputs(in, top["inputs"]);
  for (const auto& [key, content] : in.named(top["vars"], "variable")) {
    made->vars.emplace(key->text, content->data);
    find_misspelt_numbers(*content, made->misspelt);
  }
  read_workspace(in, top["workspace"]);
  made->files = in.globs(top["files"]);
  read_limits(in, top["limits"]);
  made->output = in.formula(top["output"]);
  read_roles(in, top["roles"]);
  read_talk(in, top["talk"]);
  read_states(in, top);
  if (more.amendment == nullptr) {
    read_contract(in, reader::items(top["contract"]), workflow);
  } else {
    read_contract(in, parts_of_amendment(*more.amendment->document), *more.amendment);
  }
  for (const auto& [planner, plan] : more.plans) read_plan(in, *plan, made->tasks.at(planner));
  for (const std::string& each : more.limits) {
    const result<limit_change> change = read_limit_change(each, *made);
    change ? (*change)(*made) : in.complain(document.at, change.failure().message);
  }
  if (more.must_be_priced || made->limits_money()) check_prices(in, top["roles"]);
  check_references(in);
  check_independence(in);
  const auto is_usable = [&] {
    return problems.size() == problems_before || (more.is_stored && has_integrity(in));
  };
  if (is_usable()) plan_base(in);
  return is_usable() ? made : nullptr;
}

}  // namespace stet::workflow
