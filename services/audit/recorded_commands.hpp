#pragma once

#include "services/audit/past_stream.hpp"

namespace stet::audit {

/// What the audits of a run's parent and children have found that they told it.
struct family {
  /// The letter that started it, if its parent has been audited.
  std::optional<v1::Letter::Start> start;
  /// Its parent no longer has the input that it gave.
  bool has_erased_parent = false;
  /// The last letter of each child that has ended.
  std::map<std::string, v1::Letter::Report> reports;
};

/// Makes the command of a commit again, on a stream that has had the events before it. A command
/// that cannot be is an error.
class command_reader {
 public:
  command_reader(past_stream& stream, archive_cache& cache, const family& relatives,
                 commit recorded)
      : stream_(stream),
        cache_(cache),
        family_(relatives),
        recorded_(recorded),
        sent_(recorded.senders_event()) {}

  /// The command that the commit's cause records.
  result<aggregates::command> read();
  /// The command that the sender's event says all of.
  result<aggregates::any_action> read_from_event();
  /// The result of the attempt that ends in the first of these events. Its reports are read again.
  result<run::finish> read_result(const commit& events);
  /// The letter in which the sender, a child, reported on this task.
  result<stream::receive> read_report(const std::string& task) const;

 private:
  result<aggregates::any_action> read_action(v1::Command& logged);
  result<run::start> read_start(const v1::RunStarted& started);
  result<run::fork> read_fork(const v1::RunForked& forked);
  result<run::amend> read_amendment(const v1::ContractAmended& amended);
  result<run::finish> read_finish(const v1::Command::Finish& logged);
  result<stream::receive> read_letter(v1::Letter letter) const;
  stream::delivered read_delivery(const v1::Command::Delivered& logged) const;
  /// The failures that a child or a fork begins with.
  std::vector<v1::Failure> inherited_failures() const;
  stream::caller caller() const;
  /// The attempt that makes a move in a run, or none for a person.
  result<std::optional<v1::AttemptId>> mover() const;
  const run::state& run() const { return stream_.state(); }
  template <class Command>
  aggregates::any_action shared(Command command) const {
    return aggregates::action_for(stream::kind_of(stream::id_in_log(sent_.stream())),
                                  std::move(command));
  }

  past_stream& stream_;
  archive_cache& cache_;
  const family& family_;
  const commit recorded_;
  const v1::Event& sent_;
};

}  // namespace stet::audit
