#pragma once

#include "services/worker/adapters/adapter.hpp"
#include "services/worker/courier.hpp"
#include "services/worker/secrets/leaks.hpp"

namespace stet::worker {

/// One attempt of a task, from its assignment to its delivered result.
class attempt {
 public:
  attempt(work_folder& work_dir, courier& results, v1::Assignment assignment);

  /// Runs the task and delivers its result, on the calling thread. A result that is undelivered
  /// when the worker stops stays in the spool.
  void run();

  /// These four are safe to call from any thread.
  const v1::AttemptId& id() const { return assignment_.attempt(); }
  const capture& transcript() const { return transcript_; }
  void stop() { stop_.trip(); }
  bool is_stopping() const { return stop_.tripped(); }

 private:
  status carry_out();
  status execute();
  status write_files(const task_context& task);
  status write_tree(const fs::path& folder, const std::string& tree);
  result<outcome> run_adapter(const adapter& chosen, const task_context& task);
  status record_outcome(const task_context& task, const result<outcome>& done);
  status take_session(const outcome& done);
  status prepare_checkout(const task_context& task);
  status borrow(const task_context& task);
  result<bool> set_up(const task_context& task);
  status save_output(const task_context& task) const;
  status mask_edit(const task_context& task, workspace::snapshot& edit,
                   const std::vector<leak>& leaks);
  status take_edit(const task_context& task, const workspace::path_set& adopted);
  status take_reports();
  /// Adds the files of `keep`, and a model's record, to the result.
  status take_kept();
  /// Adds a file of the checkout to the parcels, with any secrets masked.
  result<v1::Artifact> take_file(const workspace::folder_item& file);
  result<v1::Artifact> pack_file(const fs::path& file);
  void record_exit(const exit_report& ended);
  void record_fault(const error& failure);

  result<v1::Blob> pack(const capture& printed);
  status save();
  bool deliver();

  work_folder& work_dir_;
  courier& results_;
  const v1::Assignment assignment_;
  const time_us started_;
  const time_us deadline_;
  const fs::path folder_;
  client::client api_;
  os::latch stop_;
  capture transcript_;
  capture output_;
  capture record_;
  mask masked_;
  std::unique_ptr<workspace::checkout> checkout_;
  /// Whether anything of the task's has run, and whether its checkout is fit for the next.
  bool has_begun_ = false;
  bool is_reusable_ = true;
  bool has_taken_edit_ = false;
  v1::Result result_;
  client::parcels parcels_;
  /// The edit's files, which are delivered even after a fault has cleared `parcels_`.
  client::parcels edit_parcels_;
};

}  // namespace stet::worker
