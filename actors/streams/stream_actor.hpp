#pragma once

#include <deque>

#include "actors/engine/node.hpp"
#include "actors/streams/messages.hpp"
#include "actors/streams/outbox_sender.hpp"
#include "core/run/decide.hpp"

namespace stet::actors {

/// Owns one stream's state, and is its only writer. Every command comes here, and is decided in
/// turn by the stream's aggregate. A run's is an `editor`, and the queue of ideas has `idea_queue`.
///
/// It runs ahead of the log: a command is decided on the events before it whether they are durable
/// yet or not. That is safe because the journal keeps their order and gives up as a whole.
class stream_actor : public actor {
 public:
  struct setup {
    stream::key key;
    std::uint32_t partition = 0;
    /// Tells this actor from the stream's earlier actors.
    std::uint64_t number = 0;
    bool after_crash = false;
  };

  stream_actor(const node& host, setup initial);

  void receive(request_ptr job);

  /// Asks the partition to passivate it, if it has nothing in hand.
  void passivate_if_idle();

 protected:
  /// Takes the next command, once the stream is loaded.
  virtual void handle(request_ptr job) { decide(std::move(job)); }
  void decide(request_ptr job);
  /// For a command that is prepared elsewhere, while others are decided. `end_preparation` queues
  /// it again.
  void begin_preparation() { ++being_prepared_; }
  void end_preparation(request_ptr job, const status& prepared);

  const node& node_;
  const stream::key key_;
  std::optional<projections::stored_stream> stored_;
  /// Null unless the stream is a run.
  formats::workflow_ptr flow_;

 private:
  struct loaded {
    projections::stored_stream stored;
    formats::workflow_ptr flow;
  };

  void work();
  void load();
  void on_loaded(result<loaded> found);

  void look_up(request_ptr job, stream::missing_lookups missing);
  void on_looked_up(request_ptr job, result<stream::lookups> found);
  void on_stored(request_ptr job, aggregates::decision made, const status& stored);
  void drop(request_ptr job, const error& reason);
  void commit(request_ptr job, aggregates::decision made);
  void append_history(request_ptr job);
  void record(projections::update made);
  void remember(const stream::index_entries& entries);
  void remember(std::unordered_map<std::string, value> values);

  void send_letters();
  void on_letter_answered(const std::string& name, const std::string& recipient,
                          const status& answer);
  void free_recipient(const std::string& recipient);
  void record_arrivals();

  /// Reads from the views on the pool, and decides nothing until the answer is in.
  template <class T, class Read>
  void consult(reply<T> done, Read read);

  const std::uint32_t partition_;
  const std::uint64_t number_;
  /// Commits that it does not remember may be missing from the views: a crashed predecessor's, or
  /// its own, whose facts it has let go.
  bool views_may_lag_;

  stream::lookups known_;
  std::uint64_t weight_of_values_ = 0;
  std::uint64_t weight_of_facts_ = 0;
  outbox_sender outbox_sender_;
  bool arrivals_due_ = false;

  std::deque<request_ptr> waiting_;
  /// It is waiting for the pool, and decides nothing meanwhile.
  bool blocked_ = false;
  std::size_t being_prepared_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace stet::actors
