#include "services/worker/adapters/models.hpp"
#include "services/worker/isolation/isolation.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

/// Follows `--output-format stream-json`.
struct claude_stream {
  value last_result;
  std::string model;
  /// The kind of the provider's last error.
  std::string error;
  /// What each message has used so far, by its id.
  std::map<std::string, value> streamed;

  std::string render(std::string_view line) {
    const result<value> parsed = parse_json(line);
    if (!parsed) return cat(line, "\n");
    const value& event = *parsed;
    if (event["type"] == value("result")) last_result = event;
    if (event["subtype"] == value("api_retry"))
      return cat("(trying again after ", to_text(event["error"]), ")\n");
    if (event["subtype"] == value("permission_denied"))
      return cat("(", to_text(event["tool_name"]), " was denied)\n");
    if (event["type"] != value("assistant")) return "";
    error = to_text(event["error"]);
    if (error.empty()) model = to_text(event["message"]["model"]);
    if (error.empty()) streamed[to_text(event["message"]["id"])] = event["message"]["usage"];
    std::string rendered;
    for (const value& block : event["message"]["content"].items_or_none()) {
      if (block["type"] == value("text")) rendered += cat(to_text(block["text"]), "\n");
      if (block["type"] != value("tool_use")) continue;
      const value& input = block["input"];
      rendered += tool_line(to_text(block["name"]),
                            to_text(!input["command"].is_null()     ? input["command"]
                                    : !input["file_path"].is_null() ? input["file_path"]
                                                                    : input));
    }
    return rendered;
  }

  /// For a launch that was cut off before its result. Only that has the cost.
  std::optional<v1::Usage> count_streamed() const {
    if (streamed.empty()) return std::nullopt;
    v1::Usage all;
    for (const auto& entry : streamed) add_anthropic_usage(all, entry.second);
    all.set_model(model);
    return all;
  }

  /// `total_cost_usd` and `modelUsage` count a whole conversation, earlier launches included.
  void count(const v1::Usage& baseline, outcome& made) const {
    const auto sum = [](const value& by_model) {
      v1::Usage all;
      all.set_usd(0);
      for (const auto& [name, used] : by_model.fields_or_none()) {
        const std::uint64_t cached = count_in(used["cacheReadInputTokens"]);
        all.set_usd(all.usd() + double(used["costUSD"].number()));
        all.set_input_tokens(all.input_tokens() + count_in(used["inputTokens"]) +
                             count_in(used["cacheCreationInputTokens"]) + cached);
        all.set_cached_input_tokens(all.cached_input_tokens() + cached);
        all.set_cache_write_tokens(all.cache_write_tokens() +
                                   count_in(used["cacheCreationInputTokens"]));
        all.set_output_tokens(all.output_tokens() + count_in(used["outputTokens"]));
      }
      return all;
    };
    const v1::Usage& total = *made.session.mutable_total() = sum(last_result["modelUsage"]);
    const value& own = last_result["model_usage_since_last_result"];
    made.usage = own.is_null() ? usage_since(baseline, total) : sum(own);
    made.usage->set_model(model);
    // Only the messages say for how long a write is kept.
    const std::uint64_t for_an_hour =
        std::min(made.usage->cache_write_tokens(),
                 count_streamed().value_or(v1::Usage()).hour_cache_write_tokens());
    made.usage->set_hour_cache_write_tokens(for_an_hour);
    made.usage->set_cache_write_tokens(made.usage->cache_write_tokens() - for_an_hour);
  }

  /// It exits with 0 on some errors, so only its result can tell.
  exit_report classify_exit(const exit_report& exited) const {
    if (last_result.is_null())
      return exited.code != 0 ? exited : permanent_fault("`claude` ended with no result");
    if (last_result["subtype"] == value("success") && last_result["is_error"] != value(true))
      return exited;
    std::string message = to_text(last_result["result"]);
    for (const value& each : last_result["errors"].items_or_none()) message += to_text(each);
    const auto status = static_cast<int>(count_in(last_result["api_error_status"]));
    if (error == "authentication_failed" || error == "billing_error")
      return unequipped_fault(message);
    if (status != 0 || error == "server_error") return provider_fault(status, message);
    return permanent_fault(cat(
        "`claude` ended with ",
        to_text(last_result["subtype"]) == "success" ? "an error" : to_text(last_result["subtype"]),
        ": ", message));
  }
};

std::vector<std::string> arguments_for(const adapter_context& context) {
  const task_context& task = context.task;
  const bool edits = task.assignment.checkout().edits();
  const value server = value::map{{"command", (task.work_dir.bin() / "stet").native()},
                                  {"args", value::list{"mcp"}}};
  std::vector<std::string> words = {
      "-p", "--output-format", "stream-json", "--verbose", "--permission-prompts", "none",
      "--disable-slash-commands",
      // An earlier role may have written the checkout's settings, which can run hooks and redirect
      // the key.
      "--setting-sources", "user", "--add-dir", task.workspace, "--strict-mcp-config",
      "--mcp-config", to_json(value::map{{"mcpServers", value::map{{"stet", server}}}}),
      "--permission-mode", edits ? "acceptEdits" : "dontAsk", "--tools",
      edits ? "Bash,Read,Grep,Glob,Edit,Write,NotebookEdit" : "Bash,Read,Grep,Glob",
      "--allowedTools", edits ? "Bash,Read,mcp__stet" : "Read,mcp__stet"};
  if (!task.settings["model"].is_null())
    words.insert(words.end(), {"--model", to_text(task.settings["model"])});
  if (const value schema = object_schema_of(task); !schema.is_null())
    words.insert(words.end(), {"--json-schema", to_json(schema)});
  // It would measure the cap in its own prices, which the role's are there to overrule.
  if (task.assignment.adapter().has_usd_cap() && task.settings["price"].is_null())
    words.insert(words.end(), {"--max-budget-usd",
                               to_json(std::max(task.assignment.adapter().usd_cap(), 0.0001))});
  // Always a fork, so that an attempt which fails leaves the conversation as it was.
  if (!context.session.empty())
    words.insert(words.end(), {"--resume", context.session, "--fork-session",
                               "--system-prompt-snapshot", "off"});
  std::ranges::transform(task.settings["args"].items_or_none(), std::back_inserter(words), to_text);
  return words;
}

void configure(const value& settings, const std::string& key_variable, os::environment& env) {
  if (!settings["base_url"].is_null()) env["ANTHROPIC_BASE_URL"] = to_text(settings["base_url"]);
  if (env.contains(key_variable)) env["ANTHROPIC_API_KEY"] = env[key_variable];
  env.insert({{"CLAUDE_CODE_MAX_RETRIES", "3"},
              {"CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"},
              {"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1"},
              {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"}});
}

fs::path find_session(const task_context& task, os::environment env, const std::string& id) {
  const fs::path home = env.contains("CLAUDE_CONFIG_DIR") ? fs::path(env["CLAUDE_CONFIG_DIR"])
                                                          : fs::path(env["HOME"]) / ".claude";
  if (const fs::path beside = agent_folder(task) / (id + ".jsonl"); os::exists(beside))
    return beside;
  const auto found = workspace::find_files(home, cat("projects/*/", id, ".jsonl"));
  return found && !found->empty() ? home / found->front().path : fs::path();
}

class claude_code final : public adapter {
  static result<std::string> program(const value& settings, const os::environment& env) {
    return find_agent(settings, "claude", "@anthropic-ai/claude-code", env);
  }

  std::string default_key_variable() const override { return "ANTHROPIC_API_KEY"; }

  status check(const value& settings, const os::environment& worker_env) const override {
    const std::string path = STET_TRY(program(settings, worker_env));
    STET_TRY(check_named_key(settings, worker_env));
    os::environment env = worker_env;
    configure(settings, key_variable(settings), env);
    if (!env["ANTHROPIC_API_KEY"].empty() || succeeds({path, "auth", "status"}, env)) return {};
    return unequipped("`claude` has no key and no login; set ", key_variable(settings),
                      ", or run `claude` once and log in");
  }

  std::optional<v1::Usage> usage_left_in(const fs::path& scratch) const override {
    const std::string lines = os::read_or_empty(record_file(scratch));
    claude_stream stream;
    for (const std::string_view line : split(lines, '\n')) stream.render(line);
    return stream.count_streamed();
  }

  result<outcome> run(const adapter_context& context) const override {
    const task_context& task = context.task;
    command command = STET_TRY(task_command(task));
    STET_TRY(check_named_key(task.settings, command.env));
    configure(task.settings, task.key_variable, command.env);
    if (has_own_home(task)) command.env["CLAUDE_CONFIG_DIR"] = agent_folder(task);
    command.arguments = arguments_for(context);
    command.arguments.insert(command.arguments.begin(),
                             STET_TRY(program(task.settings, task.work_dir.config().env)));
    command.input = STET_TRY(model_prompt(task));
    // It would take that for one of its own commands.
    if (trim(command.input).starts_with('/')) command.input.insert(0, "Your task:\n");
    // Only after this one does it still say what it has spent.
    command.stop_signal = SIGINT;
    claude_stream stream;
    command.render = std::bind_front(&claude_stream::render, &stream);
    outcome made{STET_TRY(run_command(STET_TRY(isolate(command, task)), context.stop,
                                      context.transcript, &context.record))};

    const value& final_event = stream.last_result;
    made.usage = stream.count_streamed();
    if (!final_event.is_null()) stream.count(task.assignment.adapter().session().total(), made);
    if (made.ended.ending == v1::ENDING_EXITED) made.ended = stream.classify_exit(made.ended);
    if (made.ended.ending != v1::ENDING_EXITED || made.ended.code != 0) return made;
    STET_TRY(write_answer(context, final_event["structured_output"].is_null()
                                       ? to_text(final_event["result"])
                                       : to_json(final_event["structured_output"])));
    made.session.set_name(to_text(final_event["session_id"]));
    if (task.assignment.adapter().keeps_session())
      made.session_file = find_session(task, command.env, made.session.name());
    return made;
  }
};

}  // namespace

const adapter& claude_code_adapter() { return only_instance<claude_code>(); }

}  // namespace stet::worker
