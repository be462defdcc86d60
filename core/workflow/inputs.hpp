#pragma once

#include <string_view>

#include "core/workflow/model.hpp"

namespace stet::workflow {

/// Checks a run's input against the workflow's schemas, and fills in the defaults.
/// The error has a line for each faulty input.
result<value> complete_input(const model& flow, const value& supplied);

/// Reads `text` from the command line as the type that the input's schema asks for.
value convert_input(const model& flow, std::string_view name, const std::string& text);

}  // namespace stet::workflow
