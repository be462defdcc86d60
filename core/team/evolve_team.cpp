#include "core/stream/evolution.hpp"
#include "core/team/rights.hpp"
#include "core/team/team.hpp"

namespace stet::team {
namespace {

using evolution = stream::evolution<state>;

void apply_team_created(const evolution& /*step*/, const v1::TeamCreated& /*created*/) {}

void apply_share_set(const evolution& step, const v1::ShareSet& set) {
  step.state.settings.edit(share_row).set_most_share(set.most_share());
}

void apply_schedule_removed(const evolution& step, const v1::ScheduleRemoved& removed) {
  step.state.settings.erase(schedule_rows + removed.name());
}

void apply_policy_applied(const evolution& step, const v1::PolicyApplied& applied) {
  const settings before = step.state.settings;
  // A webhook that is gone, or has a new address, has been told of nothing.
  for (const v1::Policy::Webhook& old : policy_in(before).webhooks()) {
    const v1::Policy::Webhook* now = find_named(applied.policy().webhooks(), old.name());
    if (now != nullptr && now->url() == old.url()) continue;
    step.state.settings.erase(fault_rows + old.name());
    for (const auto& row : before.starting_with(delivered_rows(old.name())))
      step.state.settings.erase(row->name());
  }
  *step.state.settings.edit(policy_row).mutable_policy() = applied;
}

void apply_token_issued(const evolution& step, const v1::TokenIssued& issued) {
  const settings before = step.state.settings;
  for (const auto& row : before) {
    if (row->has_token() && row->token().expires_us() <= step.event.time_us())
      step.state.settings.erase(row->name());
  }
  *step.state.settings.edit(token_rows + issued.token().hash()).mutable_token() = issued.token();
}

void apply_token_revoked(const evolution& step, const v1::TokenRevoked& revoked) {
  const v1::Token token = step.state.settings[token_rows + revoked.hash()].token();
  *step.state.settings.edit(revoked_rows + revoked.hash()).mutable_token() = token;
  step.state.settings.erase(token_rows + revoked.hash());
  step.entries.push_back({revoked_key(revoked.hash()), "revoked"});
  const settings before = step.state.settings;
  for (const auto& row : before.starting_with(schedule_rows)) {
    const std::string& id = row->timetable().schedule().sponsor().token();
    if (!id.empty() && revoked.hash().starts_with(id))
      step.state.settings.edit(row->name()).mutable_timetable()->set_is_revoked(true);
  }
}

void apply_workflow_published(const evolution& step, const v1::WorkflowPublished& published) {
  const v1::NamedWorkflow& latest = published.workflow();
  *step.state.settings.edit(workflow_rows + latest.name()).mutable_workflow() = latest;
  step.entries.push_back(
      {version_key(latest.name(), latest.version()), latest.SerializeAsString()});
}

void apply_schedule_set(const evolution& step, const v1::ScheduleSet& set) {
  v1::TeamRow::Timetable& own =
      *step.state.settings.edit(schedule_rows + set.schedule().name()).mutable_timetable();
  *own.mutable_schedule() = set.schedule();
  own.clear_is_revoked();
  own.set_since_us(std::max(own.since_us(), step.event.time_us()));
}

void apply_schedule_fired(const evolution& step, const v1::ScheduleFired& fired) {
  v1::TeamRow::Timetable& own =
      *step.state.settings.edit(schedule_rows + fired.name()).mutable_timetable();
  *own.mutable_latest() = fired;
  own.set_since_us(std::max(own.since_us(), fired.due_us()));
  if (fired.stage() == v1::ScheduleFired::STAGE_STARTED) own.set_run(fired.run());
}

void apply_webhook_called(const evolution& step, const v1::WebhookCalled& called) {
  const std::string prefix = delivered_rows(called.name());
  for (const std::string& id : called.delivered()) step.state.settings.edit(prefix + id);
  for (const std::string& id : called.closed()) step.state.settings.erase(prefix + id);
  step.state.settings.edit(fault_rows + called.name()).set_fault(called.fault());
}

}  // namespace

void evolve(state& current, const v1::Event& event, stream::index_entries& entries) {
  const evolution step{current, event, entries};
  stream::apply_envelope(step);
  switch (event.type_case()) {
    STET_TEAM_EVENTS(STET_CASE_APPLY)
    default: return;
  }
}

}  // namespace stet::team
