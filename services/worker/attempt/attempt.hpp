#pragma once

#include <atomic>

#include "services/worker/adapters/adapter.hpp"
#include "services/worker/secrets/leaks.hpp"

namespace stet::worker {

/// One attempt of a task, from its assignment to its delivered result.
class attempt {
 public:
  attempt(work_folder& work_dir, v1::Assignment assignment);

  /// Does it all, on the calling thread. A result that it could not deliver before the worker
  /// stopped stays in the outbox.
  void run();

  /// The rest is for any thread.
  const v1::AttemptId& id() const { return assignment_.attempt(); }
  const capture& transcript() const { return transcript_; }
  void stop() { stop_.trip(); }
  bool is_stopping() const { return stop_.tripped(); }

 private:
  status execute(workspace::checkout& checkout);
  status write_files(const task_context& task);
  status write_tree(const fs::path& folder, const std::string& tree);
  result<exit_report> run_setup(const task_context& task);
  result<outcome> run_adapter(const adapter& chosen, const task_context& task);
  status record_outcome(workspace::checkout& checkout, const task_context& task, const result<outcome>& done);
  status take_session(const outcome& done);
  result<bool> set_up(workspace::checkout& checkout, const task_context& task);
  status save_output(const task_context& task) const;
  status collect(workspace::checkout& checkout, const task_context& task, const workspace::path_set& adopted);
  status mask_edit(const task_context& task, workspace::snapshot& edit, const std::vector<leak>& leaks);
  status take_edit(workspace::checkout& checkout, const task_context& task, const workspace::path_set& adopted);
  status take_reports(workspace::checkout& checkout);
  /// The files of `keep`, and a model's record.
  status take_kept(const workspace::checkout& checkout);
  /// A file of the checkout, less any secrets, as a parcel.
  result<v1::Artifact> take_file(const fs::path& root, const workspace::folder_item& file);
  result<v1::Artifact> pack_file(const fs::path& file);
  void record_exit(const exit_report& ended);
  void record_fault(const error& failure);

  result<v1::Blob> pack(const capture& printed);
  status save();
  void deliver();

  work_folder& work_dir_;
  const v1::Assignment assignment_;
  const time_us deadline_;
  const fs::path folder_;
  client::client api_;
  os::latch stop_;
  capture transcript_;
  capture output_;
  capture record_;
  mask masked_;
  /// Whether anything of the task's has run, and whether its checkout is fit for the next.
  bool has_begun_ = false;
  bool is_reusable_ = true;
  bool has_taken_edit_ = false;
  v1::Result result_;
  client::parcels parcels_;
  /// These outlast a fault.
  client::parcels edit_parcels_;
};

}  // namespace stet::worker
