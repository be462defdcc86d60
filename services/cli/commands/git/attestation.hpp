#pragma once

#include "services/audit/auditor.hpp"
#include "services/cli/parser/syntax.hpp"
#include "services/workspace/repository.hpp"

/// Ties a run that has been audited to a git commit.
namespace stet::cli {

/// Why the run does not prove exactly that commit's tree; empty if it does.
result<std::string> why_not_proved(audit::archive& from, const audit::findings& found,
                                   const workspace::repository& home, const std::string& commit);

/// Audits the run, and gives a SLSA verification summary of a commit that it proves, in a DSSE
/// envelope. That is signed with the key in the file, or else with this home's.
result<std::string> attestation_of(client::client& api, const std::string& key_file,
                                   const std::string& run, const workspace::repository& home,
                                   const std::string& commit);

status keep_as_note(const workspace::repository& home, const std::string& commit,
                    const std::string& attestation);

struct attest_options {
  bool attests = false;
  std::string key;
};
void add_attest_flags(const syntax& command, attest_options& options);

}  // namespace stet::cli
