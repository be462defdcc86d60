#include "services/server/replica.hpp"

#include <algorithm>

#include "events/embedded_log.hpp"
#include "events/kafka/kafka_log.hpp"
#include "services/server/artifact_stores.hpp"

namespace stet::server {
namespace {

result<std::unique_ptr<events::event_log>> open_log(const storage& kept) {
  if (!kept.kafka) return events::open_embedded_log(kept.at.log());
  auto log =
      STET_TRY(events::kafka::open_log(*kept.kafka, kept.bounds, [&](const v1::LogLayout& layout) {
        return mark_store(kept.artifacts, layout);
      }));
  STET_TRY(check_mark(kept.artifacts, log->layout()));
  return log;
}

}  // namespace

result<std::unique_ptr<replica>> replica::open(const storage& kept) {
  std::unique_ptr<replica> made(new replica(kept, STET_TRY(open_log(kept))));
  STET_TRY(made->open_views(kept.at.projections()));
  return made;
}

status replica::open_views(const fs::path& folder) {
  views_.reset();
  views_ = STET_TRY(projections::views::open(folder, log_->layout()));
  return {};
}

result<std::unique_ptr<events::membership>> replica::join() const {
  if (kept_.kafka) return events::kafka::join_group(*kept_.kafka, log_->layout());
  return events::sole_membership(log_->layout());
}

result<std::uint64_t> replica::catch_up(const projections::replay::progress& told) {
  const events::offsets ends = STET_TRY(projections::ends_for(*views_, *log_));
  if (ends == views_->next_offsets()) return 0;
  auto replay = STET_TRY(projections::replay::open(*views_, *log_));
  STET_TRY(replay.catch_up(ends, told));
  return replay.events_applied();
}

result<v1::RebuildResponse> replica::rebuild(const projections::replay::progress& told) {
  v1::RebuildResponse response;
  // Damaged projections have no digest, and are the best reason to rebuild.
  if (const auto before = views_->digest()) response.set_before(before->digest);
  events::offsets until = views_->next_offsets();

  const fs::path aside = kept_.at.projections().native() + ".new";
  STET_TRY(os::remove_tree(aside));
  STET_TRY(open_views(aside));
  const events::offsets ends = STET_TRY(projections::ends_for(*views_, *log_));
  std::ranges::transform(until, ends, until.begin(), std::ranges::min);
  {
    auto replay = STET_TRY(projections::replay::open(*views_, *log_));
    STET_TRY(replay.stop_at(until, told));
    response.set_events(replay.events_applied());
  }
  response.set_after(STET_TRY(views_->digest()).digest);

  views_.reset();
  STET_TRY(os::remove_tree(kept_.at.projections()));
  STET_TRY(os::rename(aside, kept_.at.projections()));
  STET_TRY(open_views(kept_.at.projections()));
  return response;
}

}  // namespace stet::server
