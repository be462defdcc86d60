#include "services/api/auth/authentication.hpp"

#include "actors/rationing.hpp"
#include "base/text.hpp"
#include "services/api/auth/issuers.hpp"
#include "services/api/console_pages.hpp"
#include "services/protocol/tokens.hpp"

namespace stet::api {
namespace {

bool is_lent_to(const team::settings& team, const v1::Rights& in_pool) {
  const auto is_shared = [&](const std::string& queue) {
    return actors::share_of(team, queue) > 0;
  };
  return std::ranges::any_of(in_pool.queues(), is_shared) ||
         (team::serves(in_pool, team::every_queue) &&
          std::ranges::any_of(team::policy_in(team).queues(), is_shared, &v1::Policy::Queue::name));
}

/// Its rights in one team, if it has any there.
result<std::optional<v1::Rights>> rights_in(const actors::directory& teams, const std::string& name,
                                            badge& of) {
  if (!of.token_hash.empty() && name != of.token_team) return std::nullopt;
  const team::settings settings = teams.of(name);
  if (of.token_hash.empty()) return team::rights_of(team::policy_in(settings), of.names);
  const v1::TeamRow* row = settings.find(team::token_rows + of.token_hash);
  if (row == nullptr)
    return fail(errc::unauthenticated,
                "this server does not know that token; it may have expired or been revoked, so ask "
                "your team's administrator for another");
  of.principal = row->token().principal();
  of.expires = row->token().expires_us();
  return team::rights_of(team::policy_in(settings), row->token());
}

/// Fills in the rest from what the badge has of its token.
result<badge> look_up(const call& from, badge made) {
  const actors::directory& teams = from.node().teams;
  made.version = teams.version();
  // First, so that nothing else is told to whoever has made a token up.
  if (!made.token_hash.empty()) STET_TRY(rights_in(teams, made.token_team, made));
  if (made.expires <= from.node().outside.now())
    return fail(errc::unauthenticated, "the token of `", made.principal, "` expired at ",
                format_time(made.expires), "; get a new one");
  const std::optional<v1::Rights> own = STET_TRY(rights_in(teams, from.team, made));
  const std::optional<v1::Rights> on_server = STET_TRY(rights_in(teams, team::of_the_server, made));
  made.rights = own.value_or(v1::Rights());
  made.is_steward = on_server && on_server->administers();
  made.is_lent = on_server && is_lent_to(teams.of(from.team), *on_server);
  if (own || made.is_steward || made.is_lent) return made;
  if (!made.token_hash.empty() && made.token_team != from.team)
    return fail(errc::permission_denied, "this token is for the team `", made.token_team,
                "`, and not for `", from.team, "`");
  return fail(errc::permission_denied, "`", made.principal, "` is no member of the team `",
              from.team, "`; an administrator adds members in its policy");
}

result<std::string> only_team_of(const actors::directory& teams,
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

status identify_task(call& from, std::string_view token) {
  seals::bearer bearer = STET_TRY(from.server->sealing().verify(token));
  from.team = std::move(bearer.team);
  from.task = std::move(bearer.who.task);
  from.agent = std::move(bearer.who.agent);
  return {};
}

status identify_principal(call& from, std::string_view token) {
  badge made;
  if (const std::optional<std::string> team = tokens::team_of(token)) {
    made.token_team = *team;
    made.token_hash = tokens::hash_of(token);
    if (from.team.empty()) from.team = *team;
  } else {
    issuers::subject vouched = STET_TRY(from.server->trusted().verify(token));
    made.principal = clip(plain_line(vouched.names.front()), 300);
    made.names = std::move(vouched.names);
    made.expires = vouched.expires;
    if (from.team.empty() && made.expires > from.node().outside.now())
      from.team = STET_TRY(only_team_of(from.node().teams, made.names));
  }
  from.badge = std::make_shared<const badge>(STET_TRY(look_up(from, std::move(made))));
  return {};
}

}  // namespace

status identify(call& from, const http_request& request) {
  if (!request.team.empty()) STET_TRY(team::check_name(request.team));
  from.team = request.team;
  from.forwarded = !request.node_token.empty();
  // Its secret is in its log, and so in every backup.
  if (from.forwarded && !from.node().teams.shares_log())
    return fail(errc::permission_denied,
                "this server is no node of a cluster, and takes no call from one");
  if (from.forwarded && !is_same_secret(request.node_token, from.server->sealing().node_token()))
    return fail(errc::unavailable,
                "the call is from no node of this cluster; give every node the same --cluster-key");
  const bool is_open = request.through == door::tcp && !from.server->terms().authenticates;
  if (is_open && !from.forwarded) STET_TRY(check_browser(request));

  const std::string_view token =
      std::string_view(request.authorization).substr(request.authorization.find(' ') + 1);
  if (tokens::is_of_a_task(token)) return identify_task(from, token);
  if (request.through == door::tasks)
    return fail(errc::unauthenticated,
                "this comes from a task, which acts in its own role and never as a person; it "
                "needs its STET_TOKEN");
  if (!token.empty()) return identify_principal(from, token);
  if (request.through != door::owner && !is_open && !from.forwarded)
    return fail(errc::unauthenticated,
                "this server needs a token; set STET_TOKEN to one from your team's administrator");
  if (from.team.empty()) from.team = team::by_default;
  from.on_behalf_of = valid_utf8(clip(request.on_behalf_of, 200));
  return {};
}

const v1::Rights& rights_of(const call& from) {
  return from.badge ? from.badge->rights : team::rights_of(v1::Actor::default_instance());
}

status check_serves(const call& from, const std::string& queue) {
  if (team::serves(rights_of(from), queue)) return {};
  return fail(errc::permission_denied, "`", from.badge->principal, "` may not work for ",
              queue == team::every_queue ? "a whole run, which needs every queue"
                                         : cat("the queue `", queue, "`"),
              "; that takes a token from `stet token create NAME --queue ", shell_word(queue), "`");
}

status check_is_among(const call& from, who allowed) {
  if (!from.badge || allowed == who::anybody) return {};
  const v1::Rights& own = from.badge->rights;
  struct kind {
    who which;
    bool is_one;
    const char* need;
  };
  std::vector<std::string> needs;
  for (const auto& [which, is_one, need] :
       {kind{who::viewers, own.views(), "the permission `view`"},
        kind{who::operators, own.operates(), "the permission `operate`"},
        kind{who::approvers, own.approves(), "the permission `approve`"},
        kind{who::administrators, own.administers(), "the permission `administer`"},
        kind{who::amenders, own.amends(), "to be named under the policy's `amend`"},
        kind{who::waivers, own.waives(), "to be named under the policy's `waive`"},
        kind{who::workers, !own.queues().empty(), "a token that names queues"},
        kind{who::lent_workers, from.badge->is_lent, nullptr},
        kind{who::stewards, from.badge->is_steward, "to be an administrator of the server"}}) {
    if ((allowed | which) != allowed) continue;
    if (is_one) return {};
    if (need != nullptr) needs.emplace_back(need);
  }
  return fail(errc::permission_denied, "`", from.badge->principal,
              "` may not do that in the team `", from.team, "`: ",
              needs.empty() ? "it is for no person or worker" : "it needs " + join(needs, ", or "));
}

status check_again(const call& from) {
  const actors::node& node = from.node();
  if (!from.badge ||
      (from.badge->version == node.teams.version() && node.outside.now() < from.badge->expires))
    return {};
  const badge now = STET_TRY(look_up(from, *from.badge));
  const v1::Rights& had = from.badge->rights;
  const auto is_kept = [&](const std::string& queue) { return team::serves(now.rights, queue); };
  if ((now.rights.views() || !had.views()) && std::ranges::all_of(had.queues(), is_kept)) return {};
  return fail(errc::permission_denied, "`", now.principal, "` has lost that right in the team `",
              from.team, "`");
}

}  // namespace stet::api
