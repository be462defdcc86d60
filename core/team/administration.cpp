// A team's `decide`.

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/stream/decide.hpp"
#include "core/team/rights.hpp"
#include "core/team/team.hpp"
#include "core/value/json.hpp"
#include "core/workflow/model.hpp"

namespace stet::team {
namespace {

constexpr std::size_t most_live_tokens = 10'000;
constexpr std::size_t most_workflows = 10'000;
constexpr std::size_t most_schedules = 1000;
constexpr duration usual_life = std::chrono::days(90);

class transaction final : public stream::transaction_on<state> {
 public:
  using transaction_on::transaction_on;

 private:
  /// A team's settings hold no data of its runs.
  void redact(v1::Event& event) override {
    if (event.has_schedule_fired()) transaction_on::redact(event);
  }
};

v1::PolicyApplied with_rules(transaction& txn, v1::PolicyApplied applied) {
  const std::string rules = stream::rules_in(applied.policy());
  *applied.mutable_rules() = rules.empty() ? v1::Artifact() : txn.packing().set_aside(rules);
  return applied;
}

const settings& settings_of(const transaction& txn) { return txn.current().settings; }

status check_room(const transaction& txn, const std::string& kind, const std::string& name,
                  std::size_t most) {
  if (settings_of(txn).find(kind + name) != nullptr ||
      settings_of(txn).starting_with(kind).size() < most)
    return {};
  return fail(errc::failed_precondition, "the team has ", most, " ", trim(kind),
              "s, which is the most that it can");
}

result<v1::TokenIssued> describe_issue(transaction& txn, v1::Token token,
                                       const v1::Policy& policy) {
  STET_TRY(check_principal(token.principal()));
  if (!is_digest("sha256:" + token.hash()))
    return invalid("give the token's SHA-256 as `hash`, in 64 small hex digits");
  if (settings_of(txn).find(token_rows + token.hash()) != nullptr ||
      txn.look_up(revoked_key(token.hash())))
    return fail(errc::already_exists, "that token has been issued before; make a new one");
  const auto is_live = [&](const auto& row) { return row->token().expires_us() > txn.now(); };
  if (std::ranges::all_of(settings_of(txn).starting_with(token_rows), is_live))
    STET_TRY(check_room(txn, token_rows, "", most_live_tokens));
  if (token.expires_us() == 0) token.set_expires_us(later(txn.now(), usual_life));
  if (token.expires_us() <= txn.now())
    return invalid("the token would have expired already; give it longer");

  const v1::Rights& scope = token.scope();
  if (token.has_scope() && !scope.views() &&
      (scope.queues().empty() || !permissions_in(scope).empty()))
    return invalid(
        "a token's `scope` has `views` with any other permissions, or for a worker only `queues`");
  for (const std::string& queue : scope.queues()) {
    if (queue != every_queue && !workflow::is_name(queue))
      return invalid("`", plain_line(clip(queue, 140)), "` is no queue's name");
  }
  if (!rights_of(policy, token))
    return fail(errc::failed_precondition, "`", token.principal(), "` is no member of the team `",
                txn.key().team,
                "`; add it to the policy's `members`, or for a worker's token name its queues with "
                "--queue");
  token.set_issued_us(txn.now());
  token.set_issued_by(txn.sender().name());
  v1::TokenIssued issued;
  *issued.mutable_token() = std::move(token);
  return issued;
}

status create_team(transaction& txn, const v1::CreateTeamRequest& command) {
  const std::string& name = txn.key().team;
  if (settings_of(txn).find(policy_row) != nullptr)
    return fail(errc::already_exists, "the team `", name,
                "` exists; for a new token use `stet token create NAME --team ", name, "`");
  STET_TRY(check_principal(command.token().principal()));
  v1::PolicyApplied first;
  v1::Policy::Member& member = *first.mutable_policy()->add_members();
  member.set_name(command.token().principal());
  *member.mutable_rights() = all_rights();
  member.mutable_rights()->clear_queues();
  v1::Definition::File& file = *first.add_files();
  file.set_path("policy.yaml");
  file.set_text(cat("team: ", name, "\nmembers:\n  ", to_json(member.name()), ": [administer]\n"));
  // A refusal must come before the first event.
  v1::Token token = command.token();
  token.clear_scope();
  v1::TokenIssued issued = STET_TRY(describe_issue(txn, token, first.policy()));
  txn.record_as_sender(v1::TeamCreated());
  txn.record(with_rules(txn, std::move(first)), txn.sender());
  txn.record(std::move(issued), txn.sender());
  return {};
}

status apply_policy(transaction& txn, const v1::PolicyApplied& command) {
  const auto administers = [](const v1::Policy::Member& each) {
    return each.rights().administers();
  };
  if (txn.sender().has_rights() && std::ranges::none_of(command.policy().members(), administers))
    return invalid("with this policy nobody could change it again; give some member `administer`");
  const std::uint32_t most = most_share_in(settings_of(txn));
  for (const v1::Policy::Queue& each : command.policy().queues()) {
    if (each.share() > most)
      return invalid("the `share` of `", each.name(), "` is over the team's most, ", most,
                     "; lower it, or have the server's administrator use `stet team share`");
  }
  txn.record_as_sender(with_rules(txn, command));
  return {};
}

status set_share(transaction& txn, const v1::ShareSet& command) {
  txn.record_as_sender(command);
  return {};
}

status issue_token(transaction& txn, const v1::IssueTokenRequest& command) {
  txn.record_as_sender(STET_TRY(describe_issue(txn, command.token(), policy_in(settings_of(txn)))));
  return {};
}

status revoke_token(transaction& txn, const v1::RevokeTokenRequest& command) {
  const auto found = settings_of(txn).starting_with(token_rows + command.id());
  if (command.id().size() < 12 || found.size() != 1)
    return fail(errc::not_found, "the team has no token `", plain_line(clip(command.id(), 12)),
                "`; `stet token list` shows their ids");
  v1::TokenRevoked revoked;
  revoked.set_hash(found.front()->token().hash());
  revoked.set_principal(found.front()->token().principal());
  revoked.set_reason(clip(command.reason(), 2000));
  txn.record_as_sender(std::move(revoked));
  return {};
}

status publish_workflow(transaction& txn, const v1::NamedWorkflow& command) {
  STET_TRY(check_room(txn, workflow_rows, command.name(), most_workflows));
  const v1::NamedWorkflow& latest = settings_of(txn)[workflow_rows + command.name()].workflow();
  if (latest.definition() == command.definition() && latest.files() == command.files()) return {};
  v1::WorkflowPublished published;
  v1::NamedWorkflow& next = *published.mutable_workflow() = command;
  next.set_version(latest.version() + 1);
  next.set_published_us(txn.now());
  next.set_published_by(txn.sender().name());
  txn.record_as_sender(std::move(published));
  return {};
}

status set_schedule(transaction& txn, const v1::Schedule& command) {
  STET_TRY(check_room(txn, schedule_rows, command.name(), most_schedules));
  v1::ScheduleSet set;
  *set.mutable_schedule() = command;
  set.mutable_schedule()->clear_sponsor();
  if (txn.envelope().sponsor) *set.mutable_schedule()->mutable_sponsor() = *txn.envelope().sponsor;
  *set.mutable_schedule()->mutable_input() =
      txn.packing().pack(STET_TRY(txn.open(command.input())));
  txn.record_as_sender(std::move(set));
  return {};
}

result<const v1::TeamRow::Timetable*> find_schedule(const transaction& txn,
                                                    const std::string& name) {
  if (const v1::TeamRow* row = settings_of(txn).find(schedule_rows + name))
    return &row->timetable();
  return fail(errc::not_found, "there is no schedule `", plain_line(clip(name, 140)),
              "`; `stet schedule list` shows them");
}

status remove_schedule(transaction& txn, const v1::ScheduleRemoved& command) {
  STET_TRY(find_schedule(txn, command.name()));
  txn.record_as_sender(command);
  return {};
}

/// Each firing comes due once and is settled once, however many nodes try.
status fire_schedule(transaction& txn, const v1::ScheduleFired& command) {
  const v1::TeamRow::Timetable& own = *STET_TRY(find_schedule(txn, command.name()));
  const bool is_pending = own.latest().stage() == v1::ScheduleFired::STAGE_DUE;
  const bool comes_next = command.stage() == v1::ScheduleFired::STAGE_DUE
                              ? !is_pending && command.due_us() > own.since_us()
                              : is_pending && command.due_us() == own.latest().due_us();
  if (!comes_next) return fail(errc::failed_precondition, "the schedule has moved on");
  txn.record_as_sender(command);
  return {};
}

status note_webhook(transaction& txn, const v1::WebhookCalled& command) {
  if (find_named(policy_in(settings_of(txn)).webhooks(), command.name()) != nullptr)
    txn.record_as_sender(command);
  return {};
}

using commands =
    stream::handlers<create_team, set_share, apply_policy, issue_token, revoke_token,
                     publish_workflow, set_schedule, remove_schedule, fire_schedule, note_webhook>;

}  // namespace

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context) {
  return stream::decide_by<transaction, commands>(current, action, context);
}

}  // namespace stet::team
