#pragma once

#include "formats/definition.hpp"
#include "services/worker/workshop.hpp"

namespace stet::cli {

/// Whether this worker has the programs and keys that the workflow's agents, and its children's,
/// will need. The error has a line for each role that lacks one.
status check_agents(const formats::loaded_workflow& loaded, const worker::settings& terms);

}  // namespace stet::cli
