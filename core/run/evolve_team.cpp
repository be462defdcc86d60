#include "core/run/applier.hpp"
#include "core/team/rights.hpp"
#include "core/team/settings.hpp"

namespace stet::run {

void applier::on(const v1::PolicyApplied& applied) {
  const team::settings before = run_.settings;
  // A webhook that is gone, or has a new address, has been told of nothing.
  for (const v1::Policy::Webhook& old : team::policy_in(before).webhooks()) {
    const v1::Policy::Webhook* now = team::find_named(applied.policy().webhooks(), old.name());
    if (now != nullptr && now->url() == old.url()) continue;
    run_.settings.erase(team::fault_rows + old.name());
    for (const auto& row : before.starting_with(team::delivered_rows(old.name())))
      run_.settings.erase(row->name());
  }
  *run_.settings.edit(team::policy_row).mutable_policy() = applied;
}

void applier::on(const v1::TokenIssued& issued) {
  const team::settings before = run_.settings;
  for (const auto& row : before) {
    if (row->has_token() && row->token().expires_us() <= event_.time_us())
      run_.settings.erase(row->name());
  }
  *run_.settings.edit(team::token_rows + issued.token().hash()).mutable_token() = issued.token();
}

void applier::on(const v1::TokenRevoked& revoked) {
  const v1::Token token = run_.settings[team::token_rows + revoked.hash()].token();
  *run_.settings.edit(team::revoked_rows + revoked.hash()).mutable_token() = token;
  run_.settings.erase(team::token_rows + revoked.hash());
  memos_.push_back({revoked_key(revoked.hash()), "revoked"});
  const team::settings before = run_.settings;
  for (const auto& row : before.starting_with(team::schedule_rows)) {
    const std::string& id = row->timetable().schedule().sponsor().token();
    if (!id.empty() && revoked.hash().starts_with(id))
      run_.settings.edit(row->name()).mutable_timetable()->set_is_revoked(true);
  }
}

void applier::on(const v1::WorkflowPublished& published) {
  const v1::NamedWorkflow& latest = published.workflow();
  *run_.settings.edit(team::workflow_rows + latest.name()).mutable_workflow() = latest;
  memos_.push_back(
      {team::version_key(latest.name(), latest.version()), latest.SerializeAsString()});
}

void applier::on(const v1::ScheduleSet& set) {
  v1::TeamRow::Timetable& own =
      *run_.settings.edit(team::schedule_rows + set.schedule().name()).mutable_timetable();
  *own.mutable_schedule() = set.schedule();
  own.clear_is_revoked();
  own.set_since_us(std::max(own.since_us(), event_.time_us()));
}

void applier::on(const v1::ScheduleFired& fired) {
  v1::TeamRow::Timetable& own =
      *run_.settings.edit(team::schedule_rows + fired.name()).mutable_timetable();
  *own.mutable_latest() = fired;
  own.set_since_us(std::max(own.since_us(), fired.due_us()));
  if (fired.stage() == v1::ScheduleFired::STAGE_STARTED) own.set_run(fired.run());
}

void applier::on(const v1::WebhookCalled& called) {
  const std::string prefix = team::delivered_rows(called.name());
  for (const std::string& id : called.delivered()) run_.settings.edit(prefix + id);
  for (const std::string& id : called.closed()) run_.settings.erase(prefix + id);
  run_.settings.edit(team::fault_rows + called.name()).set_fault(called.fault());
}

}  // namespace stet::run
