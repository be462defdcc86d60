#pragma once

#include "services/worker/work_folder.hpp"

namespace stet::worker {

/// The result of one task on one base, which the runs of a worker, or of a machine, have in common.
/// Of those that want it at once, one measures while the others wait.
class shared_measurement {
 public:
  /// For an assignment whose result may not be reused, it finds and keeps nothing.
  shared_measurement(const work_folder& work_dir, const v1::Assignment& assignment);

  /// Another run's result, as this attempt's, if the server still has all that it names. After a
  /// long wait for none, a result that hands the task back.
  std::optional<v1::Result> find(client::client& api, const os::latch& stop);

  /// Call it once the server has taken the attempt's own result.
  status keep(v1::Result result) const;

 private:
  std::optional<v1::Result> read(client::client& api) const;
  v1::Result handed_back() const;

  const v1::Assignment& assignment_;
  fs::path file_;
  std::optional<os::descriptor> lock_;
};

}  // namespace stet::worker
