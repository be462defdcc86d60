#include "services/cli/commands/command.hpp"
#include "services/cli/output/agent_records.hpp"
#include "services/cli/remote/agents.hpp"

namespace stet::cli {
namespace {

struct agent_list_options : common_options {
  std::string run;
  bool all = false;
};

result<int> agent_list_command(const agent_list_options& options) {
  client::client api = STET_TRY(connect_as_agent(options));
  const std::vector<v1::Agent> agents = STET_TRY(list_agents(api, options.run, options.all));
  if (options.json) {
    for (const v1::Agent& each : agents) print_json(record_of(each));
  }
  return print_table(options, agent_rows(agents),
                     "No agents; start one with `stet agent start NAME -- COMMAND`.");
}

}  // namespace

void add_agent_list(const syntax& agent) {
  const auto list = agent.add("list", "List agents, worst first", agent_list_command);
  list.text("--run", "RUN", list->run, "Only this run's roles");
  list.flag("--all", list->all, "Also standing agents that have been stopped");
}

}  // namespace stet::cli
