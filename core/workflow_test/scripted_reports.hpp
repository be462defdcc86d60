#pragma once

#include "core/evidence/health.hpp"

namespace stet::workflow_test {

/// Makes up one attempt's reports, and holds them to the real rules of health. `facts` has, by the
/// name of the evidence, those that differ from a report which is clean unless its command failed.
std::vector<evidence::examination> examine_script(
    const std::vector<const evidence::source*>& sources, const value& facts, int exit_code);

}  // namespace stet::workflow_test
