// A team's named workflows, and the schedules that start them.

#include "actors/attempts/stored_trees.hpp"
#include "core/team/policy.hpp"
#include "core/value/json.hpp"
#include "core/workflow/inputs.hpp"
#include "services/api/calendar.hpp"
#include "services/api/handlers/operations.hpp"
#include "services/api/handlers/teams.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

status check_name(std::string_view kind, const std::string& name) {
  // A schedule's begins the ids of its runs.
  if (name.size() <= 100 && check_own_id(name)) return {};
  return invalid(
      "`", plain_line(clip(name, 140)), "` cannot name a ", kind,
      "; use up to 100 letters, digits, `_`, `-` or `.`, and start with neither of the last two");
}

result<v1::NamedWorkflow> find_version(const call_context& call, const std::string& named) {
  const std::size_t sign = named.find('@');
  const std::string name = named.substr(0, sign);
  const team::settings settings = call.node().teams.of(call.team);
  const v1::TeamRow* row = settings.find(team::workflow_rows + name);
  if (row == nullptr)
    return fail(errc::not_found, "the team has no workflow `", plain_line(clip(name, 140)),
                "`; `stet workflow list` shows them, and `stet workflow publish` adds one");
  if (sign == std::string::npos) return row->workflow();
  const auto stored = STET_TRY(call.node().views.fact(
      stream_of_team(call),
      team::version_key(name, number_in<std::uint32_t>(named.substr(sign + 1)).value_or(0))));
  if (v1::NamedWorkflow found; stored && found.ParseFromString(*stored)) return found;
  return fail(errc::not_found, "`", name, "` has the versions 1 to ", row->workflow().version(),
              "; name one of those");
}

/// Checks the team's policy now, so that a schedule does not find out in the night.
status check_could_start(const call_context& call, const workflow::model& flow) {
  const team::settings settings = call.node().teams.of(call.team);
  STET_TRY(check_has_runs(call));
  STET_TRY(team::check_workflow(team::policy_in(settings), flow));
  return team::check_contract(team::policy_in(settings), flow.contract);
}

result<std::string> stored_tree(const call_context& call, const std::string& digest) {
  std::string tree = actors::tree_or_empty(digest);
  STET_TRY(actors::check_tree(call.node().artifacts, call.team, tree));
  return tree;
}

result<v1::NamedWorkflow> prepare(const call_context& call, const v1::PublishRequest& request) {
  actors::workflow_cache& workflows = call.node().workflows;
  if (request.workflow_case() == v1::PublishRequest::WORKFLOW_NOT_SET)
    return invalid("give the workflow, as `definition` or `definition_digest`");
  v1::NamedWorkflow made;
  made.set_definition(request.has_definition()
                          ? STET_TRY(workflows.pin(call.team, request.definition()))
                          : request.definition_digest());
  const formats::workflow_ptr flow = STET_TRY(workflows.load(call.team, made.definition()));
  made.set_name(request.name().empty() ? flow->name : request.name());
  STET_TRY(check_name("workflow", made.name()));
  STET_TRY(check_could_start(call, *flow));
  made.set_files(STET_TRY(stored_tree(call, request.files())));
  return made;
}

result<v1::Schedule> prepare(const call_context& call, v1::Schedule made) {
  STET_TRY(check_name("schedule", made.name()));
  STET_TRY(next_firing(made, call.node().env.now()));
  if (!v1::Schedule::Overlap_IsValid(made.overlap()))
    return invalid("the schedule has an unknown `overlap`");
  if (made.overlap() == v1::Schedule::OVERLAP_UNSPECIFIED)
    made.set_overlap(v1::Schedule::OVERLAP_SKIP);
  const formats::workflow_ptr flow = STET_TRY(call.node().workflows.load(
      call.team, STET_TRY(find_version(call, made.workflow())).definition()));
  STET_TRY(check_could_start(call, *flow));
  const value input = STET_TRY(
      parse_json(made.input().has_json() ? made.input().json() : "{}", call.node().bounds.nesting));
  STET_TRY(workflow::complete_input(*flow, input));
  made.mutable_input()->set_json(to_json(input));
  made.set_base(STET_TRY(stored_tree(call, made.base())));
  return made;
}

status publish_workflow(const call_context& call, const v1::PublishRequest& request,
                        reply<v1::PublishResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  auto publish = [call, id = request.request_id()](const v1::NamedWorkflow& ready,
                                                   reply<v1::PublishResponse> next) {
    auto describe =
        [call, name = ready.name()](const actors::answer& outcome) -> result<v1::PublishResponse> {
      const v1::Event event = STET_TRY(event_at(call, stream_of_team(call), outcome.sequence));
      // If it had not changed, there is no event of its own.
      const v1::NamedWorkflow& recorded = event.workflow_published().workflow();
      v1::PublishResponse response;
      *response.mutable_workflow() =
          recorded.name() == name ? recorded : STET_TRY(find_version(call, name));
      return response;
    };
    administer(call, id, {ready}, then_offload<actors::answer>(call, std::move(next), describe));
  };
  call.node().offload(
      then<v1::NamedWorkflow>(call.node().in_flight.holding(std::move(done)), std::move(publish)),
      [call, request] { return prepare(call, request); });
  return {};
}

result<v1::ListWorkflowsResponse> list_workflows(const call_context& call,
                                                 const v1::ListWorkflowsRequest& request) {
  constexpr int most_versions = 1000;
  v1::ListWorkflowsResponse response;
  if (request.name().empty()) {
    const team::settings settings = call.node().teams.of(call.team);
    for (const auto& row : settings.starting_with(team::workflow_rows))
      *response.add_workflows() = row->workflow();
    return response;
  }
  const v1::NamedWorkflow first = *response.add_workflows() =
      STET_TRY(find_version(call, request.name()));
  for (std::uint32_t version = first.version() - 1;
       first.name() == request.name() && version > 0 && response.workflows_size() < most_versions;
       --version)
    *response.add_workflows() = STET_TRY(find_version(call, cat(first.name(), "@", version)));
  return response;
}

status set_schedule(const call_context& call, const v1::SetScheduleRequest& request,
                    reply<v1::SetScheduleResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  auto set = [call, id = request.request_id()](const v1::Schedule& ready,
                                               reply<v1::SetScheduleResponse> next) {
    auto describe = [call,
                     ready](const actors::answer& outcome) -> result<v1::SetScheduleResponse> {
      const v1::Event event = STET_TRY(event_at(call, stream_of_team(call), outcome.sequence));
      v1::SetScheduleResponse response;
      response.set_next_us(STET_TRY(next_firing(ready, event.time_us())));
      return response;
    };
    administer(call, id, {ready}, then_offload<actors::answer>(call, std::move(next), describe));
  };
  call.node().offload(
      then<v1::Schedule>(call.node().in_flight.holding(std::move(done)), std::move(set)),
      [call, request] { return prepare(call, request.schedule()); });
  return {};
}

status remove_schedule(const call_context& call, const v1::RemoveScheduleRequest& request,
                       reply<v1::RemoveScheduleResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  v1::ScheduleRemoved removed;
  removed.set_name(request.name());
  administer(call, request.request_id(), {removed}, with_sequence(std::move(done)));
  return {};
}

result<v1::ListSchedulesResponse> list_schedules(const call_context& call,
                                                 const v1::ListSchedulesRequest& /*request*/) {
  const team::settings settings = call.node().teams.of(call.team);
  v1::ListSchedulesResponse response;
  for (const auto& row : settings.starting_with(team::schedule_rows)) {
    const v1::TeamRow::Timetable& own = row->timetable();
    v1::ListSchedulesResponse::Entry& entry = *response.add_schedules();
    *entry.mutable_schedule() = own.schedule();
    if (const result<time_us> next =
            next_firing(own.schedule(), std::max(own.since_us(), call.node().env.now())))
      entry.set_next_us(*next);
    if (own.has_latest()) *entry.mutable_latest() = own.latest();
    entry.set_run(own.run());
  }
  return response;
}

}  // namespace

void find_in_catalog(const call_context& call, const std::string& named,
                     reply<v1::NamedWorkflow> done) {
  call.node().read_barrier.once_current(
      [call, named, done = std::move(done)](const status& current) mutable {
        current ? call.node().offload(std::move(done), [=] { return find_version(call, named); })
                : done(current.failure());
      });
}

STET_ROW(Catalog::Publish, publish_workflow, who::operators, tasks_may::not_call,
         served_by::team_owner, consistency::local, ordinary);
STET_ROW(Catalog::List, list_workflows, who::viewers, tasks_may::not_call, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Schedules::Set, set_schedule, who::operators, tasks_may::not_call, served_by::team_owner,
         consistency::caught_up, ordinary);
STET_ROW(Schedules::Remove, remove_schedule, who::operators, tasks_may::not_call,
         served_by::team_owner, consistency::local, ordinary);
STET_ROW(Schedules::List, list_schedules, who::viewers, tasks_may::not_call, served_by::any_node,
         consistency::caught_up, ordinary);

}  // namespace stet::api
