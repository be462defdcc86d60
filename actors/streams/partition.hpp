#pragma once

#include <unordered_map>

#include "actors/attempts/examiners.hpp"
#include "actors/streams/stream_actor.hpp"

namespace stet::actors {

/// Supervises the stream actors of one partition: it spawns one when its stream has a request,
/// passivates it when it is idle, replaces it when it crashes, and quarantines it when that keeps
/// happening.
class partition final : public actor {
 public:
  partition(const node& host, std::uint32_t number)
      : node_(host), number_(number), examiners_(host) {}

  void route(const stream::key& key, request_ptr job);

  /// Lets an idle actor go, unless more requests have been sent than it had `received`.
  void passivate(const stream::key& key, std::uint64_t actor_number, std::uint64_t received,
                 const status& durable);

 private:
  struct active_actor {
    address<stream_actor> target;
    std::uint64_t number = 0;
    std::uint64_t sent = 0;
    bool used_lately = true;
  };

  struct crash_record {
    int count = 0;
    std::string last_fault;
  };

  address<stream_actor> spawn(const stream_actor::setup& setup);
  /// Tells the actors that have had no request lately to passivate.
  void sweep_idle();
  void on_crash(const stream::key& key, const std::string& fault);

  const node& node_;
  const std::uint32_t number_;
  const examiners examiners_;
  std::unordered_map<stream::key, active_actor, stream::key_hash> active_;
  std::unordered_map<stream::key, crash_record, stream::key_hash> crashes_;
  std::uint64_t spawned_ = 0;
  bool is_idle_sweep_due_ = false;
  std::uint64_t idle_sweeps_ = 0;
};

}  // namespace stet::actors
