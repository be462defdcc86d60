#pragma once

#include <future>
#include <unordered_map>

#include "events/event_log.hpp"
#include "projections/views.hpp"

namespace stet::projections {

/// The stream that a commit's events are of.
result<stream::key> stream_key_of(const std::vector<events::stored_event>& commit);

/// What a commit makes of a stream. It checks the hash chain, and runs only `evolve`.
result<update> replay_commit(const stream::key& key, const stored_stream& before,
                             std::string commit, const std::vector<events::stored_event>& events);

/// Applies the log to the views, from where they stand. On empty views this is a rebuild.
/// For one thread at a time, and nothing else may apply the partitions that it reads.
class replay {
 public:
  static result<replay> open(views& target, events::event_log& log);

  /// Told of each update once the views show it.
  using listener = std::function<void(const update&)>;

  /// Applies some of what has come, waiting up to `patience` if nothing has.
  status step(duration patience, const listener& on_update);

  /// Given the records done and due. An error ends the catching up.
  using progress = std::function<status(std::uint64_t done, std::uint64_t due)>;

  /// Steps until the views have reached `ends`.
  status catch_up(const events::offsets& ends, const progress& on_progress = {});

  /// Steps until the views have reached `ends`, applies nothing beyond, and reads nothing
  /// afterwards.
  status stop_at(const events::offsets& ends, const progress& on_progress);

  /// Leaves a partition to its writer.
  void drop(std::uint32_t partition) { reader_->drop(partition); }

  std::uint64_t events_applied() const { return events_; }

 private:
  replay(views& target, std::unique_ptr<events::log_reader> reader)
      : views_(target), reader_(std::move(reader)) {}

  /// What has been read, and does not show in the views yet.
  struct folded {
    std::vector<update> updates;
    std::unordered_map<stream::key, std::size_t, stream::key_hash> latest;
    positions reached;
    std::size_t bytes = 0;
  };

  status read(std::uint32_t partition, std::uint64_t offset, v1::Record& record, bool keeps_apart);
  /// Unless it `keeps_apart`, a stream's commits make one update, whose state changes in place.
  status fold(std::string commit, bool keeps_apart);
  status show(const listener& on_update);

  views& views_;
  std::unique_ptr<events::log_reader> reader_;
  /// If there are any, records from these offsets on are passed over.
  events::offsets limits_;
  std::uint64_t events_ = 0;
  folded pending_;
  std::size_t unflushed_ = 0;
  /// The views are written on another thread, while the next part of the log is read.
  std::future<status> flushing_;
};

/// The log's ends as of now. Blocks. It refuses views that are ahead of them.
result<events::offsets> ends_for(const views& applied, events::event_log& log);

}  // namespace stet::projections
