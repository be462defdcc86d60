#pragma once

#include <optional>

#include "events/kafka/settings.hpp"
#include "events/membership.hpp"
#include "projections/replay.hpp"
#include "services/protocol/home.hpp"
#include "stet/v1/api.pb.h"
#include "storage/artifact_store.hpp"

namespace stet::server {

/// Where a server keeps things.
struct node_storage {
  stet::home home;
  /// Where the log is in Kafka. With none, the log is the home's own.
  std::optional<events::kafka::settings> kafka;
  storage::artifact_store& artifacts;
  const limits& bounds;
};

/// The open log, and this node's projections of it. Every call blocks, and none but `log` and
/// `views` may be made while an engine is using them.
class replica {
 public:
  events::event_log& log() const { return *log_; }
  projections::views& views() const { return *views_; }

  static result<std::unique_ptr<replica>> open(const node_storage& stores);

  result<std::unique_ptr<events::membership>> join() const;

  /// Applies the log up to its present end, and returns how many events that was.
  result<std::uint64_t> catch_up(const projections::replay::progress& told);

  /// Replays the log into new projections, as far as the old ones had come. Those stay until it has
  /// worked, since if the log has lost records they are all that is left of them. After a failure
  /// the replica is of no more use.
  result<v1::RebuildResponse> rebuild(const projections::replay::progress& told);

 private:
  replica(const node_storage& stores, std::unique_ptr<events::event_log> log)
      : stores_(stores), log_(std::move(log)) {}

  result<events::offsets> ends() const;
  status open_views(const fs::path& folder);

  const node_storage& stores_;
  const std::unique_ptr<events::event_log> log_;
  std::unique_ptr<projections::views> views_;
};

}  // namespace stet::server
