#pragma once

#include "services/audit/auditor.hpp"
#include "services/audit/bundle.hpp"

namespace stet::cli {

struct audited_bundle {
  std::unique_ptr<audit::bundle> file;
  audit::findings found;
  std::string key;
};

/// Whether an argument is meant as a bundle's file, and not as a run's id.
inline bool names_bundle(const std::string& argument) {
  return argument.find('/') != std::string::npos || audit::bundle::begins_like_one(argument);
}

/// Opens a bundle and audits its runs. It must be signed by `key`, unless that is empty.
result<audited_bundle> audit_bundle(const std::string& file, const std::string& key);

/// The same, but it fails unless the run holds and has its files.
result<audited_bundle> open_sound_bundle(const std::string& file);

/// Fails unless the run holds.
result<audit::findings> audit_for_signing(audit::archive& past, const client::client& api,
                                          const std::string& run);

/// The key in that file, or with none this home's, which is made when it is first needed.
result<audit::signer> signer_for(const std::string& key_file);

std::string describe(const audit::fault& fault);

}  // namespace stet::cli
