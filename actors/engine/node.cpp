#include "actors/engine/node.hpp"

#include "actors/cluster/peer_forwarder.hpp"
#include "actors/dispatch/dispatcher.hpp"
#include "actors/streams/partition.hpp"
#include "core/stream/withheld.hpp"
#include "core/value/payload.hpp"

namespace stet::actors {

void node::deliver(const stream::key& key, request_ptr job) const {
  if (const std::uint32_t number = owned.partition_of(key); owned.has(number)) {
    partitions[number].send(&partition::route, key, std::move(job));
  } else {
    forwarder.send(&peer_forwarder::forward, key, std::move(job));
  }
}

// Work that is under way can still put a workflow in the cache, or take one from it.
void node::settle(reply<void> done) const {
  in_flight.after_all([this, done = std::move(done)](const status& /*drained*/) mutable {
    workflows.forget_all();
    in_flight.after_all(once_confirmed(std::move(done)));
  });
}

result<std::string> node::withheld(const std::string& team, const std::string& digest) const {
  return stream::or_gone([&]() -> result<std::string> {
    if (STET_TRY(artifacts.size(team, digest)) > stream::largest_withheld) return "";
    return artifacts.fetch(team, digest);
  }());
}

result<value> node::open(const std::string& team, const v1::Payload& payload) const {
  return open_payload(payload,
                      [&](const std::string& digest) { return artifacts.fetch(team, digest); });
}

result<std::string> node::content_of(const std::string& team, const v1::Blob& blob) const {
  if (!blob.has_artifact()) return std::string(bytes_of(blob));
  return artifacts.fetch(team, blob.artifact().digest());
}

void node::announce(const stream::key& key, projections::task_index_delta change) const {
  if (change.empty() || !owned.dispatches()) return;
  dispatcher.send(&dispatcher::on_task_index, key, std::move(change));
}

void node::tell(const stream::key& key, aggregates::any_action action, reply<void> done) const {
  deliver(key, make_request({std::move(action), stream::actor(v1::Actor::KIND_ENGINE)},
                            once_durable(status_only(std::move(done)))));
}

}  // namespace stet::actors
