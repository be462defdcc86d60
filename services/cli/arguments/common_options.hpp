#pragma once

#include <string>

namespace stet::cli {

/// The flags that commands share. Each command's own options derive from this.
struct common_options {
  bool json = false;
  std::string server;
  std::string team;
  /// Only `serve` and `worker` have this flag, and `main` words their errors by it.
  std::string log_format;
  /// Whether agents that a reboot ended are brought back first. The command's declaration sets it.
  bool resumes_agents = true;
};

struct single_run_options : common_options {
  std::string run;
};

struct file_options : common_options {
  std::string file;
};

}  // namespace stet::cli
