#include "core/track_record/scores.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "core/value/spend.hpp"

namespace stet::track_record {

std::string track_name(const std::string& agent, const std::string& model) {
  return cat(agent, "\n", model);
}

void add_to(v1::Track& total, const v1::Track& more) {
  total.set_claims(total.claims() + more.claims());
  total.set_accepted(total.accepted() + more.accepted());
  total.set_rejected(total.rejected() + more.rejected());
  stet::add_to(*total.mutable_spent(), more.spent());
}

double review_chance(const v1::Track& record, double rate) {
  constexpr double z = 1.959964;
  const double good = std::max(0.0, double(record.accepted()) - double(record.reviews_failed()));
  const double all = good + double(record.rejected()) + 3 * double(record.reviews_failed());
  if (good == 0) return 1;
  const double lower =
      (good + z * z / 2 - z * std::sqrt(good * (all - good) / all + z * z / 4)) / (all + z * z);
  return std::max(rate, 1 - lower);
}

v1::TrackRow& track_of(table<v1::TrackRow>& tracks, const std::string& agent,
                       const std::string& model) {
  // Workers choose their own labels, so there is no end to the names that could come.
  constexpr std::size_t most_tracks = 10'000;
  const std::string name = track_name(agent, model);
  const bool has_room = tracks.size() < most_tracks || tracks.find(name) != nullptr;
  v1::TrackRow& row = tracks.edit(has_room ? name : "others");
  row.mutable_track()->set_agent(has_room ? agent : "(others)");
  row.mutable_track()->set_model(has_room ? model : "");
  return row;
}

}  // namespace stet::track_record
