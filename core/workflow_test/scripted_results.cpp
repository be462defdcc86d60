#include "core/workflow_test/scripted_results.hpp"

#include "base/digest.hpp"
#include "core/evidence/health.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"
#include "core/workflow_test/scripted_reports.hpp"

namespace stet::workflow_test {
namespace {

/// Unless it is scripted, work that changes anything is proved by a new case.
value change_from(const run::state& run, const value& facts, const scripted_result& scripted) {
  const bool is_changed = run.place->subject().digest() != run.origin->base();
  const bool fails = facts["failed"].number() > 0 || scripted.exit_code != 0;
  const auto one_if = [](bool holds, const char* name) {
    return holds ? value::list{name} : value::list();
  };
  value::map change = scripted.change;
  change.merge(value::map{{"files", one_if(is_changed, "a file")},
                          {"added", one_if(is_changed && !fails, "a case")},
                          {"proving", one_if(is_changed && !fails, "a case")},
                          {"broken", one_if(fails, "a case")}});
  return change;
}

v1::Evidence evidence_from(const run::state& run, const evidence::source& source,
                           const evidence::examination& seen, const scripted_result& scripted,
                           packer& packing) {
  v1::Evidence made;
  made.set_name(source.name);
  *made.mutable_facts() = packing.pack(seen.facts);
  made.set_unexplained_exit(seen.unexplained_exit);
  if (source.keep_cases) *made.mutable_cases() = packing.pack(value::list());
  if (source.change)
    *made.mutable_proof()->mutable_change() = packing.pack(change_from(run, seen.facts, scripted));
  if (const std::string& fault = scripted.unhealthy; !fault.empty()) {
    *made.add_findings() = evidence::finding(
        fault, evidence::usual_owner(fault, scripted.exit_code), source.name, "the script says so");
  } else if (!seen.findings.empty()) {
    made.mutable_findings()->Add(seen.findings.begin(), seen.findings.end());
  } else if (source.compare) {
    const auto given = scripted.comparisons.find(source.name);
    made.mutable_comparison()->set_baseline(v1::Comparison::BASELINE_BASE);
    *made.mutable_comparison()->mutable_facts() = packing.pack(
        given != scripted.comparisons.end() ? given->second : value::map{{"result", "unchanged"}});
  }
  return made;
}

std::string subject_after(const aggregates::offline_stream& run, const scripted_result& scripted) {
  return scripted.unchanged ? run.state().place->subject().digest()
                            : digest_of(cat(run.state().head->sequence()));
}

status take_output(const workflow::task& task, const scripted_result& scripted, packer& packing,
                   run::finish& finish) {
  const value usual = task.adopt ? value::map{{"left_out", value::list()}} : value();
  const value output =
      task.output_schema ? scripted.output.value_or(usual) : to_text(scripted.output.value_or(""));
  const status fits = schema::validate(task.output_schema.value_or(true), output, "output");
  if (!scripted.output && (!fits || task.plans))
    return invalid("`", task.name, "` must give JSON of its own; script its `output`");
  if (!fits) finish.fault = "its output does not fit the schema: " + fits.failure().message;
  finish.output = packing.pack(output);
  finish.ideas = ideas::offered_in(output);
  return {};
}

}  // namespace

result<run::finish> attempt_result(aggregates::offline_stream& run, const v1::TaskRow& row,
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
  const std::vector<evidence::examination> seen =
      examine_script(task.evidence, scripted.facts, scripted.exit_code);
  for (std::size_t at = 0; at < seen.size(); ++at)
    made.evidence.push_back(
        evidence_from(run.state(), *task.evidence[at], seen[at], scripted, packing));
  if (scripted.spent.usd || scripted.spent.tokens) {
    made.usage.emplace().set_usd(scripted.spent.usd.value_or(0));
    made.usage->set_output_tokens(scripted.spent.tokens.value_or(0));
  }
  run.store(packing.take_artifacts());
  return made;
}

std::vector<v1::Letter> child_letters(aggregates::offline_stream& run, const v1::TaskRow& row,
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

}  // namespace stet::workflow_test
