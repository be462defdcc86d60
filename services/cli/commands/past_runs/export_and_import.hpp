#pragma once

#include "services/audit/auditor.hpp"
#include "services/audit/bundle.hpp"

namespace stet::cli {

struct audited_bundle {
  std::unique_ptr<audit::bundle> file;
  audit::findings found;
  std::string key;
};

/// Opens a bundle and audits its runs. It must be signed by `key`, unless that is empty.
result<audited_bundle> audit_bundle(const std::string& file, const std::string& key);

std::string describe(const audit::fault& fault);

}  // namespace stet::cli
