#pragma once

#include <atomic>

#include "services/worker/adapters/adapter.hpp"
#include "services/worker/secrets/leaks.hpp"

namespace stet::worker {

/// One attempt of a task, from its assignment to its delivered result.
class attempt {
 public:
  attempt(workshop& shop, v1::Assignment assignment);

  /// Does it all, on the calling thread. A result that it could not deliver before the worker
  /// stopped stays in the outbox.
  void carry_out();

  /// The rest is for any thread.
  const v1::AttemptId& id() const { return assignment_.attempt(); }
  const capture& transcript() const { return transcript_; }
  void stop() { stop_.trip(); }
  bool is_stopping() const { return stop_.tripped(); }

 private:
  status work(workspace::checkout& place);
  status write_files(const job& with);
  status write_tree(const fs::path& folder, const std::string& tree);
  result<exit_report> run_setup(const job& with);
  result<outcome> perform(const adapter& doer, const job& with);
  status conclude(workspace::checkout& place, const job& with, const result<outcome>& done);
  status take_session(const outcome& done);
  result<bool> set_up(workspace::checkout& place, const job& with);
  status save_output(const job& with) const;
  status collect(workspace::checkout& place, const job& with, const workspace::path_set& adopted);
  status mask_edit(const job& with, workspace::snapshot& edit, const std::vector<leak>& leaks);
  status take_edit(workspace::checkout& place, const job& with, const workspace::path_set& adopted);
  status take_reports(workspace::checkout& place);
  /// The files of `keep`, and a model's record.
  status take_kept(const workspace::checkout& place);
  /// A file of the checkout, less any secrets, as a parcel.
  result<v1::Artifact> take_file(const fs::path& root, const workspace::item& file);
  result<v1::Artifact> pack_file(const fs::path& file);
  void note_exit(const exit_report& ended);
  void note_fault(const error& why);

  result<v1::Blob> pack(const capture& printed);
  status save();
  void deliver();

  workshop& shop_;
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
