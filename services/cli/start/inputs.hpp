#pragma once

#include "base/limits.hpp"
#include "core/value/value.hpp"
#include "core/workflow/model.hpp"
#include "services/cli/parser/syntax.hpp"

namespace stet::cli {

/// `-i`, `--inputs` and `--priority`, of a command that starts or schedules a run.
struct input_options {
  std::vector<std::string> inputs;
  std::string inputs_file;
  std::int32_t priority = 0;
};

void add_input_flags(const syntax& command, input_options& options);

/// Returns the inputs of `--inputs` and `-i`, checked against the workflow but with no defaults.
result<value> gather_input(const input_options& options, const workflow::model& flow,
                           const limits& bounds);

}  // namespace stet::cli
