#include "core/workflow/reader.hpp"

namespace stet::workflow {
namespace {

void read_witness(reader& in, const node& at, const evidence::source& of) {
  if (!in.refers(at, "task", names_in(in.made.tasks))) return;
  task& witness = in.made.tasks.at(at.text);
  if (witness.role != nullptr && witness.role->edits) {
    in.complain(at.at, "the task `", at.text, "` belongs to `", witness.role->name,
                "`, which may edit and so cannot be a source of evidence; give it another role");
  }
  if (std::ranges::count(witness.evidence, &of) == 0) witness.evidence.push_back(&of);
}

void read_source(reader& in, const node& at, evidence::source& made) {
  const section keys(in, at, "evidence", {"from", "format", "file", "schema"},
                     {"optional", "healthy", "keep_cases", "compare", "milestones", "cycles",
                      "warmup", "metrics"});
  const node* from = keys.need("from", "test");
  for (const node* task : reader::items(from)) {
    read_witness(in, *task, made);
    made.tasks.push_back(task->text);
  }
  if (from != nullptr && made.tasks.empty()) in.complain(from->at, "`from` must name a task");

  const auto format = in.choice(keys.need("format", "junit"), "format", {"exit", "junit", "json"},
                                {"tap", "go-test", "events", "google-benchmark", "hyperfine",
                                 "sarif", "lcov", "cobertura", "file"});
  made.file = in.inner_path(keys["file"]);
  made.schema = in.schema(keys["schema"]);
  if (!format) return;
  made.format = keys["format"]->text;
  if (made.format == "exit" && keys["file"] != nullptr) {
    in.complain(keys.place_of("file"), "the format `exit` reads no file; remove `file`");
  }
  if (made.format != "json" && keys["schema"] != nullptr) {
    in.complain(keys.place_of("schema"), "`schema` is for the format `json`; remove it");
  }
}

evidence::claim read_claim(reader& in, const field& at) {
  evidence::claim made{.name = at.key->text};
  const node* condition = at.content.get();
  if (condition->is_map()) {
    const section keys(in, *condition, "a claim", {"that", "description", "optional"}, {"at"});
    condition = keys.need("that", "evidence.unit.failed == 0");
    made.description = in.text(keys["description"]);
    made.optional = in.flag(keys["optional"]);
  }
  made.that = in.condition(condition).value_or(expression::formula{});
  for (const expression::node* name : expression::references(made.that.root)) {
    if (name->names.front() != "evidence") continue;
    for (const auto& source : in.made.contract.sources) {
      if (name->names.size() == 1 || name->names[1] == source.first)
        made.reads.insert(source.first);
    }
  }
  return made;
}

}  // namespace

void read_contract(reader& in, const node* at) {
  if (at == nullptr) return;
  if (!at->is_map()) {
    in.complain(at->at,
                "a contract in its own file or in a list is not supported by this version "
                "of Stet; write it in place");
    return;
  }
  const section keys(in, *at, "a contract", {"request", "protect", "evidence", "claims"},
                     {"approver", "cohort"});
  evidence::contract& made = in.made.contract;
  made.protect = in.globs(keys["protect"]);
  for (const auto& [key, content] : in.named(keys["evidence"], "piece of evidence")) {
    evidence::source& source = made.sources[key->text];
    source.name = key->text;
    read_source(in, *content, source);
  }
  in.within = reach::contract_text;
  made.request = in.template_text(keys["request"]);
  in.within = reach::claim;
  for (const field& each : in.named(keys["claims"], "claim")) {
    made.claims.push_back(read_claim(in, each));
  }
  in.within = reach::run;
  if (!made.claims.empty() && made.sources.empty()) {
    in.complain(keys.place_of("claims"), "claims are judged on evidence; add `evidence`");
  }
}

}  // namespace stet::workflow
