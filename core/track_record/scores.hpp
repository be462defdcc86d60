#pragma once

#include <string>

#include "core/stream/rows.hpp"
#include "stet/v1/state.pb.h"

/// How agents have done, and how far to trust them for it.
namespace stet::track_record {

std::string track_name(const std::string& agent, const std::string& model);

void add_to(v1::Track& total, const v1::Track& more);

/// One less the lower end of Wilson's 95% interval for its share of good work, and at least `rate`.
/// So a newcomer is always reviewed. A failed review turns an acceptance into three rejections.
double review_chance(const v1::Track& record, double rate);

/// The row of an agent and a model. Past a bound, new ones share a single row.
v1::TrackRow& track_of(table<v1::TrackRow>& tracks, const std::string& agent,
                       const std::string& model);

}  // namespace stet::track_record
