#include "services/server/storage/replica.hpp"

#include "base/text.hpp"
#include "events/embedded_log.hpp"
#include "events/kafka/kafka_log.hpp"
#include "services/server/storage/artifact_stores.hpp"

namespace stet::server {
namespace {

// A home keeps to one log. Changing over would hide the runs of the one, and throw away the
// projections of the other. A node's note has two lines: where its log is, and that log's id.

result<std::unique_ptr<events::event_log>> open_own_log(const home& home) {
  const result<std::string> note = os::read_file(home.cluster_note());
  if (!note && !os::exists(home.log()) && os::exists(home.projections()))
    return events::unservable_log(home.log(), "it is gone");
  if (!note) return events::open_embedded_log(home.log());
  return fail(errc::failed_precondition, home.root().native(),
              " is the home of a cluster's node, which is not running; start it with `stet serve ",
              split(*note, '\n').front(),
              "`, name another node with --server, or set another STET_HOME");
}

result<std::unique_ptr<events::event_log>> open_cluster_log(const node_storage& stores,
                                                            events::kafka::settings cluster) {
  if (os::exists(stores.home.log())) {
    return fail(errc::failed_precondition, stores.home.root().native(),
                " has a history of its own; give the node another STET_HOME, and bring the history "
                "over with `stet migrate`");
  }
  const result<std::string> note = os::read_file(stores.home.cluster_note());
  if (note) cluster.known_log = split(trim(*note), '\n').back();
  auto log =
      STET_TRY(events::kafka::open_log(cluster, stores.bounds, [&](const v1::LogLayout& layout) {
        return mark_store(stores.artifacts, layout);
      }));
  STET_TRY(check_mark(stores.artifacts, log->layout()));
  const std::string noted =
      cat("--kafka ", cluster.brokers, " --topic ", cluster.topic, "\n", log->layout().id(), "\n");
  if (!note || *note != noted) STET_TRY(os::write_durably(stores.home.cluster_note(), noted));
  return log;
}

}  // namespace

result<std::unique_ptr<replica>> replica::open(const node_storage& stores) {
  auto log =
      STET_TRY(stores.kafka ? open_cluster_log(stores, *stores.kafka) : open_own_log(stores.home));
  std::unique_ptr<replica> made(new replica(stores, std::move(log)));
  STET_TRY(made->open_views(stores.home.projections()));
  return made;
}

status replica::open_views(const fs::path& folder) {
  views_.reset();
  views_ = STET_TRY(projections::views::open(folder, log_->layout()));
  return {};
}

result<std::unique_ptr<events::membership>> replica::join() const {
  if (stores_.kafka) return events::kafka::join_group(*stores_.kafka, log_->layout());
  return events::sole_membership(log_->layout());
}

/// Projections that are ahead of the log are all that is left of some records, so a person decides.
result<events::offsets> replica::ends() const {
  result<events::offsets> found = projections::ends_for(*views_, *log_);
  if (found || found.failure().code != errc::data_loss) return found;
  if (!stores_.kafka)
    return events::unservable_log(stores_.home.log(),
                                  "it has lost records that the projections show");
  return fail(errc::failed_precondition, "the topic `", stores_.kafka->topic,
              "` has lost records that this node had applied; restore them or, to go on without "
              "them, stop every node and run `stet salvage` in its home");
}

result<std::uint64_t> replica::catch_up(const projections::replay::progress& told) {
  const events::offsets until = STET_TRY(ends());
  if (until == views_->next_offsets()) return 0;
  auto replay = STET_TRY(projections::replay::open(*views_, *log_));
  STET_TRY(replay.catch_up(until, told));
  return replay.events_applied();
}

result<v1::RebuildResponse> replica::rebuild(const projections::replay::progress& told) {
  STET_TRY(ends());
  v1::RebuildResponse response;
  // Damaged projections have no digest, and are the best reason to rebuild.
  if (const auto before = views_->digest()) response.set_before(before->digest);
  events::offsets until = views_->next_offsets();

  const fs::path aside = stores_.home.projections().native() + ".new";
  STET_TRY(os::remove_tree(aside));
  STET_TRY(open_views(aside));
  std::ranges::transform(until, STET_TRY(ends()), until.begin(), std::ranges::min);
  {
    auto replay = STET_TRY(projections::replay::open(*views_, *log_));
    STET_TRY(replay.stop_at(until, told));
    response.set_events(replay.events_applied());
  }
  response.set_after(STET_TRY(views_->digest()).digest);

  views_.reset();
  STET_TRY(os::remove_tree(stores_.home.projections()));
  STET_TRY(os::rename(aside, stores_.home.projections()));
  STET_TRY(open_views(stores_.home.projections()));
  return response;
}

}  // namespace stet::server
