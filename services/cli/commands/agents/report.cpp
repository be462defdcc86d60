// `stet report` and `stet hook`: what an agent, or its program's hooks, say of it.

#include "services/cli/arguments/masking.hpp"
#include "services/cli/commands/command.hpp"
#include "services/protocol/tokens.hpp"
#include "services/terminal/state_folder.hpp"

namespace stet::cli {
namespace {

using sight = v1::Sighting;

struct report_options : common_options {
  std::string state;
  std::string text;
  bool failed = false;
  std::optional<std::string> conversation;
  bool compacted = false;
};

std::string describe_tool_request(const value& event) {
  const value& input = event["tool_input"];
  if (const value::list& questions = input["questions"].items_or_none(); !questions.empty())
    return "it asks: " + to_text(questions.front()["question"]);
  const std::string about =
      to_text(input["command"].is_null() ? input["file_path"] : input["command"]);
  return cat("it asks to use ", to_text(event["tool_name"]), about.empty() ? "" : ": ", about);
}

/// Returns the report for a hook event, or nothing if the event says nothing of the agent's state.
/// Claude Code and Codex name their events alike.
std::optional<v1::ReportAgentRequest> report_for(const value& event) {
  static const std::map<std::string, sight::State> states = {
      {"SessionStart", sight::STATE_UNSPECIFIED},
      {"UserPromptSubmit", sight::STATE_WORKING},
      {"PostToolUse", sight::STATE_WORKING},
      {"PostToolUseFailure", sight::STATE_WORKING},
      {"PreCompact", sight::STATE_WORKING},
      {"PreToolUse", sight::STATE_WORKING},
      {"PermissionRequest", sight::STATE_BLOCKED},
      {"PostCompact", sight::STATE_IDLE},
      {"Stop", sight::STATE_IDLE},
      {"StopFailure", sight::STATE_IDLE},
      {"Interrupt", sight::STATE_IDLE}};
  const std::string name = to_text(event["hook_event_name"]);
  const auto found = states.find(name);
  // A sub-agent's turn is not its parent's, but its dialog holds both up.
  if (found == states.end() || (!event["agent_id"].is_null() && found->second == sight::STATE_IDLE))
    return std::nullopt;
  v1::ReportAgentRequest report;
  report.set_from_hook(true);
  const bool is_question = name == "PreToolUse" && !event["tool_input"]["questions"].is_null();
  report.set_state(is_question ? sight::STATE_BLOCKED : found->second);
  if (report.state() == sight::STATE_BLOCKED) report.set_detail(describe_tool_request(event));
  if (name == "StopFailure")
    report.set_detail("its turn failed: " + to_text(event["last_assistant_message"]));
  if (name == "SessionStart") report.set_briefed(true);
  // A conversation cannot be resumed until it has a prompt.
  if (name == "SessionStart" && event["source"] == value("clear")) report.set_conversation("");
  if (name == "UserPromptSubmit") {
    report.set_begins_turn(true);
    if (!event["session_id"].is_null()) report.set_conversation(to_text(event["session_id"]));
  }
  report.set_detail(valid_utf8(without_secrets(report.detail())));
  return report;
}

status pass_on_hook(const common_options& options) {
  const value event = STET_TRY(parse_json(STET_TRY(os::read_to_end(STDIN_FILENO))));
  std::optional<v1::ReportAgentRequest> report = report_for(event);
  if (!report || !tokens::is_of_a_task(os::env("STET_TOKEN").value_or(""))) return {};
  client::client api(STET_TRY(server_for_agent(options)), {.waits_for = std::chrono::seconds(10)});
  if (report->briefed()) {
    // What this hook prints, its model reads.
    const auto briefing = STET_TRY(api.call<v1::BriefAgentResponse>(v1::BriefAgentRequest()));
    if (!briefing.bare()) print(plain(briefing.text()));
  }
  report->set_request_id(os::random_hex());
  STET_TRY(api.call<v1::ReportAgentResponse>(*report));
  return {};
}

result<int> report_command(const report_options& options) {
  const std::string text = STET_TRY(read_text_argument(options.text));
  auto report = new_request<v1::ReportAgentRequest>();
  report.set_state(STET_TRY(enum_named<sight::State>("state", options.state)));
  report.set_detail(clip(text, kib));
  report.set_compacted(options.compacted);
  if (options.conversation) report.set_conversation(valid_utf8(*options.conversation));
  const bool is_done = report.state() == sight::STATE_DONE;
  const fs::path task = terminal::task_in(os::env("STET_TERMINAL").value_or("/dev/null"));
  const bool ends_task = is_done && terminal::is_task_open(task);
  if (options.failed && !ends_task)
    return invalid(
        "--failed goes with `done`, for a task in a terminal; any other task fails by its exit "
        "code");

  const auto told =
      client::client(STET_TRY(server_for_agent(options))).call<v1::ReportAgentResponse>(report);
  // The worker keeps the result until the server is back.
  if (!told && !(ends_task && client::is_passing(told.failure().code))) return told.failure();
  if (ends_task)
    STET_TRY(os::write_durably(
        task / (options.failed ? terminal::task_file::failed : terminal::task_file::done), text));
  if (options.json) print_json(value::map{{"state", options.state}, {"ends_task", ends_task}});
  return 0;
}

// Any other exit code would hold up the program that fired it.
result<int> hook_command(const common_options& options) {
  if (const status told = pass_on_hook(options); !told)
    print_progress(cat("stet: ", plain_line(told.failure().message), "\n"));
  return 0;
}

}  // namespace

void add_report(const syntax& stet) {
  const auto report = stet.add("report", "From an agent: say how it stands", report_command);
  report.text("STATE", "", report->state, "working, blocked, idle, done or unknown").required();
  report.text("TEXT", "", report->text,
              "Why; with `done`, its task's output; - for standard input");
  report.flag("--failed", report->failed, "With `done`, its task has failed");
  report.text("--conversation", "ID", report->conversation,
              "What it gets as STET_CONVERSATION after a restart");
  report.flag("--compacted", report->compacted,
              "It has lost its context, and is to be briefed again");
  stet.add("hook", "From Claude Code or Codex: report the hook event on standard input",
           hook_command);
}

}  // namespace stet::cli
