#pragma once

#include <string>

#include "stet/v1/operations.pb.h"

/// How agents have done, and how far to trust them for it.
namespace stet::operations {

std::string track_name(const std::string& agent, const std::string& model);

void add_to(v1::Track& total, const v1::Track& more);

/// One less the lower end of Wilson's 95% interval for its share of good work, and at least `rate`.
/// So a newcomer is always reviewed. A failed review turns an acceptance into three rejections.
double review_chance(const v1::Track& record, double rate);

}  // namespace stet::operations
