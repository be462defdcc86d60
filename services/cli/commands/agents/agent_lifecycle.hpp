#pragma once

#include <string>

namespace stet::cli {

/// Is the minder of an agent, until that ends.
int run_minder(const std::string& address, bool resumes);

/// It says what could not be brought back, and does nothing inside a task or an agent.
void resume_agents_after_boot();

}  // namespace stet::cli
