#include "core/value/spend.hpp"
#include "core/team/rights.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct spend_options : common_options {
  std::string since;
  std::string until;
  std::vector<std::string> groupings;
  bool all = false;
};

struct expense {
  v1::Spend spent;
  std::uint64_t attempts = 0;
};

/// By team, workflow and model; those that are not asked for are empty.
using expenses = std::map<std::array<std::string, 3>, expense>;
const std::vector<std::string> groupings = {"team", "workflow", "model"};

status add_expenses(client::client api, const spend_options& options, const std::string& team,
                    const std::vector<std::string>& chosen_groupings, expenses& all) {
  v1::SpendingRequest request;
  request.set_since_us(STET_TRY(read_time_flag("--since", options.since)));
  request.set_until_us(STET_TRY(read_time_flag("--until", options.until)));
  const auto found = STET_TRY(api.call<v1::SpendingResponse>(request));
  for (const v1::SpendingResponse::Line& line : found.lines()) {
    std::array names = {team, line.workflow(), line.model()};
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (std::ranges::count(chosen_groupings, groupings[at]) == 0) names.at(at).clear();
    }
    expense& sum = all[names];
    add_to(sum.spent, line.spent());
    sum.attempts += line.attempts();
  }
  return {};
}

result<int> spend_command(const spend_options& options) {
  const std::vector<std::string>& by = options.groupings.empty() ? groupings : options.groupings;
  for (const std::string& each : by) STET_TRY(check_choice("spend by", each, groupings));
  client::client api = STET_TRY(connect_to(options));
  std::vector<std::string> teams;
  if (options.all) {
    const auto all = STET_TRY(api.with(api.server().for_team(team::of_the_server))
                                  .call<v1::ListTeamsResponse>(v1::ListTeamsRequest()));
    for (const auto& each : all.teams()) teams.push_back(each.name());
  } else {
    teams.push_back(STET_TRY(api.call<v1::IdentifyResponse>(v1::IdentifyRequest())).team());
  }
  expenses all;
  for (const std::string& each : teams)
    STET_TRY(add_expenses(api.with(api.server().for_team(each)), options, each, by, all));

  std::vector<row> rows = {heading({"TEAM", "WORKFLOW", "MODEL", "SPENT", "TOKENS", "ATTEMPTS"})};
  for (const auto& [names, sum] : all) {
    rows.push_back({{names[0]},
                    {names[1]},
                    {names[2]},
                    {dollars(sum.spent.usd())},
                    {cat(sum.spent.tokens())},
                    {cat(sum.attempts)}});
    if (options.json)
      print_json(value::map{{"team", or_null(names[0])},
                            {"workflow", or_null(names[1])},
                            {"model", or_null(names[2])},
                            {"usd", sum.spent.usd()},
                            {"tokens", sum.spent.tokens()},
                            {"attempts", sum.attempts}});
  }
  for (std::ptrdiff_t at = std::ssize(groupings) - 1; at >= 0; --at) {
    if (std::ranges::count(by, groupings[at]) > 0) continue;
    for (row& each : rows) each.erase(each.begin() + at);
  }
  return print_table(options, rows, "Nothing has been spent in that time.");
}

}  // namespace

void add_spend(const syntax& stet) {
  const auto spend =
      stet.add("spend", "Show what has been spent, by team, workflow and model", spend_command);
  spend.text("--since", "TIME", spend->since,
             "From that day on, in UTC, such as 7d or 2030-01-31 (this month)");
  spend.text("--until", "TIME", spend->until, "Up to and including that day");
  spend.words("--by", "WHAT", spend->groupings, "Only by these of team, workflow and model");
  spend.flag("--all", spend->all, "Of all teams, for an administrator of the server");
}

}  // namespace stet::cli
