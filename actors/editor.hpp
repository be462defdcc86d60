#pragma once

#include <deque>

#include "actors/examiners.hpp"
#include "actors/outgoing.hpp"
#include "core/run/decide.hpp"

namespace stet::actors {

/// Owns one run's state, and is the only writer of its stream. Every command and every result comes
/// here, and is decided in turn.
///
/// It runs ahead of the log: a command is decided on the events before it whether they are durable
/// yet or not. That is safe because the journal keeps their order and gives up as a whole.
class editor final : public actor {
 public:
  struct posting {
    run::key run;
    std::uint32_t partition = 0;
    /// Tells it from the run's earlier editors.
    std::uint64_t number = 0;
    bool after_crash = false;
  };

  editor(const node& on, examiners helpers, posting post);

  void receive(errand job);

  /// Asks the partition to put it away, if it has nothing in hand.
  void doze();

 private:
  struct loaded {
    projections::stored_run stored;
    formats::workflow_ptr flow;
  };

  void work();
  void load();
  void on_loaded(result<loaded> found);

  void examine(errand job);
  /// The result of an attempt that is over counts for nothing, and its edit is kept all the same.
  void check_late_edit(errand job);
  void on_examined(errand job, result<run::finish> examined);

  void decide(errand job);
  void look_up(errand job, run::wants wanted);
  void on_looked_up(errand job, result<run::knowledge> found);
  void on_stored(errand job, run::decision made, const status& stored);
  void drop(errand job, const error& why);
  void commit(errand job, run::decision made);
  void append_history(errand job);
  void record(projections::update made);
  void remember(const std::vector<run::memo>& memos);
  void remember(std::unordered_map<std::string, value> values);

  void send_letters();
  void on_letter_answered(const std::string& name, const std::string& recipient,
                          const status& answer);
  void free_recipient(const std::string& recipient);
  void record_arrivals();

  /// Reads from the views on the pool, and decides nothing until the answer is in.
  template <class T, class Read>
  void consult(reply<T> done, Read read);

  const node& node_;
  const examiners examiners_;
  const std::uint32_t partition_;
  const std::uint64_t number_;
  const run::key run_;
  /// Commits that it does not remember may be missing from the views: a crashed predecessor's, or
  /// its own, whose memos it has let go.
  bool views_may_lag_;

  std::optional<projections::stored_run> stored_;
  formats::workflow_ptr flow_;
  run::knowledge known_;
  std::uint64_t weight_of_values_ = 0;
  std::uint64_t weight_of_memos_ = 0;
  outgoing letters_;
  bool arrivals_due_ = false;

  std::deque<errand> waiting_;
  /// It is waiting for the pool, and decides nothing meanwhile.
  bool blocked_ = false;
  std::size_t being_examined_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace stet::actors
