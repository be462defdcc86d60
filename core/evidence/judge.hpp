#pragma once

#include "core/evidence/contract.hpp"
#include "stet/v1/state.pb.h"

/// Health first, then the verdict.
namespace stet::evidence {

/// What a judge may know of a run.
class dossier {
 public:
  virtual ~dossier() = default;

  virtual const v1::Subject& subject() const = 0;

  /// The latest evidence of that name, on whatever subject, or null.
  virtual const v1::EvidenceRow* latest(const std::string& name) const = 0;

  /// How the claim failed on this subject before, if it did.
  virtual std::optional<v1::Failure> earlier_failure(const std::string& claim) = 0;

  virtual v1::Check check(const expression::formula& condition) = 0;
};

/// The failure to record for a claim that `checked` found false.
v1::Failure failure_of(const claim& about, const std::string& subject, v1::Check checked,
                       const dossier& run);

v1::Judgment judge(const contract& terms, dossier& run);

/// One line on why the verdict is what it is.
std::string reason_for(const v1::Judgment& judged);

}  // namespace stet::evidence
