#pragma once

#include "core/change/outcomes.hpp"
#include "core/change/store.hpp"

/// Proof of change: the tests run on the base, on the subject, and on such mixtures of the two as
/// the edit calls for. Each run gives evidence, which names the next until all is known.
namespace stet::change {

/// A source with `tests`, and what its run has recorded of it.
struct inquiry {
  const evidence::source& of;
  const evidence::change_terms& terms;
  store& files;
  const std::string& base;
  const std::string& subject;
  /// On the base, and the latest since, if any still counts.
  const v1::Evidence& reference;
  const v1::Evidence& latest;
};

/// What later runs are held against. Nothing is, if the tests were not run at all.
void take_base(const inquiry& into, const evidence::reading& read,
               const evidence::circumstances& attempt, const evidence::examination& seen,
               v1::Evidence& made);

/// Before the subject's report is examined: a package that already failed on the base is a failure
/// like any other, and does not make the report unhealthy.
status excuse_old_failures(const inquiry& into, evidence::reading& read);

/// A module that loaded on the base, and now does not compile, makes the report unhealthy.
status blame_compile_error(const inquiry& into, const evidence::reading& read,
                           evidence::examination& seen);

/// `made` is the evidence of the run on the subject itself.
status take_subject(const inquiry& into, const outcomes& seen, v1::Evidence& made);

/// The evidence after one more pairing.
result<v1::Evidence> take_pairing(const inquiry& into, const v1::Pairing& ran,
                                  const outcomes& seen);

}  // namespace stet::change
