#pragma once

#include "services/cli/start/start_request.hpp"

namespace stet::cli {

struct backlog_options : start_options {
  std::string tickets;
  std::uint32_t at_once = 4;
  bool lands = false;
  std::string onto;
};

/// `stet do --each`: a run of the workflow `file` for each ticket. Returns the exit code.
result<int> work_through_backlog(const backlog_options& options);

}  // namespace stet::cli
