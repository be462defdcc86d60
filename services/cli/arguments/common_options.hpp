#pragma once

#include <string>

namespace stet::cli {

/// The flags that commands share. Each command's own options derive from this.
struct common_options {
  bool json = false;
  std::string server;
  std::string team;
  /// `--log-format`, of `serve` and `worker`. With `json`, an error too is a line of the log.
  std::string log_format;
  /// Whether to bring back agents that a reboot ended, before the command runs. It is no flag.
  bool resumes_agents = true;
};

struct single_run_options : common_options {
  std::string run;
};

struct file_options : common_options {
  std::string file;
};

}  // namespace stet::cli
