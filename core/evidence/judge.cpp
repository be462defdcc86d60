#include "core/evidence/judge.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/evidence/health.hpp"

namespace stet::evidence {
namespace {

constexpr std::size_t most_feedback_bytes = 16'000;

std::string sentence_for(const v1::Finding& found) {
  const std::string& name = found.evidence();
  return cat(name.empty() ? "" : cat("evidence `", name, "`: "), found.message());
}

std::string sentence_for(const v1::JudgedClaim& claim) {
  const std::string because = expression::explain(claim.check());
  if (claim.result() == v1::CLAIM_RESULT_UNKNOWN) {
    return cat("the claim `", claim.name(), "` cannot be evaluated: ", because);
  }
  return cat("the claim `", claim.name(), "` ",
             claim.stands() ? "failed earlier on this very subject, and that stands" : "is false",
             because.empty() ? "" : ": ", because);
}

bool counts_against(const v1::JudgedClaim& claim, v1::ClaimResult result) {
  return !claim.optional() && claim.result() == result;
}

class trial {
 public:
  trial(const contract& terms, dossier& run) : terms_(terms), run_(run) {}

  v1::Judgment conclude() && {
    judged_.set_subject(run_.subject().digest());
    check_subject();
    for (const auto& entry : terms_.sources) check_health(entry.second);
    const bool healthy = judged_.findings().empty();
    judged_.set_health(healthy ? v1::HEALTH_HEALTHY : v1::HEALTH_UNHEALTHY);
    if (healthy) {
      for (const claim& each : terms_.claims) judge_claim(each);
    }
    judged_.set_verdict(!healthy || any(v1::CLAIM_RESULT_UNKNOWN) ? v1::VERDICT_WITHHELD
                        : any(v1::CLAIM_RESULT_FAILS)             ? v1::VERDICT_FAILED
                                                                  : v1::VERDICT_PASSED);
    judged_.set_feedback(clip(join(feedback_, "\n"), most_feedback_bytes));
    return std::move(judged_);
  }

 private:
  bool any(v1::ClaimResult result) const {
    return std::ranges::any_of(judged_.claims(),
                               [&](const auto& claim) { return counts_against(claim, result); });
  }

  void tell(const std::string& text) {
    if (!text.empty() && std::ranges::count(feedback_, text) == 0) feedback_.push_back(text);
  }

  void add(const v1::Finding& found) {
    *judged_.add_findings() = found;
    tell(cat("No verdict (", found.code(), "): ", sentence_for(found), "."));
  }

  void check_subject() {
    const auto& paths = run_.subject().trespass();
    if (paths.empty()) return;
    add(finding("trespass", v1::OWNER_AUTHOR, "",
                cat("the work changes ", join(paths), ", which the contract protects")));
    tell("The protected paths have been put back as they were. Leave them alone.");
  }

  void check_health(const source& of) {
    const v1::EvidenceRow* row = run_.latest(of.name);
    if (row == nullptr) {
      add(finding("missing", v1::OWNER_CONTRACT, of.name,
                  cat("its task `", join(of.tasks, "` or `"), "` has not run")));
      return;
    }
    judged_.add_evidence(row->sequence());
    const v1::Evidence& latest = row->evidence();
    if (latest.subject() != run_.subject().digest()) {
      add(finding("stale", v1::OWNER_CONTRACT, of.name,
                  cat("it was made on another subject; run `", latest.task(),
                      "` again after the last edit")));
      return;
    }
    for (const v1::Finding& found : latest.findings()) add(found);
    const bool contradicted = latest.unexplained_exit() != 0 && !shows_failure(of);
    if (contradicted) {
      add(finding("contradicted", v1::OWNER_AUTHOR, of.name,
                  cat("no claim finds a failure in the report, but its command exited with code ",
                      latest.unexplained_exit())));
    }
    if (contradicted || !latest.findings().empty()) tell(latest.detail());
  }

  bool shows_failure(const source& of) {
    return std::ranges::any_of(terms_.claims, [&](const claim& each) {
      return !each.optional && each.reads.contains(of.name) && !run_.check(each.that).holds();
    });
  }

  void judge_claim(const claim& about) {
    v1::JudgedClaim& made = *judged_.add_claims();
    made.set_name(about.name);
    made.set_optional(about.optional);
    *made.mutable_check() = run_.check(about.that);
    const bool evaluated = made.check().error().empty();
    const bool is_false = evaluated && !made.check().holds();
    const std::optional<v1::Failure> failure =
        is_false ? failure_of(about, judged_.subject(), made.check(), run_)
                 : run_.earlier_failure(about.name);
    if (failure && !is_false) {
      made.set_stands(true);
      *made.mutable_check() = failure->check();
    }
    made.set_result(failure     ? v1::CLAIM_RESULT_FAILS
                    : evaluated ? v1::CLAIM_RESULT_HOLDS
                                : v1::CLAIM_RESULT_UNKNOWN);
    if (about.optional || made.result() == v1::CLAIM_RESULT_HOLDS) return;
    tell(cat(failure ? "Failed: " : "No verdict: ", sentence_for(made), ". It requires: ",
             about.description.empty() ? made.check().expression() : about.description));
    if (failure) tell(failure->detail());
  }

  const contract& terms_;
  dossier& run_;
  v1::Judgment judged_;
  std::vector<std::string> feedback_;
};

}  // namespace

v1::Failure failure_of(const claim& about, const std::string& subject, v1::Check checked,
                       const dossier& run) {
  v1::Failure made;
  made.set_claim(about.name);
  made.set_subject(subject);
  *made.mutable_check() = std::move(checked);
  std::vector<std::string> details;
  for (const std::string& name : about.reads) {
    const v1::EvidenceRow* row = run.latest(name);
    if (row == nullptr || row->evidence().subject() != subject) continue;
    if (!row->evidence().detail().empty()) details.push_back(row->evidence().detail());
  }
  made.set_detail(clip(join(details, "\n"), most_feedback_bytes / 2));
  return made;
}

v1::Judgment judge(const contract& terms, dossier& run) { return trial(terms, run).conclude(); }

std::string reason_for(const v1::Judgment& judged) {
  if (!judged.findings().empty()) return sentence_for(judged.findings(0));
  for (const auto result : {v1::CLAIM_RESULT_UNKNOWN, v1::CLAIM_RESULT_FAILS}) {
    for (const v1::JudgedClaim& claim : judged.claims()) {
      if (counts_against(claim, result)) return sentence_for(claim);
    }
  }
  return "healthy evidence proves every mandatory claim";
}

}  // namespace stet::evidence
