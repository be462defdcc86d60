#pragma once

#include "formats/definition.hpp"
#include "services/cli/arguments/common_options.hpp"

/// What exploring a workflow finds, for people and for programs.
namespace stet::cli {

/// Prints each in full, and gives the exit code of `check`.
int report_findings(const options& given, const formats::loaded_workflow& loaded);

/// A line for each, before a run that goes ahead all the same.
void warn_of_findings(const formats::loaded_workflow& loaded);

}  // namespace stet::cli
