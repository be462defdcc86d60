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

v1::ClaimResult result_of(const v1::Check& checked) {
  return !checked.error().empty() ? v1::CLAIM_RESULT_UNKNOWN
         : checked.holds()        ? v1::CLAIM_RESULT_HOLDS
                                  : v1::CLAIM_RESULT_FAILS;
}

class evaluation {
 public:
  evaluation(const contract& terms, const judge_request& request, run_view& run)
      : terms_(terms), request_(request), run_(run) {}

  v1::Judgment conclude() && {
    judged_.set_subject(run_.subject().digest());
    check_subject();
    for (const auto& [name, source] : terms_.sources) {
      if (is_needed(source) && !fault_of(source) &&
          run_.latest(name)->evidence().findings().empty())
        usable_.insert(name);
    }
    for (const auto& entry : terms_.sources) {
      if (is_needed(entry.second)) check_health(entry.second);
    }
    const bool healthy = judged_.findings().empty();
    judged_.set_health(healthy ? v1::HEALTH_HEALTHY : v1::HEALTH_UNHEALTHY);
    for (const claim& each : terms_.claims) {
      if (healthy && is_listed(each)) judge_claim(each);
    }
    judged_.set_verdict(!healthy || any(v1::CLAIM_RESULT_UNKNOWN) ? v1::VERDICT_WITHHELD
                        : any(v1::CLAIM_RESULT_FAILS)             ? v1::VERDICT_FAILED
                                                                  : v1::VERDICT_PASSED);
    judged_.set_feedback(feedback());
    return std::move(judged_);
  }

 private:
  std::string feedback() const {
    std::vector<std::string> parts;
    if (judged_.verdict() != v1::VERDICT_PASSED) {
      parts.push_back(clip(join(feedback_, "\n"), most_feedback_bytes));
      if (const std::vector<std::string> paths = run_.ignored(); !paths.empty())
        parts.push_back(cat(
            "These paths are no part of the work, since git ignores them or `setup` makes them: ",
            first_few(paths, 10),
            ". If it needs one, move it, or mend .gitignore or what it is made from."));
    }
    for (const std::string& name : usable_) {
      const std::string& remark = run_.latest(name)->evidence().proof().remark();
      if (!remark.empty() && std::ranges::count(parts, remark) == 0) parts.push_back(remark);
    }
    return join(parts, "\n");
  }

  bool any(v1::ClaimResult result) const {
    return std::ranges::any_of(judged_.claims(),
                               [&](const auto& claim) { return counts_against(claim, result); });
  }

  bool is_listed(const claim& each) const {
    return request_.only.empty() || std::ranges::count(request_.only, each.name) > 0;
  }
  bool is_optional(const claim& each) const { return each.optional && request_.only.empty(); }
  bool is_judged_now(const claim& each) const {
    return is_listed(each) && (each.at.empty() || each.at == request_.state);
  }

  /// Evidence that no claim reads is there for its health alone.
  bool is_needed(const source& spec) const {
    bool is_read = false;
    for (const claim& each : terms_.claims) {
      if (!each.reads.contains(spec.name)) continue;
      if (is_judged_now(each)) return true;
      is_read = true;
    }
    return !is_read && request_.only.empty();
  }

  void tell(const std::string& text) {
    if (!text.empty() && std::ranges::count(feedback_, text) == 0) feedback_.push_back(text);
  }

  void add(const v1::Finding& found, bool is_warning = false) {
    *(is_warning ? judged_.add_warnings() : judged_.add_findings()) = found;
    if (!is_warning) tell(cat("No verdict (", found.code(), "): ", sentence_for(found), "."));
  }

  void check_subject() {
    const v1::Subject& subject = run_.subject();
    if (!subject.trespass().empty()) {
      add(finding(
          "trespass", v1::OWNER_AUTHOR, "",
          cat("the work changes ", join(subject.trespass()), ", which the contract protects")));
    }
    if (!subject.strayed().empty()) {
      add(finding("trespass", v1::OWNER_AUTHOR, "",
                  cat("the work changes ", join(subject.strayed()),
                      subject.strayed_size() == 1 ? ", which lies" : ", which lie",
                      " outside its role's `paths`")));
    }
    if (!judged_.findings().empty())
      tell(cat(subject.strayed().empty() ? "The protected" : "Those",
               " paths have been put back as they were. Leave them alone."));
  }

  /// Why the latest evidence of a source says nothing of this subject under this contract.
  std::optional<v1::Finding> fault_of(const source& spec) const {
    const v1::EvidenceRow* row = run_.latest(spec.name);
    if (row == nullptr)
      return finding("missing", v1::OWNER_CONTRACT, spec.name,
                     cat("its task `", join(spec.tasks, "` or `"), "` has not run"));
    if (!row->outdated() && row->evidence().subject() == run_.subject().digest())
      return std::nullopt;
    return finding(
        "stale", v1::OWNER_CONTRACT, spec.name,
        cat("it was made ", row->outdated() ? "under an earlier contract" : "on another subject",
            "; run `", row->evidence().task(), "` again after the ",
            row->outdated() ? "amendment" : "last edit"));
  }

  void check_health(const source& spec) {
    const v1::EvidenceRow* row = run_.latest(spec.name);
    if (row != nullptr) judged_.add_evidence(row->sequence());
    if (const std::optional<v1::Finding> fault = fault_of(spec)) {
      add(*fault, spec.optional);
      return;
    }
    const v1::Evidence& latest = row->evidence();
    for (const v1::Finding& found : latest.findings()) add(found, spec.optional);
    if (latest.findings().empty() && latest.unexplained_exit() != 0 &&
        !shows_failure(latest.task())) {
      usable_.erase(spec.name);
      add(finding("contradicted", v1::OWNER_AUTHOR, spec.name,
                  cat("no claim finds a failure in the report, but its command exited with code ",
                      latest.unexplained_exit())),
          spec.optional);
    }
    if (!usable_.contains(spec.name) && !spec.optional) tell(latest.detail());
  }

  /// Whether a mandatory claim finds fault with any of a task's reports.
  bool shows_failure(const std::string& task) {
    const auto is_its = [&](const std::string& name) {
      return usable_.contains(name) && run_.latest(name)->evidence().task() == task;
    };
    return std::ranges::any_of(terms_.claims, [&](const claim& each) {
      return is_judged_now(each) && !is_optional(each) && std::ranges::any_of(each.reads, is_its) &&
             result_of(run_.check(each, usable_)) == v1::CLAIM_RESULT_FAILS;
    });
  }

  bool lacks_only_a_baseline(const claim& target) const {
    const auto is_usable = [&](const std::string& name) { return usable_.contains(name); };
    return std::ranges::all_of(target.reads, is_usable) &&
           std::ranges::any_of(target.compares, [&](const std::string& name) {
             const std::optional<comparison_terms>& terms = terms_.sources.at(name).compare;
             return terms && terms->skip_if_missing &&
                    run_.latest(name)->evidence().comparison().baseline() ==
                        v1::Comparison::BASELINE_UNSPECIFIED;
           });
  }

  /// Gives what an agent should be told beside the result.
  std::string evaluate(const claim& target, v1::JudgedClaim& made) {
    *made.mutable_check() = run_.check(target, usable_);
    made.set_result(result_of(made.check()));
    if (made.result() == v1::CLAIM_RESULT_FAILS)
      return failure_of(target, judged_.subject(), made.check(), run_).detail();
    if (const std::optional<v1::Failure> earlier = run_.earlier_failure(target.name)) {
      made.set_stands(true);
      made.set_result(v1::CLAIM_RESULT_FAILS);
      *made.mutable_check() = earlier->check();
      return earlier->detail();
    }
    if (made.result() == v1::CLAIM_RESULT_UNKNOWN && lacks_only_a_baseline(target)) {
      made.set_result(v1::CLAIM_RESULT_SKIPPED);
      made.set_note("there is no baseline to compare with");
    }
    std::vector<std::string> reasons;
    for (const v1::Finding& each : judged_.warnings()) {
      if (target.reads.contains(each.evidence()))
        reasons.push_back(cat("(", each.code(), ") ", sentence_for(each), "."));
    }
    return join(reasons, "\n");
  }

  /// The result of a claim with `at`, from the latest visit to that state, if it was judged then.
  bool recall(const claim& target, v1::JudgedClaim& made) const {
    const v1::ClaimRow& row = run_.record_of(target.name);
    if (!row.has_judged() || row.visit() != run_.visits(target.at)) {
      made.set_result(v1::CLAIM_RESULT_UNKNOWN);
      made.mutable_check()->set_expression(clip(target.that.source, 500));
      made.mutable_check()->set_error(cat("it has not been judged at `", target.at, "`"));
      return false;
    }
    made = row.judged();
    if (made.result() != v1::CLAIM_RESULT_WAIVED) return true;
    // That waiver was for the subject of the time.
    made.set_result(result_of(made.check()));
    made.clear_note();
    return true;
  }

  void judge_claim(const claim& target) {
    v1::JudgedClaim made;
    std::string detail;
    if (is_judged_now(target)) {
      detail = evaluate(target, made);
    } else if (!recall(target, made) && !request_.state.empty()) {
      return;
    }
    made.set_name(target.name);
    made.set_optional(is_optional(target));
    made.set_at(target.at);
    made.set_description(clip(target.description, 500));
    if (const v1::Waiver& waiver = run_.record_of(target.name).waiver();
        waiver.subject() == judged_.subject()) {
      made.set_result(v1::CLAIM_RESULT_WAIVED);
      made.set_note(cat("by ", waiver.by().role(), ": ", waiver.reason()));
    }
    const bool fails = counts_against(made, v1::CLAIM_RESULT_FAILS);
    if (fails || counts_against(made, v1::CLAIM_RESULT_UNKNOWN)) {
      tell(cat(fails ? "Failed: " : "No verdict: ", sentence_for(made), ". It requires: ",
               target.description.empty() ? made.check().expression() : target.description));
      tell(detail);
    }
    *judged_.add_claims() = std::move(made);
  }

  const contract& terms_;
  const judge_request& request_;
  run_view& run_;
  std::set<std::string> usable_;
  v1::Judgment judged_;
  std::vector<std::string> feedback_;
};

}  // namespace

v1::Failure failure_of(const claim& target, const std::string& subject, v1::Check checked,
                       const run_view& run) {
  v1::Failure made;
  made.set_claim(target.name);
  made.set_subject(subject);
  *made.mutable_check() = std::move(checked);
  std::vector<std::string> details;
  for (const std::string& name : target.reads) {
    const v1::EvidenceRow* row = run.latest(name);
    if (row == nullptr || row->evidence().subject() != subject) continue;
    const v1::Evidence& read = row->evidence();
    const std::string& detail =
        target.compares.contains(name) ? read.comparison().summary() : read.detail();
    if (!detail.empty()) details.push_back(detail);
    made.mutable_cases()->MergeFrom(read.failing_cases());
  }
  made.set_detail(clip(join(details, "\n"), most_feedback_bytes / 2));
  return made;
}

v1::Judgment judge(const contract& terms, const judge_request& request, run_view& run) {
  return evaluation(terms, request, run).conclude();
}

std::string reason_for(const v1::Judgment& judged) {
  if (!judged.findings().empty()) return sentence_for(judged.findings(0));
  for (const auto result : {v1::CLAIM_RESULT_UNKNOWN, v1::CLAIM_RESULT_FAILS}) {
    for (const v1::JudgedClaim& claim : judged.claims()) {
      if (counts_against(claim, result)) return sentence_for(claim);
    }
  }
  std::vector<std::string> set_aside;
  for (const v1::JudgedClaim& claim : judged.claims()) {
    if (counts_against(claim, v1::CLAIM_RESULT_WAIVED))
      set_aside.push_back(cat("`", claim.name(), "`, waived ", claim.note()));
    if (counts_against(claim, v1::CLAIM_RESULT_SKIPPED))
      set_aside.push_back(cat("`", claim.name(), "`, skipped as ", claim.note()));
  }
  return cat("healthy evidence proves every mandatory claim", set_aside.empty() ? "" : " but ",
             join(set_aside, "; and "));
}

}  // namespace stet::evidence
