#include "services/cli/commands/command.hpp"
#include "services/mcp/server.hpp"

namespace stet::cli {
namespace {

result<int> mcp_command(const common_options& options) {
  const std::uint64_t longest = STET_TRY(configured_limits()).message;
  const mcp::upstream stet_server{options.server, options.team,
                                  [&options] { return server_of(options); }};
  mcp::tool_set tools = STET_TRY(mcp::tool_set::load(stet_server));
  if (is_terminal(STDIN_FILENO))
    print_progress(
        "This is a server for an agent to start, as in `claude mcp add stet -- stet mcp`. Ctrl-D "
        "ends it.\n");
  mcp::serve_stdio(std::move(tools), longest, print_json);
  return 0;
}

}  // namespace

void add_mcp(const syntax& stet) {
  stet.add("mcp", "Serve an agent over MCP, on standard input and output", mcp_command);
}

}  // namespace stet::cli
