// `stet manual`: the manual page, made from what `--help` knows.

#include "services/cli/command_table.hpp"
#include "services/cli/commands/command.hpp"
#include "services/protocol/version.hpp"

namespace stet::cli {
namespace {

constexpr const char* opening = R"(.SH NAME
stet \- run agents' work, and accept it only when evidence proves it
.SH SYNOPSIS
.B stet
.I COMMAND
.RI [ ARGUMENT ]...
.SH DESCRIPTION
Stet drives each run through the state machine of its workflow file, and accepts it only when healthy
evidence proves its contract.
Every step is in an event log, which can be replayed and audited.
.PP
Every command takes
.B \-\-json
and
.BR \-\-help .
Those that call a server take
.BI \-\-server " URL"
and
.BI \-\-team " NAME" ;
with no server named, the first command starts one for this user.
)";

constexpr const char* closing = R"(.SH EXIT STATUS
.BR run ,
.B resume
and
.B wait
exit with the outcome: 0 accepted, 10 rejected, 11 blocked, 12 exhausted, 13 escalated, 14 cancelled.
For every command, 2 is bad usage or an invalid file, and 1 any other failure.
.SH ENVIRONMENT
.TP
.B STET_HOME
The folder with the log, the artifacts and workers' checkouts; by default
.IR ~/.local/state/stet .
.TP
.BR STET_SERVER ", " STET_TEAM
A shared server, and the team to call for.
.TP
.BR STET_TOKEN ", " STET_TOKEN_FILE
A token or a JWT for that server, or a file that has one.
.TP
.B STET_CA_FILE
The authority of that server's certificate.
.TP
.B STET_LIMITS
Changes to the limits, such as
.BR report=1GiB,lease=10s .
.SH SEE ALSO
The whole manual is in
.IR share/doc/stet ,
beside this page's folder.
)";

std::string escaped(std::string_view text) {
  std::string made = "\\&";
  for (const char each : text)
    made += each == '-'    ? "\\-"
            : each == '\\' ? "\\e"
            : each == '`'  ? "\\(ga"
            : each == '\'' ? "\\(aq"
                           : cat(each);
  return made;
}

bool is_common(const outline::argument& parameter) {
  static const std::set<std::string> common = {"--help", "--json", "--server", "--team"};
  return !parameter.flags.empty() && common.contains(parameter.flags.back());
}

std::string manual_entry(const outline& command, const std::string& prefix) {
  const std::string name = cat(prefix, " ", command.name);
  std::string text;
  for (const outline& each : command.commands) text += manual_entry(each, name);
  if (!command.commands.empty()) return text;
  std::string places;
  for (const outline::argument& each : command.arguments) {
    if (each.flags.empty())
      places += each.is_required ? " " + each.kind : cat(" [", each.kind, "]");
    if (!is_common(each))
      text += cat(".TP\n\\fB", escaped(join(each.flags)), "\\fR", each.flags.empty() ? "" : " ",
                  "\\fI", escaped(each.kind), "\\fR\n", escaped(each.purpose), ".\n");
  }
  return cat(".TP\n\\fB", escaped(name), "\\fR\\fI", escaped(places), "\\fR\n",
             escaped(command.purpose), ".\n", text.empty() ? "" : cat(".RS\n", text, ".RE\n"));
}

result<int> manual_command(const common_options& /*options*/) {
  std::string page = cat(".TH STET 1 \"\" \"stet ", version(), "\" \"User Commands\"\n", opening,
                         ".SH COMMANDS\n");
  std::string group;
  for (const outline& each : outline_of_stet().commands) {
    if (std::exchange(group, each.group) != each.group) page += cat(".SS ", escaped(group), "\n");
    page += manual_entry(each, "stet");
  }
  print(page + closing);
  return 0;
}

}  // namespace

void add_manual(const syntax& stet) {
  const auto manual = stet.add_offline("manual", "Print the manual page, in roff", manual_command);
  manual.hide();
  manual->resumes_agents = false;
}

}  // namespace stet::cli
