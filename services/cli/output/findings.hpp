#pragma once

#include "formats/definition.hpp"
#include "services/cli/arguments/common_options.hpp"

/// What exploring a workflow finds, for people and for programs.
namespace stet::cli {

/// Prints each finding in full. Returns the exit code of `stet check`.
int report_findings(const common_options& options, const std::string& path,
                    const formats::loaded_workflow& loaded);

/// Prints a warning for each of the first few findings, for a command that goes ahead anyway.
void warn_of_findings(const formats::loaded_workflow& loaded);

}  // namespace stet::cli
