#pragma once

#include <string>

#include "os/process.hpp"

namespace stet::cli {

/// Returns `text` with the credentials and secrets of `env` masked, if `env` is a task's or an
/// agent's. Text from a task or an agent goes into the event log, which must hold no secret.
std::string without_secrets(const std::string& text,
                            const os::environment& env = os::own_environment());

}  // namespace stet::cli
