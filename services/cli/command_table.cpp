#include "services/cli/grammar/grammar.hpp"
#include "services/protocol/version.hpp"

namespace stet::cli {
namespace {

constexpr const char* epilogue = R"(
`run`, `resume` and `wait` exit with the outcome: 0 accepted, 10 rejected, 11 blocked,
12 exhausted, 13 escalated, 14 cancelled. 2 is bad usage or an invalid file, 1 any other failure.
`stet COMMAND --help` tells more.)";

std::unique_ptr<grammar::parser> parser_of_stet() {
  auto made = std::make_unique<grammar::parser>(
      "stet", "Stet runs agents' work, and accepts it only when evidence proves it.",
      std::string(version()));
  const auto list = [stet = made->root()](const char* heading, auto... parts) {
    (parts(stet.under(heading), stet.given()), ...);
  };
  list("Run", grammar::add_running);
  list("Decide", grammar::add_people, grammar::add_ideas);
  list("Agents and mail", grammar::add_agents, grammar::add_reporting, grammar::add_mail);
  list("Inspect", grammar::add_inspecting);
  list("Take the work", grammar::add_subjects);
  list("Audit and reuse", grammar::add_history);
  list("Write and check files", grammar::add_checking);
  list("Share a server", grammar::add_teams, grammar::add_catalog);
  list("Operate", grammar::add_serving, grammar::add_operating);
  made->end_help_with(epilogue);
  return made;
}

}  // namespace

outline outline_of_stet() { return parser_of_stet()->whole(); }

std::variant<invocation, int> parse_arguments(int count, char** arguments) {
  return parser_of_stet()->parse(count, arguments);
}

}  // namespace stet::cli
