#include "formats/evidence_builder.hpp"

#include "core/change/coverage.hpp"
#include "core/change/proof.hpp"
#include "core/evidence/comparison.hpp"
#include "core/evidence/format.hpp"
#include "core/evidence/kept_cases.hpp"
#include "core/evidence/load_errors.hpp"
#include "core/run/proof/baselines.hpp"
#include "core/stream/withheld.hpp"
#include "formats/reports/reports.hpp"

namespace stet::formats {
namespace {

result<std::string> content_of(const report_input& input, const v1::Blob& blob) {
  return blob.has_artifact() ? input.fetch(blob.artifact().digest()) : std::string(bytes_of(blob));
}

result<evidence::reading> read_reports(const report_input& input, std::size_t source,
                                       const limits& bounds) {
  const std::string& format = input.task.evidence[source]->format;
  evidence::reading read;
  for (const auto& [name, content, refusal] : input.reports[source]) {
    if (refusal) {
      refuse_report(name, *refusal, read);
    } else if (format == "file" && content.has_artifact()) {
      note_file(name, content.artifact(), read);
    } else if (size_of(content) > bounds.report) {
      refuse_report(name, over_limit("it", "report", bounds.report), read);
    } else {
      std::string bytes = STET_TRY(content_of(input, content));
      read_report(format, name, bytes, bounds, read, input.run.rules());
    }
  }
  return read;
}

/// Tests that failed before they could report say why only in what they printed.
status find_load_errors(const report_input& input, const std::vector<evidence::reading>& readings,
                        evidence::circumstances& known) {
  const auto shows_failure = [](const evidence::reading& each) {
    return each.shows_failure() || !each.tests.failed_packages.empty();
  };
  const auto runs_tests = [](const evidence::source* each) {
    return each->change || evidence::formats().at(each->format) == evidence::family::tests;
  };
  if (known.exit_code == 0 || std::ranges::any_of(readings, shows_failure) ||
      std::ranges::none_of(input.task.evidence, runs_tests) ||
      size_of(input.end.transcript()) > 16 * mib)
    return {};
  const std::string printed = plain(STET_TRY(content_of(input, input.end.transcript())));
  known.compile_error = evidence::compile_error_in(printed);
  known.missing_name = evidence::missing_name_in(printed);
  return {};
}

change::proof_context proof_context_of(const report_input& input, const evidence::source& source,
                                       change::store& files) {
  static const evidence::change_terms no_terms;
  const v1::EvidenceRow& latest = input.run.evidence[source.name];
  return {source,
          source.change ? *source.change : no_terms,
          files,
          input.run.origin->base(),
          input.attempt.subject(),
          input.run.references[source.name].evidence(),
          latest.outdated() ? v1::Evidence::default_instance() : latest.evidence()};
}

std::string why_no_baseline(const v1::Comparison& account) {
  if (account.left_out().empty()) return "no earlier run has this contract";
  const v1::Comparison::LeftOut& first = account.left_out(0);
  return cat(first.run().empty() ? "the base" : cat("the run `", first.run(), "`"),
             " was left out, as ", first.reason());
}

/// Makes one piece of evidence. On the base it only stores what later evidence is held against.
class evidence_builder {
 public:
  evidence_builder(const report_input& input, const evidence::source& source,
                   evidence::reading& read, packer& packing, v1::Evidence& made)
      : input_(input),
        source_(source),
        read_(read),
        packing_(packing),
        made_(made),
        files_(input.fetch, packing),
        proof_(proof_context_of(input, source, files_)) {}

  status write(const evidence::circumstances& known) {
    if (source_.change && !is_on_base()) STET_TRY(change::excuse_old_failures(proof_, read_));
    evidence::examination seen = evidence::examine(source_, read_, known);
    if (source_.keep_cases) STET_TRY(keep_cases(seen));
    if (input_.run.rules().covers_changed_lines && !read_.coverage.empty() && !seen.facts.is_null())
      STET_TRY(change::cover_changes(files_, proof_.base, proof_.subject, read_, seen));
    if (source_.change && is_on_base())
      change::take_base(proof_, read_, known, seen, input_.end.reuse().has_result(), made_);
    if (source_.change && !is_on_base()) STET_TRY(change::blame_compile_error(proof_, read_, seen));
    record(seen);
    if (source_.change && !is_on_base())
      return change::take_subject(proof_, change::outcomes_of(source_, read_, known), made_);
    if (!source_.compare || !made_.findings().empty()) return {};
    *made_.mutable_samples() = packing_.pack(evidence::to_value(seen.metrics));
    note_cohort();
    return is_on_base() ? status() : compare(*source_.compare, seen.metrics);
  }

 private:
  bool is_on_base() const { return input_.attempt.visit() == 0; }

  void record(evidence::examination& seen) {
    const std::size_t most_cases = source_.hidden.empty() ? 20 : 0;
    if (!source_.hidden.empty()) evidence::conceal(source_, seen);
    made_.set_name(seen.name);
    *made_.mutable_facts() = packing_.pack(seen.facts);
    made_.mutable_findings()->Add(seen.findings.begin(), seen.findings.end());
    made_.set_unexplained_exit(seen.unexplained_exit);
    made_.set_detail(std::move(seen.detail));
    for (const auto& each : std::views::take(read_.tests.failures, most_cases))
      made_.add_failing_cases(each.name);
    for (const std::string& name : std::views::take(read_.tests.flaky, most_cases))
      made_.add_flaky_cases(name);
  }

  status keep_cases(evidence::examination& seen) {
    if (is_on_base()) {
      *made_.mutable_cases() = packing_.pack(evidence::cases_of(read_, seen));
      return {};
    }
    if (seen.facts.is_null()) return {};
    if (const value cases =
            STET_TRY(files_.open(input_.run.references[source_.name].evidence().cases()));
        !cases.is_null()) {
      evidence::check_kept(cases, read_.tests, input_.run.rules(), seen);
    } else {
      seen.add(
          "missing", v1::OWNER_CONTRACT,
          "its task gave no cases on the base, so `keep_cases` cannot tell whether any is lost");
    }
    return {};
  }

  void note_cohort() {
    const auto& workers = input_.attempt.labels();
    for (const std::string& name : input_.terms.cohort) {
      // The report is the work's own word, so the worker's comes first.
      const auto own = std::ranges::find(workers, name, &v1::Label::name);
      v1::Label& label = *made_.add_cohort();
      label.set_name(name);
      label.set_value(own != workers.end()          ? own->value()
                      : read_.labels.contains(name) ? read_.labels.at(name)
                                                    : "");
    }
  }

  std::optional<v1::Payload> choose_base() {
    const v1::EvidenceRow& reference = input_.run.references[source_.name];
    v1::Comparison& account = *made_.mutable_comparison();
    if (const std::string reason = run::why_unfit(reference.evidence(), made_); !reason.empty()) {
      account.add_left_out()->set_reason(clip(reason, 300));
      return std::nullopt;
    }
    account.set_baseline(v1::Comparison::BASELINE_BASE);
    account.set_sequence(reference.sequence());
    return reference.evidence().samples();
  }

  status compare(const evidence::comparison_terms& terms, const evidence::samples& metrics) {
    const std::optional<v1::Payload> baseline =
        terms.against_base ? choose_base() : STET_TRY(input_.choose_run(made_));
    v1::Comparison& account = *made_.mutable_comparison();
    evidence::comparison found;
    if (baseline) {
      found =
          evidence::compare(terms, evidence::samples_in(STET_TRY(files_.open(*baseline))), metrics);
    } else {
      found.summary = cat("there is no baseline: ", why_no_baseline(account),
                          terms.against_base ? "" : "; make a run the baseline with `stet pin`");
      found.facts = value::map{{"reason", found.summary}};
    }
    *account.mutable_facts() = packing_.pack(found.facts);
    account.set_inconclusive(baseline && found.facts["result"].is_null());
    account.set_summary(clip(found.summary, 2000));
    return {};
  }

  const report_input& input_;
  const evidence::source& source_;
  evidence::reading& read_;
  packer& packing_;
  v1::Evidence& made_;
  change::store files_;
  const change::proof_context proof_;
};

status read_pairing(const report_input& input, const v1::Pairing& ran, const limits& bounds,
                    packer& packing, std::vector<v1::Evidence>& made) {
  made.clear();
  const evidence::source* of = input.task.proof();
  if (of == nullptr) return {};
  change::outcomes seen{.is_cut_off = true};
  if (input.end.ending() == v1::ENDING_EXITED) {
    const auto& sources = input.task.evidence;
    std::vector<evidence::reading> read;
    read.push_back(
        STET_TRY(read_reports(input, std::ranges::find(sources, of) - sources.begin(), bounds)));
    evidence::circumstances known = input.known;
    STET_TRY(find_load_errors(input, read, known));
    seen = change::outcomes_of(*of, read.front(), known);
  }
  change::store files(input.fetch, packing);
  made.push_back(STET_TRY(change::take_pairing(proof_context_of(input, *of, files), ran, seen)));
  return {};
}

/// Reports are held against the names of cases, which a private run's state withholds.
result<run::state> with_texts_revealed(const report_input& input) {
  run::state run = input.run;
  if (!run.origin->terms().keeps_private()) return run;
  STET_TRY(stream::reveal(*run.tasks.edit(input.attempt.task()).mutable_queued(), input.fetch));
  for (const evidence::source* source : input.task.evidence) {
    STET_TRY(stream::reveal(run.evidence.edit(source->name), input.fetch));
    STET_TRY(stream::reveal(run.references.edit(source->name), input.fetch));
  }
  return run;
}

}  // namespace

status build_evidence(const report_input& stored, const limits& bounds, packer& packing,
                      std::vector<v1::Evidence>& made) {
  const run::state run = STET_TRY(with_texts_revealed(stored));
  const report_input input{stored.task,  stored.terms,   run,          stored.attempt,   stored.end,
                           stored.known, stored.reports, stored.fetch, stored.choose_run};
  if (const v1::TaskQueued& queued = input.run.tasks[input.attempt.task()].queued();
      queued.has_pairing())
    return read_pairing(input, queued.pairing(), bounds, packing, made);
  const auto& sources = input.task.evidence;
  evidence::circumstances known = input.known;
  known.nonce = input.attempt.nonce();
  std::vector<evidence::reading> readings;
  for (std::size_t at = 0; at < sources.size(); ++at)
    readings.push_back(STET_TRY(read_reports(input, at, bounds)));
  known.failed_elsewhere = evidence::any_mandatory_fails(sources, readings);
  STET_TRY(find_load_errors(input, readings, known));
  for (std::size_t at = 0; at < sources.size(); ++at)
    STET_TRY(evidence_builder(input, *sources[at], readings[at], packing, made[at]).write(known));
  return {};
}

}  // namespace stet::formats
