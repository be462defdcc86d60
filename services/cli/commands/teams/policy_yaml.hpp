#pragma once

#include <string>

#include "stet/v1/teams.pb.h"

namespace stet::cli {

/// A file that means the same as the policy, but for its webhooks: for those who may not read the
/// real one.
std::string as_yaml(const std::string& team, const v1::Policy& policy);

}  // namespace stet::cli
