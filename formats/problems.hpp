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

/// One error with each problem as `file:line:column: message` above its source line. It puts the
/// problems in the files' order, and gives each its file's name.
error describe_problems(const std::vector<named_text>& files,
                        std::vector<workflow::problem>& problems);

}  // namespace stet::formats
