#pragma once

#include "core/change/outcomes.hpp"
#include "core/change/store.hpp"

/// Proof of change: the tests run on the base, on the subject, and on such mixtures of the two as
/// the edit calls for. Each run gives evidence, which names the next until all is known.
namespace stet::change {

/// A source with `tests`, and what its run has recorded of it.
struct proof_context {
  const evidence::source& source;
  const evidence::change_terms& terms;
  store& files;
  const std::string& base;
  const std::string& subject;
  /// The evidence on the base, and the latest since, if any still counts.
  const v1::Evidence& reference;
  const v1::Evidence& latest;
};

/// Records the base's run, which later runs are held against, unless the tests did not run at all.
void take_base(const proof_context& context, const evidence::reading& read,
               const evidence::circumstances& attempt, const evidence::examination& seen,
               bool is_reused, v1::Evidence& made);

/// Before the subject's report is examined: a package that already failed on the base is a failure
/// like any other, and does not make the report unhealthy.
status excuse_old_failures(const proof_context& context, evidence::reading& read);

/// A module that loaded on the base, and now does not compile, makes the report unhealthy.
status blame_compile_error(const proof_context& context, const evidence::reading& read,
                           evidence::examination& seen);

/// Adds the run on the subject itself to its evidence, `made`, and names the next pairing if any.
status take_subject(const proof_context& context, const outcomes& seen, v1::Evidence& made);

/// The evidence after one more pairing.
result<v1::Evidence> take_pairing(const proof_context& context, const v1::Pairing& ran,
                                  const outcomes& seen);

}  // namespace stet::change
