// The team's track record, and its draws for a second review.

#include "core/operations/track.hpp"

#include <cmath>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/operations/address.hpp"
#include "core/run/operating.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

constexpr std::size_t most_open_reviews = 100;

/// From 0 up to 1, evenly.
double roll_of(const std::string& entropy) {
  double roll = 0;
  for (const char byte : sha256(entropy).substr(0, 6))
    roll = (roll + static_cast<unsigned char>(byte)) / 256;
  return roll;
}

/// By the record as it stood before this work, and for several authors by the worst.
v1::ReviewDrawn draw(const draft& to, const v1::WorkRecorded& work) {
  v1::ReviewDrawn made;
  made.set_run(work.run());
  made.set_workflow(work.workflow());
  for (const v1::Track& each : work.tracks()) {
    if (each.accepted() == 0) continue;
    v1::Performer& author = *made.add_authors();
    author.set_agent(each.agent());
    author.set_model(each.model());
    const v1::Track& record =
        to.run().tracks[operations::track_name(each.agent(), each.model())].track();
    made.set_chance(std::max(made.chance(),
                             operations::review_chance(record, to.run().place->reviews().rate())));
  }
  made.set_roll(roll_of(to.with().entropy + work.run()));
  made.set_drawn(made.roll() < made.chance() && to.run().notices.size() < most_open_reviews);
  return made;
}

}  // namespace

v1::Performer performer_of(const draft& to, const workflow::task& task,
                           const std::vector<v1::Label>& labels) {
  v1::Performer made;
  made.set_agent(operations::address_of(to.flow().name, task.role->name));
  made.set_model(to_text(task.role->with["model"]));
  // Whoever claims an external role's tasks is that agent. Any other worker only runs one.
  for (const v1::Label& each : labels) {
    if (each.name() == "agent" && task.role->external) made.set_agent(each.value());
    if (each.name() == "model" && task.role->external) made.set_model(each.value());
  }
  // A verdict is on those who made the work, and not on those who planned or reviewed it.
  const bool has_authors =
      std::ranges::any_of(std::views::values(to.flow().roles), &workflow::role::edits);
  made.set_claims(has_authors ? task.edits : !task.decides);
  return made;
}

void record_work(draft& to, const v1::WorkRecorded& work) {
  v1::ReviewDrawn drawn = draw(to, work);
  to.record_asked(work);
  if (to.run().place->reviews().has_rate() && !drawn.authors().empty()) to.record(std::move(drawn));
}

status on(draft& to, const operate<v1::SetReviewsRequest>& asked) {
  const double rate = asked.request.reviews().rate();
  if (std::isnan(rate) || rate < 0 || rate > 1)
    return invalid("the rate is a share from 0 to 1, such as 0.05");
  to.record_asked(asked.request.reviews());
  return {};
}

}  // namespace stet::run
