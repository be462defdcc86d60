#pragma once

#include "core/evidence/health.hpp"

/// `keep_cases`: every case that ran on the base must still run.
namespace stet::evidence {

/// What is stored of the base's report. A report that is absent shows that no case ran; for one
/// that was cut short there is no telling, and this is null.
value cases_of(const reading& read, const examination& seen);

/// A case's name without what differs from one run to the next: addresses, and the checkout's path.
std::string stable_name(std::string name);

/// Adds `cases_lost` if the tests lack any of the base's cases.
void check_kept(const value& base_cases, const test_results& tests, const rule_set& rules,
                examination& exam);

}  // namespace stet::evidence
