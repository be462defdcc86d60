// `stet team`. Its `create` is in token.cpp, since that makes a token.

#include "core/team/rights.hpp"
#include "formats/yaml.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/teams/policy_yaml.hpp"

namespace stet::cli {
namespace {

struct team_options : common_options {
  std::string name;
  std::string file;
  std::string share;
  bool dry_run = false;
};

result<int> team_list_command(const team_options& options) {
  client::client api(STET_TRY(server_of(options)).for_team(team::of_the_server));
  const auto found = STET_TRY(api.call<v1::ListTeamsResponse>(v1::ListTeamsRequest()));
  std::vector<row> rows = {heading({"TEAM", "MEMBERS", "MOST SHARE"})};
  for (const v1::ListTeamsResponse::Team& each : found.teams()) {
    rows.push_back({{each.name()}, {cat(each.members())}, {cat(each.most_share())}});
    if (options.json) print_json(record_by_schema(each));
  }
  return print_table(options, rows, "");
}

result<int> team_show_command(const team_options& options) {
  const auto found = STET_TRY(call_server<v1::GetTeamResponse>(options, v1::GetTeamRequest()));
  const std::string text =
      found.files().empty() ? policy_as_yaml(found.name(), found.policy()) : found.files(0).text();
  return print_document(options,
                        {{"name", found.name()},
                         {"most_share", found.most_share()},
                         {"policy", record_by_schema(found.policy())}},
                        plain(text));
}

result<int> team_apply_command(const team_options& options) {
  const client::endpoint server = STET_TRY(server_of(options));
  const formats::input_file file = STET_TRY(open_named_file(options.file, server.bounds()));
  const result<v1::PolicyApplied> read = formats::load_policy(file, options.team, server.bounds());
  if (!read && options.json) return read.failure();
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
      options.dry_run ? value() : STET_TRY(send_change<v1::ApplyPolicyResponse>(api, request));
  return print_result(
      options, {{"team", name}, {"members", read->policy().members_size()}, {"sequence", sequence}},
      cat(options.dry_run ? "Checked" : "Applied", " the policy of ", name, ", with ",
          counted(read->policy().members_size(), "member")));
}

result<int> team_share_command(const team_options& options) {
  const auto most = number_in<std::uint32_t>(options.share);
  if (!most) return invalid("the most share is a whole number from 0, such as 10");
  STET_TRY(team::check_name(options.name));
  v1::SetShareRequest request;
  request.set_most_share(*most);
  client::client api(STET_TRY(server_of(options)).for_team(options.name));
  STET_TRY(send_change<v1::SetShareResponse>(api, request));
  return print_result(options, {{"team", options.name}, {"most_share", *most}},
                      cat("A queue of ", options.name, " has a share of at most ", *most));
}

result<int> team_webhooks_command(const team_options& options) {
  const auto found = STET_TRY(call_server<v1::GetTeamResponse>(options, v1::GetTeamRequest()));
  std::vector<row> rows = {heading({"WEBHOOK", "URL", "SECRET", "FAULT"})};
  for (const v1::GetTeamResponse::Webhook& each : found.webhooks()) {
    rows.push_back({{each.name()}, {each.url()}, {each.secret()}, {each.fault(), tone::bad}});
    if (options.json)
      print_json(value::map{{"name", each.name()},
                            {"url", each.url()},
                            {"secret", each.secret()},
                            {"fault", or_null(each.fault())}});
  }
  return print_table(options, rows, "The team has no webhook, or you are not its administrator.");
}

}  // namespace

void add_team(const syntax& team) {
  team.add("list", "List the server's teams", team_list_command);
  team.add("show", "Print the team's policy", team_show_command);
  const auto apply = team.add("apply", "Replace the team's policy", team_apply_command);
  apply.text("FILE", "", apply->file, "The policy file").required();
  apply.flag("--dry-run", apply->dry_run, "Only check the file");
  const auto share = team.add(
      "share", "Set the most that a team's queue may claim of the common pool", team_share_command);
  share.text("NAME", "", share->name, "The team").required();
  share.text("MOST", "", share->share, "The largest `share`, or 0 for none (10)").required();
  team.add("webhooks", "List the team's webhooks, with their secrets and faults",
           team_webhooks_command);
}

}  // namespace stet::cli
