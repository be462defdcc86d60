// Named workflows, and their schedules.

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/output/findings.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/narration.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/start/start_request.hpp"
#include "services/workspace/base.hpp"

namespace stet::cli {
namespace {

value::map record_of_workflow(const v1::NamedWorkflow& of) {
  return {{"name", of.name()},
          {"version", of.version()},
          {"definition", of.definition()},
          {"published", format_time(of.published_us())},
          {"published_by", of.published_by()}};
}

std::string to_the_second(time_us time) {
  return time == 0 ? "" : format_time(time).substr(0, 19) + "Z";
}

result<v1::Schedule::Overlap> overlap_of(const options& given) {
  const std::vector<std::string> rules = words_of(*v1::Schedule::Overlap_descriptor());
  const auto found = std::ranges::find(rules, given.overlap.empty() ? "skip" : given.overlap);
  if (found == rules.end())
    return invalid("there is no --overlap `", given.overlap, "`", suggest(given.overlap, rules));
  return static_cast<v1::Schedule::Overlap>(found - rules.begin() + 1);
}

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

}  // namespace

result<int> workflow_publish_command(const options& given) {
  const auto loaded = STET_TRY(load_workflow_file(given));
  if (!loaded) return 2;
  warn_of_findings(*loaded);
  client::client api = STET_TRY(connect_to(given));
  v1::PublishRequest request;
  request.set_request_id(os::random_hex());
  request.set_name(valid_utf8(given.name));
  std::tie(*request.mutable_definition_digest(), *request.mutable_files()) =
      STET_TRY(send_workflow(api, given.file, *loaded));
  const v1::NamedWorkflow made = STET_TRY(api.call<v1::PublishResponse>(request)).workflow();
  print_result(given, record_of_workflow(made), cat(made.name(), "@", made.version()));
  return 0;
}

result<int> workflow_list_command(const options& given) {
  v1::ListWorkflowsRequest request;
  request.set_name(valid_utf8(given.workflow));
  const auto found = STET_TRY(STET_TRY(connect_to(given)).call<v1::ListWorkflowsResponse>(request));
  std::vector<row> rows = {heading({"WORKFLOW", "DEFINITION", "PUBLISHED", "BY"})};
  for (const v1::NamedWorkflow& each : found.workflows()) {
    rows.push_back({{cat(each.name(), "@", each.version())},
                    {std::string(short_digest(each.definition())), tone::dim},
                    {to_the_second(each.published_us())},
                    {each.published_by()}});
    if (given.json) print_json(record_of_workflow(each));
  }
  print_table(given, rows,
              "The team has published no workflow; `stet workflow publish FILE` does that.");
  return 0;
}

result<int> workflow_show_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  const published found = STET_TRY(fetch_published(api, given.workflow));
  value::map files;
  for (const v1::Definition::File& each : found.definition.files())
    files[each.path()] = each.text();
  value::map record = record_of_workflow(found.entry);
  record["files"] = files;
  given.json ? print_json(record) : print(plain(found.definition.files(0).text()));
  return 0;
}

result<int> schedule_set_command(const options& given) {
  v1::SetScheduleRequest request;
  request.set_request_id(os::random_hex());
  v1::Schedule& made = *request.mutable_schedule();
  made.set_name(valid_utf8(given.name));
  made.set_workflow(valid_utf8(given.workflow));
  made.set_cron(valid_utf8(given.cron));
  made.set_zone(valid_utf8(given.zone));
  made.set_overlap(STET_TRY(overlap_of(given)));
  made.set_priority(given.run_priority);
  client::client api = STET_TRY(connect_to(given));
  const published found = STET_TRY(fetch_published(api, given.workflow));
  const formats::workflow_ptr& flow = found.model;
  made.mutable_input()->set_json(
      to_json(STET_TRY(gather_input(given, *flow, api.server().bounds()))));
  if (!given.workspace.empty()) {
    v1::StartRequest copied;
    STET_TRY(workspace::send_base(api, STET_TRY(os::full_path(given.workspace)), *flow,
                                  found.definition.hidden(), copied));
    made.set_base(copied.base());
  } else if (flow->workspace) {
    return invalid(
        "the workflow has a `workspace`, and a server cannot read your folder; give --workspace "
        "DIR to store it as it is now");
  }
  const time_us next = STET_TRY(api.call<v1::SetScheduleResponse>(request)).next_us();
  print_result(given, {{"name", made.name()}, {"next", format_time(next)}},
               cat(made.name(), " first fires at ", to_the_second(next)));
  return 0;
}

result<int> schedule_list_command(const options& given) {
  const auto found = STET_TRY(
      STET_TRY(connect_to(given)).call<v1::ListSchedulesResponse>(v1::ListSchedulesRequest()));
  std::vector<row> rows = {heading({"SCHEDULE", "WORKFLOW", "WHEN", "OVERLAP", "NEXT", "LATEST"})};
  for (const v1::ListSchedulesResponse::Entry& each : found.schedules()) {
    const v1::Schedule& own = each.schedule();
    const v1::ScheduleFired& latest = each.latest();
    rows.push_back(
        {{own.name()},
         {own.workflow()},
         {cat(own.cron(), own.zone().empty() ? "" : " in ", own.zone())},
         {word(own.overlap())},
         {to_the_second(each.next_us())},
         {each.has_latest() ? cat(latest.run(), " ", word(latest.stage()), because(latest.reason()))
                            : "",
          latest.reason().empty() ? tone::dim : tone::wary}});
    if (given.json) print_json(record_of_schedule(each));
  }
  print_table(given, rows, "The team has no schedule.");
  return 0;
}

result<int> schedule_remove_command(const options& given) {
  v1::RemoveScheduleRequest request;
  request.set_name(valid_utf8(given.name));
  client::client api = STET_TRY(connect_to(given));
  STET_TRY(change<v1::RemoveScheduleResponse>(api, given, request));
  print_result(given, {{"name", request.name()}}, "Removed " + request.name());
  return 0;
}

}  // namespace stet::cli
