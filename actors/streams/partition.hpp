#pragma once

#include <unordered_map>

#include "actors/attempts/examiners.hpp"
#include "actors/streams/stream_actor.hpp"

namespace stet::actors {

/// Supervises the editors of one partition: it wakes one when its run has mail, puts it away when
/// it is idle, replaces it when it crashes, and quarantines it when that keeps happening.
class partition final : public actor {
 public:
  partition(const node& on, std::uint32_t number) : node_(on), number_(number), examiners_(on) {}

  void route(const stream::key& run, errand job);

  /// From an idle editor. It stays if more mail has been sent than it had `received`.
  void put_away(const stream::key& run, std::uint64_t editor_number, std::uint64_t received,
                const status& durable);

 private:
  struct resident {
    address<stream_actor> at;
    std::uint64_t number = 0;
    std::uint64_t sent = 0;
    bool used_lately = true;
  };

  struct crash_record {
    int count = 0;
    std::string last_fault;
  };

  address<stream_actor> spawn(const stream_actor::posting& post);
  /// Tells the editors that have had no mail lately to doze.
  void patrol();
  void on_crash(const stream::key& run, const std::string& fault);

  const node& node_;
  const std::uint32_t number_;
  const examiners examiners_;
  std::unordered_map<stream::key, resident, stream::key_hash> editors_;
  std::unordered_map<stream::key, crash_record, stream::key_hash> crashes_;
  std::uint64_t spawned_ = 0;
  bool patrolling_ = false;
  std::uint64_t patrols_ = 0;
};

}  // namespace stet::actors
