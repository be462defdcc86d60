#include "actors/comparing.hpp"

#include <algorithm>

#include "core/evidence/comparison.hpp"
#include "core/evidence/kept_cases.hpp"
#include "core/run/baselines.hpp"

namespace stet::actors {
namespace {

constexpr std::size_t most_candidates = 10'000;
constexpr std::size_t most_pins = 100;
constexpr int most_listed = 50;

void leave_out(v1::Comparison& into, const std::string& run, const std::string& reason) {
  v1::Comparison::LeftOut& entry = *into.add_left_out();
  entry.set_run(run);
  entry.set_reason(clip(reason, 300));
}

}  // namespace

status comparing::keep_cases(const evidence::reading& read, evidence::examination& seen,
                             v1::Evidence& made) {
  if (!of_.keep_cases) return {};
  if (is_on_base()) {
    *made.mutable_cases() = packing_.pack(evidence::cases_of(read, seen));
    return {};
  }
  if (seen.facts.is_null()) return {};
  if (const value cases =
          STET_TRY(node_.open(given_.team, given_.run.references[of_.name].evidence().cases()));
      !cases.is_null()) {
    evidence::check_kept(cases, read.tests, seen);
  } else {
    seen.add("missing", v1::OWNER_CONTRACT,
             "its task gave no cases on the base, so `keep_cases` cannot tell whether any is lost");
  }
  return {};
}

std::optional<v1::Payload> comparing::choose_base(v1::Evidence& made) const {
  const v1::EvidenceRow& reference = given_.run.references[of_.name];
  v1::Comparison& account = *made.mutable_comparison();
  if (const std::string reason = run::why_unfit(reference.evidence(), made); !reason.empty()) {
    leave_out(account, "", reason);
    return std::nullopt;
  }
  account.set_baseline(v1::Comparison::BASELINE_BASE);
  account.set_sequence(reference.sequence());
  return reference.evidence().samples();
}

result<std::optional<v1::Payload>> comparing::choose_run(v1::Evidence& made) const {
  const std::string& contract = given_.run.contract();
  std::vector<projections::past_run> candidates =
      STET_TRY(node_.views.pins(given_.team, contract, most_pins)).entries;
  const std::size_t pinned = candidates.size();
  std::ranges::move(
      STET_TRY(node_.views.history(given_.team, contract, "", most_candidates)).entries,
      std::back_inserter(candidates));

  v1::Comparison& account = *made.mutable_comparison();
  std::optional<v1::Payload> chosen;
  std::map<std::string, std::size_t> unlisted;
  for (std::size_t at = 0; at < candidates.size() && !chosen; ++at) {
    const auto& [id, outcome] = candidates[at];
    if (std::ranges::count(std::span(candidates).first(std::min(at, pinned)), id,
                           &projections::past_run::id) > 0)
      continue;
    std::string reason = at < pinned ? "" : run::why_untrusted(outcome);
    if (reason.empty()) {
      const run::state state = STET_TRY(node_.views.load({given_.team, id})).state;
      reason = run::why_left_out(state, made);
      if (reason.empty()) {
        account.set_baseline(at < pinned ? v1::Comparison::BASELINE_PINNED
                                         : v1::Comparison::BASELINE_TRUSTED);
        account.set_run(id);
        account.set_sequence(state.evidence[of_.name].sequence());
        chosen = state.evidence[of_.name].evidence().samples();
        continue;
      }
    }
    account.left_out_size() < most_listed ? leave_out(account, id, reason)
                                          : void(++unlisted[reason.substr(0, reason.find(':'))]);
  }
  for (const auto& [reason, count] : unlisted)
    leave_out(account, "", cat(counted(count, "older run"), ", of each of which: ", reason));
  return chosen;
}

status comparing::compare(const evidence::reading& read, const evidence::samples& metrics,
                          v1::Evidence& made) {
  if (!of_.compare || !made.findings().empty()) return {};
  *made.mutable_samples() = packing_.pack(evidence::to_value(metrics));
  const auto& workers = given_.attempt().labels();
  for (const std::string& name : given_.flow->contract.cohort) {
    // The report is the work's own word, so the worker's comes first.
    const auto own = std::ranges::find(workers, name, &v1::Label::name);
    v1::Label& label = *made.add_cohort();
    label.set_name(name);
    label.set_value(own != workers.end()         ? own->value()
                    : read.labels.contains(name) ? read.labels.at(name)
                                                 : "");
  }
  if (is_on_base()) return {};

  const std::optional<v1::Payload> baseline =
      of_.compare->against_base ? choose_base(made) : STET_TRY(choose_run(made));
  v1::Comparison& account = *made.mutable_comparison();
  evidence::comparison found;
  if (baseline) {
    found = evidence::compare(
        *of_.compare, evidence::samples_in(STET_TRY(node_.open(given_.team, *baseline))), metrics);
  } else {
    const auto& first = account.left_out().empty() ? v1::Comparison::LeftOut::default_instance()
                                                   : account.left_out(0);
    found.summary =
        cat("there is no baseline: ",
            account.left_out().empty()
                ? "no earlier run has this contract"
                : cat(first.run().empty() ? "the base" : cat("the run `", first.run(), "`"),
                      " was left out, as ", first.reason()),
            of_.compare->against_base ? "" : "; make a run the baseline with `stet pin`");
    found.facts = value::map{{"reason", found.summary}};
  }
  *account.mutable_facts() = packing_.pack(found.facts);
  account.set_inconclusive(baseline && found.facts["result"].is_null());
  account.set_summary(clip(found.summary, 2000));
  return {};
}

}  // namespace stet::actors
