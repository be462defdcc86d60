#include <unistd.h>

#include "services/cli/commands/command.hpp"
#include "services/cli/remote/agents.hpp"
#include "services/terminal/tmux.hpp"

namespace stet::cli {
namespace {

struct attach_options : common_options {
  std::string agent;
  bool read_only = false;
};

result<int> attach_command(const attach_options& options) {
  client::client api = STET_TRY(connect_to(options));
  auto look = new_request<v1::ScreenRequest>();
  look.set_agent(valid_utf8(options.agent));
  const v1::Agent agent = STET_TRY(get_agent(api, options.agent));
  const v1::Terminal& there = agent.terminal();
  const terminal::state_folder place(STET_TRY(home::find()), agent.address());
  if (agent.alive() && agent.has_terminal() &&
      (there.host() != os::host_name() || there.home() != place.stet_home().root().native()))
    return fail(
        errc::failed_precondition, "`", agent.address(), "` is on ", there.host(),
        "; join it with `",
        there.host() == os::host_name() ? "" : cat("ssh -t ", shell_word(there.host()), " "),
        "STET_HOME=", shell_word(there.home()), " stet attach ", agent.address(),
        options.read_only ? " --read-only" : "",
        api.server().local() != nullptr ? "" : " --server " + shell_word(api.server().url()),
        "`, or from here use `stet agent read` and `stet agent prompt`");
  if (agent.alive() && agent.has_terminal() && ::isatty(STDIN_FILENO) == 0)
    return fail(
        errc::failed_precondition,
        "attaching needs a terminal; without one use `stet agent read` and `stet agent prompt`");
  look.set_marks_seen(!options.read_only);
  STET_TRY(api.call<v1::ScreenResponse>(look));
  return terminal::tmux(place).attach(options.read_only);
}

}  // namespace

void add_attach(const syntax& stet) {
  const auto attach =
      add_on_agent(stet, "attach", "Join an agent's terminal; Ctrl-B D leaves it", attach_command);
  attach.flag("--read-only", attach->read_only, "Only watch");
}

}  // namespace stet::cli
