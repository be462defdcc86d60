// `stet token`, `team create` and `whoami`. A token is made here; the server gets only its hash.

#include "core/team/rights.hpp"
#include "services/cli/commands/command.hpp"
#include "services/protocol/tokens.hpp"

namespace stet::cli {
namespace {

struct token_options : common_options {
  std::string new_team;
  std::string principal;
  std::vector<std::string> permissions;
  std::vector<std::string> queues;
  std::string expires;
  std::string id;
  std::string reason;
};

std::string describe_rights(const v1::Rights& rights) {
  std::vector<std::string> parts = team::permissions_in(rights);
  if (!rights.roles().empty()) parts.push_back("only as " + join(rights.roles(), " or "));
  if (!rights.queues().empty()) parts.push_back("work for " + join(rights.queues(), " and "));
  return join(parts);
}

value::map record_of_token(const v1::Token& token) {
  return {{"id", team::id_of(token)},
          {"principal", token.principal()},
          {"may", token.has_scope() ? list_of(team::permissions_in(token.scope())) : value()},
          {"queues", list_of(token.scope().queues())},
          {"expires", format_time(token.expires_us())},
          {"issued", format_time(token.issued_us())},
          {"issued_by", token.issued_by()}};
}

template <class Response, class Request>
result<int> issue(const token_options& options, client::client api, const std::string& team,
                  Request request) {
  const std::string secret = tokens::make(team);
  request.set_request_id(os::random_hex());
  v1::Token& asked = *request.mutable_token();
  asked.set_hash(tokens::hash_of(secret));
  asked.set_principal(valid_utf8(options.principal));
  if (const std::optional<duration> life = parse_duration(options.expires); life > duration()) {
    asked.set_expires_us(later(os::now(), *life));
  } else if (!options.expires.empty()) {
    return invalid("--expires takes a duration, such as 12h or 90d");
  }
  const v1::Token made = STET_TRY(api.call<Response>(request)).token();
  value::map record = record_of_token(made);
  record.insert({{"token", secret}, {"team", team}});
  print_hint(options, "The token ", team::id_of(made), " of `", made.principal(), "` in the team `",
             team, "` lasts until ", format_time(made.expires_us()).substr(0, 10),
             ". It is shown only now.");
  return print_result(options, record, secret);
}

result<int> team_create_command(const token_options& options) {
  STET_TRY(team::check_name(options.new_team));
  return issue<v1::CreateTeamResponse>(
      options, client::client(STET_TRY(server_of(options)).for_team(options.new_team)),
      options.new_team, v1::CreateTeamRequest());
}

result<int> token_create_command(const token_options& options) {
  v1::IssueTokenRequest request;
  for (const std::string& each : options.permissions)
    STET_TRY(team::permit(*request.mutable_token()->mutable_scope(), each));
  // Both are done in a human role.
  if (request.token().scope().amends() || request.token().scope().waives())
    request.mutable_token()->mutable_scope()->set_approves(true);
  for (const std::string& each : options.queues)
    request.mutable_token()->mutable_scope()->add_queues(valid_utf8(each));
  client::client api = STET_TRY(connect_to(options));
  const std::string team = STET_TRY(api.call<v1::IdentifyResponse>(v1::IdentifyRequest())).team();
  return issue<v1::IssueTokenResponse>(options, std::move(api), team, request);
}

result<int> token_list_command(const token_options& options) {
  auto found = STET_TRY(call_server<v1::ListTokensResponse>(options, v1::ListTokensRequest()));
  std::ranges::sort(*found.mutable_tokens(), {}, &v1::Token::issued_us);
  std::vector<row> rows = {heading({"ID", "PRINCIPAL", "MAY", "EXPIRES", "ISSUED BY"})};
  for (const v1::Token& each : found.tokens()) {
    rows.push_back({{team::id_of(each)},
                    {each.principal()},
                    {each.has_scope() ? describe_rights(each.scope()) : "as a member"},
                    {format_time(each.expires_us()).substr(0, 10)},
                    {each.issued_by(), tone::dim}});
    if (options.json) print_json(record_of_token(each));
  }
  return print_table(options, rows, "The team has no token.");
}

result<int> token_revoke_command(const token_options& options) {
  v1::RevokeTokenRequest request;
  request.set_id(tokens::team_of(options.id) ? tokens::hash_of(options.id).substr(0, 12)
                                             : valid_utf8(options.id));
  request.set_reason(valid_utf8(options.reason));
  client::client api = STET_TRY(connect_to(options));
  const std::uint64_t sequence = STET_TRY(send_change<v1::RevokeTokenResponse>(api, request));
  return print_result(options, {{"id", request.id()}, {"sequence", sequence}},
                      cat("Revoked ", request.id(), " on every node"));
}

result<int> whoami_command(const token_options& options) {
  const auto self = STET_TRY(call_server<v1::IdentifyResponse>(options, v1::IdentifyRequest()));
  const std::string rights = plain_line(describe_rights(self.rights()));
  return print_result(options,
                      {{"team", self.team()},
                       {"principal", self.principal()},
                       {"may", list_of(team::permissions_in(self.rights()))},
                       {"roles", list_of(self.rights().roles())},
                       {"queues", list_of(self.rights().queues())},
                       {"expires", time_or_null(self.expires_us())}},
                      cat(plain_line(self.principal()), " in the team ", self.team(),
                          rights.empty() ? "" : ", and may ", rights));
}

}  // namespace

void add_team_create(const syntax& team) {
  const auto create = team.add("create", "Make a team, and print its first administrator's token",
                               team_create_command);
  create
      .text("NAME", "", create->new_team, "Its name; `stet` is that of the server's administrators")
      .required();
  create.text("--admin", "PRINCIPAL", create->principal, "Its first administrator").required();
  create.text("--expires", "TIME", create->expires, "How long the token lasts (90d)");
}

void add_token_and_whoami(const syntax& stet) {
  const syntax token = stet.add_family("token", "Make, list or revoke the team's tokens");
  const auto create =
      token.add("create", "Print a new token, which no server stores", token_create_command);
  create.text("PRINCIPAL", "", create->principal, "A member, or any name for a worker").required();
  create.words("--may", "PERMISSION", create->permissions,
               "Only these of view, operate, approve, administer, amend and waive");
  create.words("--queue", "NAME", create->queues,
               "A queue that it may work for, or '*'; alone, this makes a worker's token");
  create.text("--expires", "TIME", create->expires, "How long it lasts (90d)");
  token.add("list", "List the tokens that are in force", token_list_command);
  const auto revoke = token.add("revoke", "End a token on every node", token_revoke_command);
  revoke.text("ID", "", revoke->id, "Its id, or the token itself").required();
  add_reason(revoke, false);

  stet.add("whoami", "Say whom the server takes you for, and what you may do", whoami_command);
}

}  // namespace stet::cli
