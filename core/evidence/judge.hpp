#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/evidence/contract.hpp"
#include "stet/v1/state.pb.h"

/// Judges a contract: the health of its evidence first, and then its claims.
namespace stet::evidence {

/// What a judge may know of a run.
class run_view {
 public:
  virtual ~run_view() = default;

  virtual const v1::Subject& subject() const = 0;
  /// The paths that editing tasks wrote, and that git ignores or `setup` made.
  virtual std::vector<std::string> ignored() const = 0;
  /// The latest evidence of that name, on whatever subject, or null.
  virtual const v1::EvidenceRow* latest(const std::string& name) const = 0;
  virtual const v1::ClaimRow& record_of(const std::string& claim) const = 0;
  virtual std::uint32_t visits(const std::string& state) const = 0;
  /// How the claim failed on this subject before, if it did.
  virtual std::optional<v1::Failure> earlier_failure(const std::string& claim) = 0;
  /// Evaluates a claim on the evidence of these names, and no other.
  virtual v1::Check check(const claim& target, const std::set<std::string>& usable) = 0;
};

/// Which claims to judge, and where.
struct judge_request {
  /// The state that judges. With none it is the guard on approval and acceptance, for which a claim
  /// with `at` must have been judged already.
  std::string state;
  /// Just these claims, all of which then count; with none, the whole contract.
  std::vector<std::string> only;
};

/// The failure to record for a claim that `checked` found false.
v1::Failure failure_of(const claim& target, const std::string& subject, v1::Check checked,
                       const run_view& run);

v1::Judgment judge(const contract& terms, const judge_request& request, run_view& run);

/// One line on why the verdict is what it is.
std::string reason_for(const v1::Judgment& judged);

}  // namespace stet::evidence
