// A token is made here, and the server is told only its hash.

#include "services/protocol/tokens.hpp"

#include "core/team/rights.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"

namespace stet::cli {
namespace {

std::string describe(const v1::Rights& rights) {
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
result<int> issue(const options& given, client::client api, const std::string& team,
                  Request request) {
  const std::string secret = tokens::make(team);
  request.set_request_id(os::random_hex());
  v1::Token& asked = *request.mutable_token();
  asked.set_hash(tokens::hash_of(secret));
  asked.set_principal(valid_utf8(given.principal));
  if (const std::optional<duration> life = parse_duration(given.expires); life > duration()) {
    asked.set_expires_us(later(os::now(), *life));
  } else if (!given.expires.empty()) {
    return invalid("--expires takes a duration, such as 12h or 90d");
  }
  const v1::Token made = STET_TRY(api.call<Response>(request)).token();
  value::map record = record_of_token(made);
  record.insert({{"token", secret}, {"team", team}});
  if (!given.json)
    print_progress(cat("The token ", team::id_of(made), " of `", made.principal(),
                       "` in the team `", team, "` lasts until ",
                       format_time(made.expires_us()).substr(0, 10), ". It is shown only now.\n"));
  print_result(given, record, secret);
  return 0;
}

}  // namespace

result<int> team_create_command(const options& given) {
  STET_TRY(team::check_name(given.name));
  return issue<v1::CreateTeamResponse>(
      given, client::client(STET_TRY(server_of(given)).for_team(given.name)), given.name,
      v1::CreateTeamRequest());
}

result<int> token_create_command(const options& given) {
  v1::IssueTokenRequest request;
  for (const std::string& each : given.permissions)
    STET_TRY(team::permit(*request.mutable_token()->mutable_scope(), each));
  // Both are done in a human role.
  if (request.token().scope().amends() || request.token().scope().waives())
    request.mutable_token()->mutable_scope()->set_approves(true);
  for (const std::string& each : given.queues)
    request.mutable_token()->mutable_scope()->add_queues(valid_utf8(each));
  client::client api = STET_TRY(connect_to(given));
  const std::string team = STET_TRY(api.call<v1::IdentifyResponse>(v1::IdentifyRequest())).team();
  return issue<v1::IssueTokenResponse>(given, std::move(api), team, request);
}

result<int> token_list_command(const options& given) {
  auto found =
      STET_TRY(STET_TRY(connect_to(given)).call<v1::ListTokensResponse>(v1::ListTokensRequest()));
  std::ranges::sort(*found.mutable_tokens(), {}, &v1::Token::issued_us);
  std::vector<row> rows = {heading({"ID", "PRINCIPAL", "MAY", "EXPIRES", "ISSUED BY"})};
  for (const v1::Token& each : found.tokens()) {
    rows.push_back({{team::id_of(each)},
                    {each.principal()},
                    {each.has_scope() ? describe(each.scope()) : "as a member"},
                    {format_time(each.expires_us()).substr(0, 10)},
                    {each.issued_by(), tone::dim}});
    if (given.json) print_json(record_of_token(each));
  }
  print_table(given, rows, "The team has no token.");
  return 0;
}

result<int> token_revoke_command(const options& given) {
  v1::RevokeTokenRequest request;
  request.set_id(tokens::team_of(given.id) ? tokens::hash_of(given.id).substr(0, 12)
                                           : valid_utf8(given.id));
  request.set_reason(valid_utf8(given.reason));
  client::client api = STET_TRY(connect_to(given));
  const std::uint64_t sequence = STET_TRY(change<v1::RevokeTokenResponse>(api, given, request));
  print_result(given, {{"id", request.id()}, {"sequence", sequence}},
               cat("Revoked ", request.id(), " on every node"));
  return 0;
}

result<int> whoami_command(const options& given) {
  const auto self =
      STET_TRY(STET_TRY(connect_to(given)).call<v1::IdentifyResponse>(v1::IdentifyRequest()));
  const std::string rights = plain_line(describe(self.rights()));
  print_result(given,
               {{"team", self.team()},
                {"principal", self.principal()},
                {"may", list_of(team::permissions_in(self.rights()))},
                {"roles", list_of(self.rights().roles())},
                {"queues", list_of(self.rights().queues())},
                {"expires", time_or_null(self.expires_us())}},
               cat(plain_line(self.principal()), " in the team ", self.team(),
                   rights.empty() ? "" : ", and may ", rights));
  return 0;
}

}  // namespace stet::cli
