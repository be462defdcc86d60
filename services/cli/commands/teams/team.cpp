#include "base/text.hpp"
#include "core/team/rights.hpp"
#include "core/value/json.hpp"
#include "core/value/spend.hpp"
#include "formats/yaml.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/commands/teams/policy_yaml.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"

namespace stet::cli {
namespace {

result<v1::GetTeamResponse> get_team(const options& given) {
  return STET_TRY(connect_to(given)).call<v1::GetTeamResponse>(v1::GetTeamRequest());
}

struct expense {
  v1::Spend spent;
  std::uint64_t attempts = 0;
};

/// By team, workflow and model; those that are not asked for are empty.
using expenses = std::map<std::array<std::string, 3>, expense>;
const std::vector<std::string> groupings = {"team", "workflow", "model"};

status add_expenses(client::client api, const options& given, const std::string& team,
                    const std::vector<std::string>& by, expenses& all) {
  v1::SpendingRequest request;
  request.set_since_us(STET_TRY(time_of("--since", given.since)));
  request.set_until_us(STET_TRY(time_of("--until", given.until)));
  const auto found = STET_TRY(api.call<v1::SpendingResponse>(request));
  for (const v1::SpendingResponse::Line& line : found.lines()) {
    std::array names = {team, line.workflow(), line.model()};
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (std::ranges::count(by, groupings[at]) == 0) names.at(at).clear();
    }
    expense& sum = all[names];
    add_to(sum.spent, line.spent());
    sum.attempts += line.attempts();
  }
  return {};
}

}  // namespace

result<int> team_list_command(const options& given) {
  client::client api(STET_TRY(server_of(given)).for_team(team::of_the_server));
  const auto found = STET_TRY(api.call<v1::ListTeamsResponse>(v1::ListTeamsRequest()));
  std::vector<row> rows = {heading({"TEAM", "MEMBERS", "MOST SHARE"})};
  for (const v1::ListTeamsResponse::Team& each : found.teams()) {
    rows.push_back({{each.name()}, {cat(each.members())}, {cat(each.most_share())}});
    if (given.json) print_json(record_by_schema(each));
  }
  print_table(given, rows, "");
  return 0;
}

result<int> team_show_command(const options& given) {
  const v1::GetTeamResponse found = STET_TRY(get_team(given));
  if (given.json) {
    print_json(value::map{{"name", found.name()},
                          {"most_share", found.most_share()},
                          {"policy", record_by_schema(found.policy())}});
  } else {
    print(plain(found.files().empty() ? as_yaml(found.name(), found.policy())
                                      : found.files(0).text()));
  }
  return 0;
}

result<int> team_apply_command(const options& given) {
  const client::endpoint server = STET_TRY(server_of(given));
  const formats::given_file file = STET_TRY(open_named_file(given.file, server.bounds()));
  const result<v1::PolicyApplied> read = formats::load_policy(file, given.team, server.bounds());
  if (!read && given.json) return read.failure();
  if (!read) {
    print_progress(plain(read.failure().message) + "\n");
    return 2;
  }
  const std::string name =
      to_text(STET_TRY(formats::read_yaml_value(file.path, file.text, server.bounds()))["team"]);
  STET_TRY(team::check_name(name));
  v1::ApplyPolicyRequest request;
  *request.mutable_files() = read->files();
  client::client api(server.for_team(name));
  const value sequence =
      given.dry_run ? value() : STET_TRY(change<v1::ApplyPolicyResponse>(api, given, request));
  print_result(given,
               {{"team", name}, {"members", read->policy().members_size()}, {"sequence", sequence}},
               cat(given.dry_run ? "Checked" : "Applied", " the policy of ", name, ", with ",
                   counted(read->policy().members_size(), "member")));
  return 0;
}

result<int> team_share_command(const options& given) {
  const auto most = number_in<std::uint32_t>(given.share);
  if (!most) return invalid("the most share is a whole number from 0, such as 10");
  STET_TRY(team::check_name(given.name));
  v1::SetShareRequest request;
  request.set_most_share(*most);
  client::client api(STET_TRY(server_of(given)).for_team(given.name));
  STET_TRY(change<v1::SetShareResponse>(api, given, request));
  print_result(given, {{"team", given.name}, {"most_share", *most}},
               cat("A queue of ", given.name, " has a share of at most ", *most));
  return 0;
}

result<int> team_webhooks_command(const options& given) {
  const v1::GetTeamResponse found = STET_TRY(get_team(given));
  std::vector<row> rows = {heading({"WEBHOOK", "URL", "SECRET", "FAULT"})};
  for (const v1::GetTeamResponse::Webhook& each : found.webhooks()) {
    rows.push_back({{each.name()}, {each.url()}, {each.secret()}, {each.fault(), tone::bad}});
    if (given.json)
      print_json(value::map{{"name", each.name()},
                            {"url", each.url()},
                            {"secret", each.secret()},
                            {"fault", or_null(each.fault())}});
  }
  print_table(given, rows, "The team has no webhook, or you are not its administrator.");
  return 0;
}

result<int> spend_command(const options& given) {
  const std::vector<std::string>& by = given.groupings.empty() ? groupings : given.groupings;
  if (const auto unknown = lacking(by, groupings); !unknown.empty())
    return invalid("there is no spend by `", unknown.front(), "`",
                   suggest(unknown.front(), groupings));
  client::client api = STET_TRY(connect_to(given));
  std::vector<std::string> teams;
  if (given.all) {
    const auto all = STET_TRY(api.with(api.server().for_team(team::of_the_server))
                                  .call<v1::ListTeamsResponse>(v1::ListTeamsRequest()));
    for (const auto& each : all.teams()) teams.push_back(each.name());
  } else {
    teams.push_back(STET_TRY(api.call<v1::IdentifyResponse>(v1::IdentifyRequest())).team());
  }
  expenses all;
  for (const std::string& each : teams)
    STET_TRY(add_expenses(api.with(api.server().for_team(each)), given, each, by, all));

  std::vector<row> rows = {heading({"TEAM", "WORKFLOW", "MODEL", "SPENT", "TOKENS", "ATTEMPTS"})};
  for (const auto& [names, sum] : all) {
    rows.push_back({{names[0]},
                    {names[1]},
                    {names[2]},
                    {dollars(sum.spent.usd())},
                    {cat(sum.spent.tokens())},
                    {cat(sum.attempts)}});
    if (given.json)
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
  print_table(given, rows, "Nothing has been spent in that time.");
  return 0;
}

}  // namespace stet::cli
