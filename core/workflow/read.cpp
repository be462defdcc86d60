#include "core/workflow/read.hpp"

#include "core/value/schema.hpp"
#include "core/workflow/reader.hpp"

namespace stet::workflow {
namespace {

void read_inputs(reader& in, const node* at) {
  for (const auto& [key, content] : in.named(at, "input")) {
    const std::optional<value> schema = in.schema(content.get());
    in.made.input_schemas.emplace(key->text, schema.value_or(value()));
    const value* fallback = schema ? schema->field("default") : nullptr;
    if (!schema || fallback == nullptr) continue;
    if (const status fits = schema::validate(*schema, *fallback, "the default"); !fits) {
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
  const section keys(in, *at, "`limits`", {"transitions", "tasks", "time"},
                     {"depth", "usd", "tokens"});
  run_limits& limits = in.made.limits;
  limits.transitions = in.count(keys["transitions"]).value_or(limits.transitions);
  limits.tasks = in.count(keys["tasks"]).value_or(limits.tasks);
  limits.time = in.length(keys["time"]);
}

}  // namespace

std::vector<const node*> parts_of_amendment(const node& document) {
  const node* inner = find_key(document, "contract");
  return reader::items(inner != nullptr ? inner : &document);
}

std::shared_ptr<const model> read(const written& workflow, const written* amendment,
                                  std::vector<problem>& problems) {
  const node& document = *workflow.document;
  auto made = std::make_shared<model>();
  reader in(*made, workflow.text_of, problems);
  if (!in.expect(document.is_map(), document, "a workflow, which starts with `stet: 1`")) return {};

  const node own = without_extensions(document);
  const section top(in, own, "a workflow",
                    {"stet", "name", "description", "inputs", "vars", "workspace", "files", "roles",
                     "contract", "initial", "states", "limits", "output"},
                    {"talk"});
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
  }
  read_workspace(in, top["workspace"]);
  made->files = in.globs(top["files"]);
  read_limits(in, top["limits"]);
  made->output = in.formula(top["output"]);
  read_roles(in, top["roles"]);
  read_states(in, top);
  if (amendment == nullptr) {
    read_contract(in, reader::items(top["contract"]), workflow);
  } else {
    read_contract(in, parts_of_amendment(*amendment->document), *amendment);
  }
  check_references(in);
  check_independence(in);
  if (problems.empty()) plan_base(in);
  return problems.empty() ? made : nullptr;
}

}  // namespace stet::workflow
