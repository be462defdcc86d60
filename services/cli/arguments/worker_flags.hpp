#pragma once

#include "services/cli/parser/syntax.hpp"
#include "services/worker/work_folder.hpp"

namespace stet::cli {

/// What the user says of a worker: `stet worker`, or the one that follows a run.
struct worker_options {
  std::uint32_t slots = 8;
  std::vector<std::string> passed_env;
  std::vector<std::string> secrets;
  std::vector<std::string> offers;
  std::vector<std::string> labels;
};

void add_worker_flags(const syntax& command, worker_options& options);

/// Returns the labels of `--label`, without the machine's own.
result<std::vector<v1::Label>> labels_of(const worker_options& options);

/// Returns a worker's settings. The caller adds its run or queues, and how it warns.
result<worker::settings> worker_settings(const client::endpoint& server,
                                         const worker_options& options);

}  // namespace stet::cli
