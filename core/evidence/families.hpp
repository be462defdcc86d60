#pragma once

#include "core/evidence/health.hpp"

/// The parts of `examine`: each gives the facts and findings of whole reports of one family.
namespace stet::evidence {

void examine_tests(const test_results& tests, examination& exam);
void examine_journey(const journey& terms, const reading& read, const circumstances& attempt,
                     examination& exam);
void examine_benchmarks(const samples& metrics, examination& exam);
void examine_analysis(const reading& read, examination& exam);
void examine_coverage(const reading& read, examination& exam);

/// Each metric's `count`, `min`, `max`, `mean` and percentiles.
value summarize(const samples& metrics);

}  // namespace stet::evidence
