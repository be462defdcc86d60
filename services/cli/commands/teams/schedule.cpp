#include "services/cli/commands/command.hpp"
#include "services/cli/start/inputs.hpp"
#include "services/cli/start/start_request.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {
namespace {

struct schedule_options : common_options, input_options {
  std::string name;
  std::string workflow;
  std::string cron;
  std::string zone;
  std::string overlap;
  std::string workspace;
};

value record_of_schedule(const v1::ListSchedulesResponse::Entry& entry) {
  const v1::Schedule& own = entry.schedule();
  const v1::ScheduleFired& latest = entry.latest();
  const value::map firing = {{"due", time_or_null(latest.due_us())},
                             {"stage", word(latest.stage())},
                             {"reason", or_null(latest.reason())}};
  return value::map{{"name", own.name()},
                    {"workflow", own.workflow()},
                    {"cron", own.cron()},
                    {"zone", own.zone().empty() ? "UTC" : own.zone()},
                    {"overlap", word(own.overlap())},
                    {"priority", own.priority()},
                    {"next", time_or_null(entry.next_us())},
                    {"latest", entry.has_latest() ? firing : value()},
                    {"run", or_null(entry.run())}};
}

result<int> schedule_set_command(const schedule_options& options) {
  auto request = new_request<v1::SetScheduleRequest>();
  v1::Schedule& made = *request.mutable_schedule();
  made.set_name(valid_utf8(options.name));
  made.set_workflow(valid_utf8(options.workflow));
  made.set_cron(valid_utf8(options.cron));
  made.set_zone(valid_utf8(options.zone));
  const std::string overlap = options.overlap.empty() ? "skip" : options.overlap;
  made.set_overlap(STET_TRY(enum_named<v1::Schedule::Overlap>("--overlap", overlap)));
  made.set_priority(options.priority);
  client::client api = STET_TRY(connect_to(options));
  const published_workflow found = STET_TRY(fetch_published(api, options.workflow));
  const formats::workflow_ptr& flow = found.model;
  made.mutable_input()->set_json(
      to_json(STET_TRY(gather_input(options, *flow, api.server().bounds()))));
  if (!options.workspace.empty()) {
    v1::StartRequest copied;
    STET_TRY(workspace::send_base(api, STET_TRY(os::full_path(options.workspace)), *flow,
                                  found.definition.hidden(), copied));
    made.set_base(copied.base());
  } else if (flow->workspace) {
    return invalid(
        "the workflow has a `workspace`, and a server cannot read your folder; give --workspace "
        "DIR to store it as it is now");
  }
  const time_us next = STET_TRY(api.call<v1::SetScheduleResponse>(request)).next_us();
  return print_result(options, {{"name", made.name()}, {"next", format_time(next)}},
                      cat(made.name(), " first fires at ", format_to_second(next)));
}

result<int> schedule_list_command(const schedule_options& options) {
  const auto found =
      STET_TRY(call_server<v1::ListSchedulesResponse>(options, v1::ListSchedulesRequest()));
  std::vector<row> rows = {heading({"SCHEDULE", "WORKFLOW", "WHEN", "OVERLAP", "NEXT", "LATEST"})};
  for (const v1::ListSchedulesResponse::Entry& each : found.schedules()) {
    const v1::Schedule& own = each.schedule();
    const v1::ScheduleFired& latest = each.latest();
    rows.push_back({{own.name()},
                    {own.workflow()},
                    {cat(own.cron(), own.zone().empty() ? "" : " in ", own.zone())},
                    {word(own.overlap())},
                    {format_to_second(each.next_us())},
                    {each.has_latest() ? cat(latest.run(), " ", word(latest.stage()),
                                             narration::because(latest.reason()))
                                       : "",
                     latest.reason().empty() ? tone::dim : tone::wary}});
    if (options.json) print_json(record_of_schedule(each));
  }
  return print_table(options, rows, "The team has no schedule.");
}

result<int> schedule_remove_command(const schedule_options& options) {
  v1::RemoveScheduleRequest request;
  request.set_name(valid_utf8(options.name));
  client::client api = STET_TRY(connect_to(options));
  STET_TRY(send_change<v1::RemoveScheduleResponse>(api, request));
  return print_result(options, {{"name", request.name()}}, "Removed " + request.name());
}

}  // namespace

void add_schedule(const syntax& stet) {
  const syntax schedule = stet.add_family("schedule", "Start a published workflow at set times");
  const auto put = schedule.add("set", "Make or replace a schedule", schedule_set_command);
  put.text("NAME", "", put->name, "Its name, which begins the ids of its runs").required();
  put.text("--workflow", "NAME[@N]", put->workflow, "With no version, the latest at each firing")
      .required();
  put.text("--cron", "TIMES", put->cron,
           "Minute, hour, day, month and weekday, such as '30 2 * * mon-fri'")
      .required();
  put.text("--zone", "ZONE", put->zone, "Such as Europe/Paris (UTC)");
  put.text("--overlap", "RULE", put->overlap,
           "If its last run is open: skip, wait, replace or allow (skip)");
  put.text("--workspace", "DIR", put->workspace,
           "A folder that each run starts from, as it is now");
  add_input_flags(put, *put);
  schedule.add("list", "List schedules, with their next and last firing", schedule_list_command);
  const auto remove = schedule.add("remove", "Remove one; its runs go on", schedule_remove_command);
  remove.text("NAME", "", remove->name, "Its name").required();
}

}  // namespace stet::cli
