#pragma once

#include <string>

#include "stet/v1/teams.pb.h"

namespace stet::cli {

/// Returns a policy file that means the same as `policy` but has no webhooks, for a caller who may
/// not read the real file.
std::string policy_as_yaml(const std::string& team, const v1::Policy& policy);

}  // namespace stet::cli
