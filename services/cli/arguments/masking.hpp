#pragma once

#include <string>

#include "os/process.hpp"

namespace stet::cli {

/// Returns `text` with the credentials and secrets of `env` masked, if `env` is a task's or an
/// agent's. What those say goes into the log, where their secrets must not.
std::string without_secrets(const std::string& text,
                            const os::environment& env = os::own_environment());

}  // namespace stet::cli
