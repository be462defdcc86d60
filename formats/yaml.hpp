#pragma once

#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "core/workflow/document.hpp"

namespace stet::formats {

/// Reads one YAML 1.2 or JSON document in UTF-8, resolving aliases and `<<`.
/// It gives null if the text cannot be read to its end, and may add problems either way.
/// Its nodes' places name `file`.
workflow::node_ptr read_yaml(std::string_view text, const limits& bounds,
                             std::vector<workflow::problem>& problems, std::size_t file = 0);

/// The document's value, or its problems.
result<value> read_yaml_value(std::string_view file, std::string_view text, const limits& bounds);

}  // namespace stet::formats
