#pragma once

#include "services/cli/arguments/common_options.hpp"
#include "services/client/client.hpp"

/// The project that the current folder lies in.
namespace stet::cli {

/// The nearest stet.yaml, by its path from here.
result<std::string> find_project_workflow();

/// The run that the command names, or else the latest that was started on this project.
result<std::string> run_meant_by(client::client& api, const options& given);

}  // namespace stet::cli
