#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "core/workflow/document.hpp"

namespace stet::formats {

struct named_text {
  std::string name;
  std::string text;
};

/// `file:line:column: message` above its source line.
std::string describe_problem(const std::vector<named_text>& files, workflow::place location,
                             std::string_view message);

/// One error that describes every problem. Sorts `problems` by place, and fills in their files'
/// names.
error describe_problems(const std::vector<named_text>& files,
                        std::vector<workflow::problem>& problems);

}  // namespace stet::formats
