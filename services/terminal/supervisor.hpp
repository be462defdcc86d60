#pragma once

#include <functional>
#include <memory>

#include "services/client/endpoint.hpp"
#include "services/terminal/state_folder.hpp"

/// A minder is a background process that looks after one agent, using only the public API. It needs
/// neither the command that started it nor any one server to stay.
namespace stet::terminal::supervisor {

/// `stet` with this argument, an agent's address and `fresh` or `resume`. Its descriptors after the
/// first three are the berth's lock, and a pipe that it closes once the program has started or
/// writes its error to.
inline constexpr std::string_view argument = "internal-minder";

/// Both return once the program has started.
status start(const state_folder& state_dir, const launch& spec, bool resumes);
status resume(const state_folder& state_dir);

/// After a reboot, brings back all the agents of a home. At any other time it only reads two files.
std::vector<error> resume_after_boot(const home& stet_home);

/// What a minder takes from the worker's side of Stet.
struct worker_callbacks {
  std::function<std::function<std::string(std::string_view)>(const os::environment&)> mask_for;
  /// Serves the agent's queues for as long as what it gives is kept.
  std::function<result<std::shared_ptr<void>>(const state_folder&, const launch&, const client::endpoint&)>
      serve_queues;
};

int run(const std::string& address, bool resumes, const worker_callbacks& callbacks);

}  // namespace stet::terminal::minder
