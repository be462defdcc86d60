#pragma once

#include "services/client/client.hpp"

/// The project that the current folder lies in.
namespace stet::cli {

/// Returns the path from the current folder to the nearest stet.yaml.
result<std::string> find_project_workflow();

/// Returns `id`, or if that is empty, the id of the latest run that was started on this project.
result<std::string> resolve_run(client::client& api, const std::string& id);

}  // namespace stet::cli
