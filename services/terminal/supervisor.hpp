#pragma once

#include <functional>
#include <memory>

#include "services/client/endpoint.hpp"
#include "services/terminal/state_folder.hpp"

/// An agent's supervisor, which the manual calls its minder, is a background process that uses only
/// the public API. It outlives the command that started it, and any one server.
namespace stet::terminal::supervisor {

/// A supervisor is `stet` with this argument, an agent's address and `fresh` or `resume`.
/// Descriptor 3 is the state folder's lock. Descriptor 4 is a pipe, which it closes once the
/// program has started, or writes its error to.
inline constexpr std::string_view argument = "internal-minder";

/// Spawn a supervisor, from a new launch or the saved one, and return once the program has started.
status start(const state_folder& state_dir, const launch& spec, bool resumes);
status resume(const state_folder& state_dir);

/// Resumes all of a home's agents if the machine has rebooted; otherwise it only reads two files.
std::vector<error> resume_after_boot(const home& stet_home);

/// What a supervisor needs of `services/worker`, which it cannot include.
struct worker_callbacks {
  std::function<std::function<std::string(std::string_view)>(const os::environment&)> mask_for;
  /// Serves the agent's queues until the returned handle is dropped.
  std::function<result<std::shared_ptr<void>>(const state_folder&, const launch&,
                                              const client::endpoint&)>
      serve_queues;
};

int run(const std::string& address, bool resumes, const worker_callbacks& callbacks);

}  // namespace stet::terminal::supervisor
