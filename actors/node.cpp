#include "actors/node.hpp"

#include "actors/courier.hpp"
#include "actors/dispatcher.hpp"
#include "actors/partition.hpp"
#include "core/value/payload.hpp"

namespace stet::actors {

void node::deliver(const run::key& run, errand job) const {
  if (const std::uint32_t number = owned.partition_of(run); owned.has(number)) {
    partitions[number].send(&partition::route, run, std::move(job));
  } else {
    courier.send(&courier::carry, run, std::move(job));
  }
}

result<value> node::open(const std::string& team, const v1::Payload& payload) const {
  return open_payload(payload,
                      [&](const std::string& digest) { return artifacts.fetch(team, digest); });
}

result<std::string> node::content_of(const std::string& team, const v1::Blob& blob) const {
  if (!blob.has_artifact()) return std::string(bytes_of(blob));
  return artifacts.fetch(team, blob.artifact().digest());
}

void node::announce(const run::key& run, projections::agenda_change change) const {
  if (change.empty() || !owned.dispatches()) return;
  dispatcher.send(&dispatcher::on_agenda, run, std::move(change));
}

void node::tell(const run::key& run, run::action what, reply<void> done) const {
  deliver(run, make_errand({std::move(what), run::actor(v1::Actor::KIND_ENGINE)},
                           once_durable(status_only(std::move(done)))));
}

}  // namespace stet::actors
