#include "core/workflow/read/workflow.hpp"

#include "core/value/schema.hpp"
#include "core/workflow/limit_change.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

void read_inputs(document_reader& reader, const node* yaml) {
  for (const auto& [key, content] : reader.named(yaml, "input")) {
    const value& rules = content->data;
    reader.flow.input_schemas.emplace(key->text, rules);
    if (!reader.check_schema(*content)) continue;
    for (const char* name : {"default", "enum", "const"}) {
      const node* given = find_key(*content, name);
      if (given != nullptr && !schema::declares_numbers(rules))
        find_misspelt_numbers(*given, reader.flow.misspelt);
    }
    const value* fallback = rules.field("default");
    if (fallback == nullptr) continue;
    if (const status fits = schema::validate(rules, *fallback, "the default"); !fits) {
      reader.complain(content->at, fits.failure().message);
    }
  }
}

void read_workspace(document_reader& reader, const node* yaml) {
  if (yaml == nullptr) return;
  if (!yaml->is_map()) {
    reader.flow.workspace = reader.text(yaml);
    return;
  }
  const section keys(reader, *yaml, "the workspace", {"path", "setup", "borrow", "confine"});
  reader.flow.confines = reader.flag(keys["confine"]);
  reader.flow.borrow = reader.globs(keys["borrow"]);
  if (keys["path"] != nullptr) reader.flow.workspace = reader.text(keys["path"]);
  reader.flow.setup = reader.text(keys["setup"]);
  if (reader.flow.setup.find("${{") != std::string::npos) {
    reader.complain(keys["setup"]->at, "`setup` is a shell command, and takes no `${{ }}`");
  }
}

void read_limits(document_reader& reader, const node* yaml) {
  if (yaml == nullptr) return;
  const section keys(reader, *yaml, "`limits`",
                     {"transitions", "tasks", "depth", "time", "usd", "tokens"});
  run_limits& limits = reader.flow.limits;
  limits.transitions = reader.count(keys["transitions"]).value_or(limits.transitions);
  limits.tasks = reader.count(keys["tasks"]).value_or(limits.tasks);
  limits.depth = std::min(reader.count(keys["depth"], 0).value_or(limits.depth), deepest_child);
  limits.time = reader.length(keys["time"]);
  limits.spend = read_budget(reader, keys);
  limits.are_chosen = keys["transitions"] != nullptr || keys["tasks"] != nullptr || limits.time ||
                      limits.spend.usd || limits.spend.tokens;
}

}  // namespace

std::vector<const node*> parts_of_amendment(const node& document) {
  const node* inner = find_key(document, "contract");
  return items_of(inner != nullptr ? inner : &document);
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

std::shared_ptr<model> read(const parsed_file& workflow, const additions& more,
                            std::vector<problem>& problems) {
  const node& document = *workflow.document;
  auto made = std::make_shared<model>();
  const std::size_t problems_before = problems.size();
  document_reader reader(*made, workflow, problems);
  if (!reader.expect(document.is_map(), document, "a workflow, which starts with `stet: 1`"))
    return {};

  const node own = without_extensions(document);
  const section top(reader, own, "a workflow",
                    {"stet", "name", "description", "inputs", "vars", "workspace", "files", "roles",
                     "contract", "initial", "states", "limits", "output", "talk"});
  if (const node* version = top.need("stet", "1")) {
    reader.expect(version->data == value(1), *version, "1, the only format that this Stet reads");
  }
  made->name = reader.text(top.need("name", "fix-bug"));
  if (code_points(made->name) > 200 || plain_line(made->name) != made->name) {
    reader.complain(top["name"]->at, "the name must be one line of at most 200 characters");
  }
  reader.text(top["description"]);
  read_inputs(reader, top["inputs"]);
  for (const auto& [key, content] : reader.named(top["vars"], "variable")) {
    made->vars.emplace(key->text, content->data);
    find_misspelt_numbers(*content, made->misspelt);
  }
  read_workspace(reader, top["workspace"]);
  made->files = reader.globs(top["files"]);
  read_limits(reader, top["limits"]);
  made->output = reader.formula(top["output"]);
  read_roles(reader, top["roles"]);
  read_talk(reader, top["talk"]);
  read_states(reader, top);
  if (more.amendment == nullptr) {
    read_contract(reader, items_of(top["contract"]), workflow);
  } else {
    read_contract(reader, parts_of_amendment(*more.amendment->document), *more.amendment);
  }
  for (const auto& [planner, plan] : more.plans) read_plan(reader, *plan, made->tasks.at(planner));
  for (const std::string& each : more.limits) {
    const result<limit_change> change = read_limit_change(each, *made);
    change ? (*change)(*made) : reader.complain(document.at, change.failure().message);
  }
  if (more.must_be_priced || made->limits_money()) check_prices(reader, top["roles"]);
  check_references(reader);
  check_independence(reader);
  const auto is_usable = [&] {
    return problems.size() == problems_before || (more.is_stored && has_integrity(reader));
  };
  if (is_usable()) plan_base(reader);
  return is_usable() ? made : nullptr;
}

}  // namespace stet::workflow
