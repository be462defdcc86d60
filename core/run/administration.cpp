// The rules of a team's own stream. The API has seen to it that the sender may ask.

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/operating.hpp"
#include "core/team/rights.hpp"
#include "core/team/settings.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

constexpr std::size_t most_live_tokens = 10'000;
constexpr std::size_t most_workflows = 10'000;
constexpr std::size_t most_schedules = 1000;
constexpr duration usual_life = std::chrono::days(90);

const team::settings& settings_of(const draft& to) { return to.run().settings; }

status check_room(const draft& to, const std::string& kind, const std::string& name,
                  std::size_t most) {
  if (settings_of(to).find(kind + name) != nullptr ||
      settings_of(to).starting_with(kind).size() < most)
    return {};
  return fail(errc::failed_precondition, "the team has ", most, " ", trim(kind),
              "s, which is the most that it can");
}

result<v1::TokenIssued> describe_issue(draft& to, v1::Token token, const v1::Policy& policy) {
  STET_TRY(team::check_principal(token.principal()));
  if (!is_digest("sha256:" + token.hash()))
    return invalid("give the token's SHA-256 as `hash`, in 64 small hex digits");
  if (settings_of(to).find(team::token_rows + token.hash()) != nullptr ||
      to.recall(revoked_key(token.hash())))
    return fail(errc::already_exists, "that token has been issued before; make a new one");
  const auto is_live = [&](const auto& row) { return row->token().expires_us() > to.now(); };
  if (std::ranges::all_of(settings_of(to).starting_with(team::token_rows), is_live))
    STET_TRY(check_room(to, team::token_rows, "", most_live_tokens));
  if (token.expires_us() == 0) token.set_expires_us(later(to.now(), usual_life));
  if (token.expires_us() <= to.now())
    return invalid("the token would have expired already; give it longer");

  const v1::Rights& scope = token.scope();
  if (token.has_scope() && !scope.views() &&
      (scope.queues().empty() || !team::permissions_in(scope).empty()))
    return invalid(
        "a token's `scope` has `views` with any other permissions, or for a worker only `queues`");
  for (const std::string& queue : scope.queues()) {
    if (queue != team::every_queue && !workflow::is_name(queue))
      return invalid("`", plain_line(clip(queue, 140)), "` is no queue's name");
  }
  if (!team::rights_of(policy, token))
    return fail(errc::failed_precondition, "`", token.principal(), "` is no member of the team `",
                to.with().key.team,
                "`; add it to the policy's `members`, or for a worker's token name its queues with "
                "--queue");
  token.set_issued_us(to.now());
  token.set_issued_by(to.asked().by.name());
  v1::TokenIssued issued;
  *issued.mutable_token() = std::move(token);
  return issued;
}

status carry_out(draft& to, const v1::CreateTeamRequest& asked) {
  const std::string& name = to.with().key.team;
  if (settings_of(to).find(team::policy_row) != nullptr)
    return fail(errc::already_exists, "the team `", name,
                "` exists; for a new token use `stet token create NAME --team ", name, "`");
  STET_TRY(team::check_principal(asked.token().principal()));
  v1::PolicyApplied first;
  v1::Policy::Member& member = *first.mutable_policy()->add_members();
  member.set_name(asked.token().principal());
  *member.mutable_rights() = team::all_rights();
  member.mutable_rights()->clear_queues();
  v1::Definition::File& file = *first.add_files();
  file.set_path("policy.yaml");
  file.set_text(cat("team: ", name, "\nmembers:\n  ", to_json(member.name()), ": [administer]\n"));
  // A refusal must come before the first event.
  v1::Token token = asked.token();
  token.clear_scope();
  v1::TokenIssued issued = STET_TRY(describe_issue(to, token, first.policy()));
  to.record_asked(v1::TeamCreated());
  to.record(std::move(first), to.asked().by);
  to.record(std::move(issued), to.asked().by);
  return {};
}

status carry_out(draft& to, const v1::PolicyApplied& asked) {
  const auto administers = [](const v1::Policy::Member& each) {
    return each.rights().administers();
  };
  if (to.asked().by.has_rights() && std::ranges::none_of(asked.policy().members(), administers))
    return invalid("with this policy nobody could change it again; give some member `administer`");
  const std::uint32_t most = team::most_share_in(settings_of(to));
  for (const v1::Policy::Queue& each : asked.policy().queues()) {
    if (each.share() > most)
      return invalid("the `share` of `", each.name(), "` is over the team's most, ", most,
                     "; lower it, or have the server's administrator use `stet team share`");
  }
  to.record_asked(asked);
  return {};
}

status carry_out(draft& to, const v1::ShareSet& asked) {
  to.record_asked(asked);
  return {};
}

status carry_out(draft& to, const v1::IssueTokenRequest& asked) {
  to.record_asked(STET_TRY(describe_issue(to, asked.token(), team::policy_in(settings_of(to)))));
  return {};
}

status carry_out(draft& to, const v1::RevokeTokenRequest& asked) {
  const auto found = settings_of(to).starting_with(team::token_rows + asked.id());
  if (asked.id().size() < 12 || found.size() != 1)
    return fail(errc::not_found, "the team has no token `", plain_line(clip(asked.id(), 12)),
                "`; `stet token list` shows their ids");
  v1::TokenRevoked revoked;
  revoked.set_hash(found.front()->token().hash());
  revoked.set_principal(found.front()->token().principal());
  revoked.set_reason(clip(asked.reason(), 2000));
  to.record_asked(std::move(revoked));
  return {};
}

status carry_out(draft& to, const v1::NamedWorkflow& asked) {
  STET_TRY(check_room(to, team::workflow_rows, asked.name(), most_workflows));
  const v1::NamedWorkflow& latest = settings_of(to)[team::workflow_rows + asked.name()].workflow();
  if (latest.definition() == asked.definition() && latest.files() == asked.files()) return {};
  v1::WorkflowPublished published;
  v1::NamedWorkflow& next = *published.mutable_workflow() = asked;
  next.set_version(latest.version() + 1);
  next.set_published_us(to.now());
  next.set_published_by(to.asked().by.name());
  to.record_asked(std::move(published));
  return {};
}

status carry_out(draft& to, const v1::Schedule& asked) {
  STET_TRY(check_room(to, team::schedule_rows, asked.name(), most_schedules));
  v1::ScheduleSet set;
  *set.mutable_schedule() = asked;
  set.mutable_schedule()->clear_sponsor();
  if (to.asked().sponsor) *set.mutable_schedule()->mutable_sponsor() = *to.asked().sponsor;
  *set.mutable_schedule()->mutable_input() = to.packing().pack(STET_TRY(unpack(asked.input())));
  to.record_asked(std::move(set));
  return {};
}

result<const v1::TeamRow::Timetable*> find_schedule(const draft& to, const std::string& name) {
  if (const v1::TeamRow* row = settings_of(to).find(team::schedule_rows + name))
    return &row->timetable();
  return fail(errc::not_found, "there is no schedule `", plain_line(clip(name, 140)),
              "`; `stet schedule list` shows them");
}

status carry_out(draft& to, const v1::ScheduleRemoved& asked) {
  STET_TRY(find_schedule(to, asked.name()));
  to.record_asked(asked);
  return {};
}

/// Each firing comes due once and is settled once, however many nodes try.
status carry_out(draft& to, const v1::ScheduleFired& asked) {
  const v1::TeamRow::Timetable& own = *STET_TRY(find_schedule(to, asked.name()));
  const bool is_pending = own.latest().stage() == v1::ScheduleFired::STAGE_DUE;
  const bool comes_next = asked.stage() == v1::ScheduleFired::STAGE_DUE
                              ? !is_pending && asked.due_us() > own.since_us()
                              : is_pending && asked.due_us() == own.latest().due_us();
  if (!comes_next) return fail(errc::failed_precondition, "the schedule has moved on");
  to.record_asked(asked);
  return {};
}

status carry_out(draft& to, const v1::WebhookCalled& asked) {
  if (team::find_named(team::policy_in(settings_of(to)).webhooks(), asked.name()) != nullptr)
    to.record_asked(asked);
  return {};
}

}  // namespace

status on(draft& to, const administer& asked) {
  return std::visit([&](const auto& change) { return carry_out(to, change); }, asked.change);
}

}  // namespace stet::run
