#pragma once

#include <vector>

#include "actors/cluster/ownership.hpp"
#include "actors/cluster/read_barrier.hpp"
#include "actors/engine/journal.hpp"
#include "actors/engine/team_directory.hpp"
#include "actors/runtime/runtime.hpp"
#include "actors/streams/messages.hpp"
#include "actors/streams/workflow_cache.hpp"
#include "os/thread_pool.hpp"
#include "projections/task_index.hpp"
#include "storage/artifact_store.hpp"

namespace stet::actors {

class peer_forwarder;
class dispatcher;
class partition;

/// What the actors of one server share. The engine fills it in before any of them gets mail, and
/// every part is safe to use from any thread.
struct node {
  const limits& bounds;
  const environment& env;
  const v1::LogLayout& layout;
  projections::views& views;
  storage::artifact_store& artifacts;
  workflow_cache& workflows;
  const ownership& owned;
  const team_directory& teams;
  actors::journal& journal;
  actors::read_barrier& read_barrier;
  os::thread_pool& pool;
  actors::runtime& runtime;
  actors::in_flight& in_flight;
  address<actors::dispatcher> dispatcher;
  address<peer_forwarder> forwarder;
  /// Only the partitions that are `owned` have an actor.
  std::vector<address<partition>> partitions;

  /// Takes a request to its stream's actor, by way of its partition or of the forwarder.
  void deliver(const stream::key& key, request_ptr job) const;

  /// Tells the dispatcher of a change, if that is here.
  void announce(const stream::key& key, projections::task_index_delta change) const;

  /// Has a stream's actor carry out the engine's own command, and answers once that is durable.
  void tell(const stream::key& key, aggregates::any_action action, reply<void> done) const;

  /// Answers once all that this node had in hand is durable, and none of it goes on believing that
  /// an artifact is stored.
  void settle(reply<void> done) const;

  /// The artifact of a withheld text; empty if it is gone. It may wait for the artifact store.
  result<std::string> withheld(const std::string& team, const std::string& digest) const;

  /// A payload's value. It may wait for the artifact store.
  result<value> open(const std::string& team, const v1::Payload& payload) const;
  /// A blob's bytes. It may wait for the artifact store.
  result<std::string> content_of(const std::string& team, const v1::Blob& blob) const;

  /// Holds an answer back until all that has been decided so far is durable.
  template <class T>
  reply<T> once_durable(reply<T> done) const {
    return [this, done = std::move(done)](result<T> early) mutable {
      journal.when_durable(
          [done = std::move(done), early = std::move(early)](const status& durable) mutable {
            done(durable ? std::move(early) : result<T>(durable.failure()));
          });
    };
  }

  /// Holds an answer back as `once_durable` does, and then until this node has caught up with the
  /// log. An answer that wrote nothing needs it, since only a write tells a node that it has been
  /// replaced.
  template <class T>
  reply<T> once_confirmed(reply<T> done) const {
    return once_durable<T>([this, done = std::move(done)](result<T> early) mutable {
      read_barrier.once_current(
          [done = std::move(done), early = std::move(early)](const status& current) mutable {
            done(current ? std::move(early) : result<T>(current.failure()));
          });
    });
  }

  /// Does blocking work on the pool, and gives its result to `done`.
  template <class T, class Work>
  void offload(reply<T> done, Work work) const {
    pool.post([done = std::move(done), work = std::move(work)]() mutable { done(work()); });
  }

  /// Does blocking work on the pool, once all that has been decided so far shows in the views.
  template <class T, class Work>
  void offload_when_durable(reply<T> done, Work work) const {
    journal.when_durable(
        [this, done = std::move(done), work = std::move(work)](const status& durable) mutable {
          if (!durable) return done(durable.failure());
          offload(std::move(done), std::move(work));
        });
  }
};

}  // namespace stet::actors
