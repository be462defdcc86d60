#pragma once

#include "services/audit/auditor.hpp"
#include "services/audit/signing.hpp"
#include "services/workspace/repository.hpp"

/// Ties a run that has been audited to a git commit.
namespace stet::cli {

/// Why the run does not prove exactly that commit's tree; empty if it does.
result<std::string> why_not_proved(audit::archive& from, const audit::findings& found,
                                   const workspace::repository& home, const std::string& commit);

/// A SLSA verification summary of a commit that the run proves, in a signed DSSE envelope.
result<value> attest(const audit::findings& found, const workspace::repository& home,
                     const std::string& commit, const audit::signer& key);

}  // namespace stet::cli
