#include "core/rehearsal/results.hpp"

#include "base/digest.hpp"
#include "core/evidence/format.hpp"
#include "core/evidence/health.hpp"
#include "core/ideas/ideas.hpp"
#include "core/run/assignment.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"

namespace stet::rehearsal {
namespace {

/// Those of a report that shows a failure only if its command has failed.
value::map usual_facts(evidence::family kind, int exit_code) {
  const int failed = exit_code != 0 ? 1 : 0;
  const value none = value::list();
  switch (kind) {
    case evidence::family::exit: return {{"code", exit_code}};
    case evidence::family::data: return {{"data", value::map()}};
    case evidence::family::tests:
      return {{"passed", 1 - failed},
              {"failed", failed},
              {"skipped", 0},
              {"flaky", 0},
              {"failures", none}};
    case evidence::family::journey:
      return {{"cycles", 1}, {"counts", value::map()}, {"metrics", value::map()}};
    case evidence::family::benchmarks: return {{"metrics", value::map()}};
    case evidence::family::analysis:
      return {{"errors", failed}, {"warnings", 0}, {"results", none}};
    case evidence::family::coverage:
      return {{"line_rate", 1.0}, {"branch_rate", 1.0}, {"lines", 1}};
    case evidence::family::file: return {{"size", 1}, {"digest", digest_of("?")}};
  }
  return {};
}

/// What is scripted, or else what the exit code and the facts would be found to be.
std::string fault_of(evidence::family kind, const value& facts, const scripted_result& scripted) {
  const int code = scripted.exit_code;
  if (!scripted.unhealthy.empty()) return scripted.unhealthy;
  if (code == 126 || code == 127 ||
      (kind == evidence::family::exit && (code == 137 || code == 143)))
    return "interrupted";
  if (kind != evidence::family::tests) return "";
  if (facts["passed"].number() + facts["failed"].number() == 0) return "nothing_ran";
  return code != 0 && facts["failed"].number() == 0 ? "contradicted" : "";
}

v1::Owner owner_of(const std::string& fault, int exit_code) {
  if (fault == "interrupted" || fault == "malformed") return v1::OWNER_ENVIRONMENT;
  const bool is_contracts =
      fault == "stale" || fault == "subject_changed" || (fault == "missing" && exit_code == 0);
  return is_contracts ? v1::OWNER_CONTRACT : v1::OWNER_AUTHOR;
}

v1::Evidence evidence_from(const evidence::source& of, const scripted_result& scripted,
                           packer& packing) {
  v1::Evidence made;
  made.set_name(of.name);
  value::map facts = value(scripted.facts)[of.name].fields_or_none();
  const evidence::family kind = evidence::formats().at(of.format);
  facts.merge(usual_facts(kind, scripted.exit_code));
  if (kind == evidence::family::tests)
    facts.emplace("cases", std::int64_t(facts["passed"].number() + facts["failed"].number() +
                                        facts["skipped"].number()));
  *made.mutable_facts() = packing.pack(facts);
  if (of.keep_cases) *made.mutable_cases() = packing.pack(value::list());
  if (const std::string fault = fault_of(kind, facts, scripted); !fault.empty()) {
    *made.add_findings() = evidence::finding(fault, owner_of(fault, scripted.exit_code), of.name,
                                             "the script says so");
  } else if (of.compare) {
    const auto given = scripted.comparisons.find(of.name);
    made.mutable_comparison()->set_baseline(v1::Comparison::BASELINE_BASE);
    *made.mutable_comparison()->mutable_facts() = packing.pack(
        given != scripted.comparisons.end() ? given->second : value::map{{"result", "unchanged"}});
  }
  return made;
}

std::string subject_after(const run::offline_run& run, const scripted_result& scripted) {
  return scripted.unchanged ? run.state().place->subject().digest()
                            : digest_of(cat(run.state().head->sequence()));
}

status take_output(const workflow::task& task, const scripted_result& scripted, packer& packing,
                   run::finish& into) {
  const value usual = task.adopt ? value::map{{"left_out", value::list()}} : value();
  const value output =
      task.output_schema ? scripted.output.value_or(usual) : to_text(scripted.output.value_or(""));
  const status fits = schema::validate(task.output_schema.value_or(true), output, "output");
  if (!scripted.output && (!fits || task.plans))
    return invalid("`", task.name, "` must give JSON of its own; script its `output`");
  if (!fits) into.fault = "its output does not fit the schema: " + fits.failure().message;
  into.output = packing.pack(output);
  into.ideas = ideas::offered_in(output);
  return {};
}

}  // namespace

result<run::finish> attempt_result(run::offline_run& run, const v1::TaskRow& row,
                                   const scripted_result& scripted) {
  const workflow::task& task = run.flow().task_for(row.name());
  packer packing(run.bounds());
  run::finish made{.attempt = run::attempt_of(run.state(), row)};
  made.end.set_attempt(made.attempt.attempt());
  made.end.set_ending(v1::ENDING_EXITED);
  made.end.set_exit_code(scripted.exit_code);
  if (scripted.exit_code != 0) made.detail = cat("it exited with code ", scripted.exit_code);
  if (scripted.exit_code == 0 && row.visit() != 0)
    STET_TRY(take_output(task, scripted, packing, made));
  if (task.edits) made.edit.emplace().set_digest(subject_after(run, scripted));
  for (const evidence::source* source : task.evidence)
    made.evidence.push_back(evidence_from(*source, scripted, packing));
  if (scripted.spent.usd || scripted.spent.tokens) {
    made.usage.emplace().set_usd(scripted.spent.usd.value_or(0));
    made.usage->set_output_tokens(scripted.spent.tokens.value_or(0));
  }
  run.store(packing.take_artifacts());
  return made;
}

std::vector<v1::Letter> child_letters(run::offline_run& run, const v1::TaskRow& row,
                                      const scripted_result& scripted) {
  std::vector<v1::Letter> letters(2);
  for (v1::Letter& each : letters) each.set_task(row.name());
  letters[0].mutable_spent()->set_usd(scripted.spent.usd.value_or(0));
  letters[0].mutable_spent()->set_tokens(scripted.spent.tokens.value_or(0));
  packer packing(run.bounds());
  v1::Letter::Report& report = *letters[1].mutable_report();
  report.mutable_end()->set_outcome(scripted.outcome);
  report.mutable_end()->set_reason("the script says so");
  if (scripted.output) *report.mutable_end()->mutable_output() = packing.pack(*scripted.output);
  report.mutable_work()->set_run(row.child().run());
  report.mutable_work()->set_base(run.state().place->subject().digest());
  report.mutable_work()->set_subject(subject_after(run, scripted));
  run.store(packing.take_artifacts());
  return letters;
}

}  // namespace stet::rehearsal
