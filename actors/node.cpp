#include "actors/node.hpp"

#include "actors/partition.hpp"

namespace stet::actors {

void node::deliver(const run::key& run, errand job) const {
  const std::uint32_t number = events::partition_of(layout, run.team, run::stream_of(run.id));
  partitions[number].send(&partition::route, run, std::move(job));
}

void node::tell(const run::key& run, run::action what, reply<void> done) const {
  reply<answer> answered = [done = std::move(done)](const result<answer>& given) mutable {
    done(given ? status() : given.failure());
  };
  deliver(run, make_errand({std::move(what), run::actor(v1::Actor::KIND_ENGINE)},
                           once_durable(std::move(answered))));
}

}  // namespace stet::actors
