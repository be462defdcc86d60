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
  struct posting {
    stream::key run;
    std::uint32_t partition = 0;
    /// Tells it from the stream's earlier actors.
    std::uint64_t number = 0;
    bool after_crash = false;
  };

  stream_actor(const node& host, posting post);

  void receive(errand job);

  /// Asks the partition to put it away, if it has nothing in hand.
  void doze();

 protected:
  /// Takes the next command, once the stream is loaded.
  virtual void handle(errand job) { decide(std::move(job)); }
  void decide(errand job);
  /// For a command that is prepared elsewhere, while others are decided. `take_back` queues it
  /// again.
  void hand_out() { ++being_prepared_; }
  void take_back(errand job, const status& prepared);

  const node& node_;
  const stream::key run_;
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

  void look_up(errand job, stream::missing_lookups missing);
  void on_looked_up(errand job, result<stream::lookups> found);
  void on_stored(errand job, aggregates::decision made, const status& stored);
  void drop(errand job, const error& why);
  void commit(errand job, aggregates::decision made);
  void append_history(errand job);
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
  outgoing letters_;
  bool arrivals_due_ = false;

  std::deque<errand> waiting_;
  /// It is waiting for the pool, and decides nothing meanwhile.
  bool blocked_ = false;
  std::size_t being_prepared_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace stet::actors
