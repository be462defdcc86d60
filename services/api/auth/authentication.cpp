#include "services/api/auth/authentication.hpp"

#include "actors/dispatch/queue_limiter.hpp"
#include "base/text.hpp"
#include "services/api/auth/issuers.hpp"
#include "services/api/console_pages.hpp"
#include "services/protocol/tokens.hpp"

namespace stet::api {
namespace {

bool serves_shared_queue(const team::settings& team, const v1::Rights& in_pool) {
  const auto is_shared = [&](const std::string& queue) {
    return actors::share_of(team, queue) > 0;
  };
  return std::ranges::any_of(in_pool.queues(), is_shared) ||
         (team::serves(in_pool, team::every_queue) &&
          std::ranges::any_of(team::policy_in(team).queues(), is_shared, &v1::Policy::Queue::name));
}

/// The caller's rights in one team, if it has any there.
result<std::optional<v1::Rights>> rights_in(const actors::team_directory& teams,
                                            const std::string& name, principal& caller) {
  if (!caller.token_hash.empty() && name != caller.token_team) return std::nullopt;
  const team::settings settings = teams.of(name);
  if (caller.token_hash.empty()) return team::rights_of(team::policy_in(settings), caller.names);
  const v1::TeamRow* row = settings.find(team::token_rows + caller.token_hash);
  if (row == nullptr)
    return fail(errc::unauthenticated,
                "this server does not know that token; it may have expired or been revoked, so ask "
                "your team's administrator for another");
  caller.name = row->token().principal();
  caller.expires = row->token().expires_us();
  return team::rights_of(team::policy_in(settings), row->token());
}

/// Fills in the rest from what the principal has of its token.
result<principal> look_up(const call_context& call, principal made) {
  const actors::team_directory& teams = call.node().teams;
  made.version = teams.version();
  // First, so that nothing else is told to whoever has made a token up.
  if (!made.token_hash.empty()) STET_TRY(rights_in(teams, made.token_team, made));
  if (made.expires <= call.node().env.now())
    return fail(errc::unauthenticated, "the token of `", made.name, "` expired at ",
                format_time(made.expires), "; get a new one");
  const std::optional<v1::Rights> own = STET_TRY(rights_in(teams, call.team, made));
  const std::optional<v1::Rights> on_server = STET_TRY(rights_in(teams, team::of_the_server, made));
  made.rights = own.value_or(v1::Rights());
  made.administers_server = on_server && on_server->administers();
  made.is_pool_worker = on_server && serves_shared_queue(teams.of(call.team), *on_server);
  if (own || made.administers_server || made.is_pool_worker) return made;
  if (!made.token_hash.empty() && made.token_team != call.team)
    return fail(errc::permission_denied, "this token is for the team `", made.token_team,
                "`, and not for `", call.team, "`");
  return fail(errc::permission_denied, "`", made.name, "` is no member of the team `", call.team,
              "`; an administrator adds members in its policy");
}

result<std::string> only_team_of(const actors::team_directory& teams,
                                 const std::vector<std::string>& names) {
  std::vector<std::string> found;
  for (const auto& [name, settings] : teams.all()) {
    if (team::rights_of(team::policy_in(settings), names)) found.push_back(name);
  }
  if (found.size() == 1) return found.front();
  return fail(errc::permission_denied, "`", names.front(), "` is a member of ",
              found.empty()
                  ? "no team; an administrator adds members in a team's policy"
                  : cat("several teams (", join(found), "); choose one with --team or STET_TEAM"));
}

status authenticate_task(call_context& call, std::string_view token) {
  token_signer::bearer bearer = STET_TRY(call.server->signing().verify(token));
  call.team = std::move(bearer.team);
  call.task = std::move(bearer.who.task);
  call.agent = std::move(bearer.who.agent);
  return {};
}

status authenticate_principal(call_context& call, std::string_view token) {
  principal made;
  if (const std::optional<std::string> team = tokens::team_of(token)) {
    made.token_team = *team;
    made.token_hash = tokens::hash_of(token);
    if (call.team.empty()) call.team = *team;
  } else {
    issuers::subject vouched = STET_TRY(call.server->trusted_issuers().verify(token));
    made.name = clip(plain_line(vouched.names.front()), 300);
    made.names = std::move(vouched.names);
    made.expires = vouched.expires;
    if (call.team.empty() && made.expires > call.node().env.now())
      call.team = STET_TRY(only_team_of(call.node().teams, made.names));
  }
  call.principal = std::make_shared<const principal>(STET_TRY(look_up(call, std::move(made))));
  return {};
}

}  // namespace

status authenticate(call_context& call, const http_request& request) {
  if (!request.team.empty()) STET_TRY(team::check_name(request.team));
  call.team = request.team;
  call.forwarded = !request.node_token.empty();
  // Its secret is in its log, and so in every backup.
  if (call.forwarded && !call.node().teams.shares_log())
    return fail(errc::permission_denied,
                "this server is no node of a cluster, and takes no call from one");
  if (call.forwarded && !is_same_secret(request.node_token, call.server->signing().node_token()))
    return fail(errc::unavailable,
                "the call is from no node of this cluster; give every node the same --cluster-key");
  const bool is_open =
      request.listener == listener_kind::tcp && !call.server->access().authenticates;
  if (is_open && !call.forwarded) STET_TRY(check_browser(request));

  const std::string_view token =
      std::string_view(request.authorization).substr(request.authorization.find(' ') + 1);
  if (tokens::is_of_a_task(token)) return authenticate_task(call, token);
  if (request.listener == listener_kind::tasks)
    return fail(errc::unauthenticated,
                "this comes from a task, which acts in its own role and never as a person; it "
                "needs its STET_TOKEN");
  if (!token.empty()) return authenticate_principal(call, token);
  if (request.listener != listener_kind::owner && !is_open && !call.forwarded)
    return fail(errc::unauthenticated,
                "this server needs a token; set STET_TOKEN to one from your team's administrator");
  if (call.team.empty()) call.team = team::by_default;
  call.on_behalf_of = valid_utf8(clip(request.on_behalf_of, 200));
  return {};
}

status reauthenticate(const call_context& call) {
  const actors::node& node = call.node();
  if (!call.principal ||
      (call.principal->version == node.teams.version() && node.env.now() < call.principal->expires))
    return {};
  const principal now = STET_TRY(look_up(call, *call.principal));
  const v1::Rights& had = call.principal->rights;
  const auto is_kept = [&](const std::string& queue) { return team::serves(now.rights, queue); };
  if ((now.rights.views() || !had.views()) && std::ranges::all_of(had.queues(), is_kept)) return {};
  return fail(errc::permission_denied, "`", now.name, "` has lost that right in the team `",
              call.team, "`");
}

}  // namespace stet::api
