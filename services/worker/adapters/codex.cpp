#include "os/system.hpp"
#include "services/worker/adapters/models.hpp"
#include "services/worker/isolation/isolation.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

/// Follows `exec --json`.
struct codex_stream {
  std::string thread;
  std::optional<std::string> answer;
  std::optional<std::string> failure;
  bool completed = false;
  /// Of the whole thread, and of those that it was forked from.
  std::optional<v1::Usage> total;
  std::string model;

  std::string render(std::string_view line) {
    const result<value> parsed = parse_json(line);
    if (!parsed) return cat(line, "\n");
    const value& event = *parsed;
    const std::string type = to_text(event["type"]);
    const value& item = event["item"];
    const std::string kind = to_text(item["type"]);
    if (type == "thread.started") thread = to_text(event["thread_id"]);
    if (type == "turn.failed") failure = to_text(event["error"]["message"]);
    if (type == "turn.completed") total = usage_in(event["usage"]);
    completed = completed || type == "turn.completed";
    if (type == "error") return cat("(", to_text(event["message"]), ")\n");
    if (type == "item.started" && kind == "command_execution")
      return tool_line("shell", to_text(item["command"]));
    if (type != "item.completed") return "";
    if (kind == "file_change") return tool_line("edit", to_text(item["changes"]));
    if (kind == "mcp_tool_call")
      return tool_line(to_text(item["tool"]), to_text(item["arguments"]));
    return kind == "agent_message" ? answer.emplace(to_text(item["text"])) + "\n" : "";
  }

  /// Only its own file names the model, and counts a turn that failed.
  void read_rollout(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
      const std::string_view start = line.substr(0, 200);
      if (start.find("token_count") == std::string_view::npos &&
          start.find("turn_context") == std::string_view::npos)
        continue;
      const result<value> entry = parse_json(line);
      const value payload = entry ? (*entry)["payload"] : value();
      if (!payload["model"].is_null()) model = to_text(payload["model"]);
      if (const value& counts = payload["info"]["total_token_usage"];
          !completed && !counts.is_null())
        total = usage_in(counts);
    }
  }

  exit_report classify_exit(const exit_report& exited) const {
    if (failure) return classify(*failure);
    if (exited.code != 0) return exited;
    if (!completed) return permanent_fault("`codex` ended before its turn did");
    return answer
               ? exited
               : permanent_fault("its model gave no answer, which is how `codex` shows a refusal");
  }

  /// It has only words for what went wrong.
  static exit_report classify(const std::string& message) {
    const auto says = [&](std::string_view words) {
      return message.find(words) != std::string::npos;
    };
    for (const std::string_view lead : {"unexpected status ", "last status: "}) {
      if (says(lead))
        return provider_fault(
            number_in<int>(message.substr(message.find(lead) + lead.size(), 3)).value_or(0),
            message);
    }
    if (says("Quota exceeded") || says("usage limit") || says("Missing environment variable"))
      return unequipped_fault(message);
    if (says("Incomplete response")) return permanent_fault(message);
    return says("high demand") || says("stream disconnected") || says("Connection failed")
               ? transient_fault(message)
               : permanent_fault(message);
  }
};

bool chooses_own_sandbox(const value& settings) {
  return std::ranges::any_of(settings["args"].items_or_none(), [](const value& each) {
    return each == value("-s") || to_text(each).starts_with("--sandbox") ||
           to_text(each).starts_with("--dangerously-bypass");
  });
}

/// JSON's strings are TOML's too.
result<std::vector<std::string>> arguments_for(const task_context& task,
                                               const os::environment& env) {
  std::vector<std::string> words = {"exec", "--json", "--skip-git-repo-check", "-C",
                                    task.workspace};
  const auto set = [&](const std::string& setting) { words.insert(words.end(), {"-c", setting}); };
  for (const char* each : {"approval_policy=never", "analytics.enabled=false",
                           "features.unbounded_connection_retries=false"})
    set(each);
  value::list passed = {"STET_SERVER", "STET_TOKEN", "STET_CA_FILE", "STET_RUN", "STET_SECRETS"};
  if (env.contains("STET_SECRETS")) {
    for (const std::string_view name : split(env.at("STET_SECRETS"), ' '))
      passed.emplace_back(std::string(name));
  }
  set(cat("mcp_servers.stet={command=", to_json((task.work_dir.bin() / "stet").native()),
          ",args=['mcp'],env_vars=", to_json(passed),
          ",default_tools_approval_mode='approve',required=true}"));
  if (const std::string url = base_url_of(task.settings, "OPENAI_BASE_URL", env); !url.empty()) {
    set("model_provider=stet");
    set(cat("model_providers.stet={name='stet',base_url=", to_json(url),
            env.contains(task.key_variable) ? cat(",env_key='", task.key_variable, "'") : "",
            ",request_max_retries=0,stream_max_retries=2}"));
  }
  // Its own sandbox cannot be made inside Stet's, which then does that job.
  const v1::Checkout& plan = task.assignment.checkout();
  if (!chooses_own_sandbox(task.settings))
    words.insert(words.end(), {"-s", plan.has_sandbox() ? "danger-full-access"
                                     : plan.edits()     ? "workspace-write"
                                                        : "read-only"});
  if (!task.settings["model"].is_null())
    words.insert(words.end(), {"-m", to_text(task.settings["model"])});
  if (const value schema = object_schema_of(task); is_strict(schema)) {
    STET_TRY(os::write_file(agent_folder(task) / "schema.json", to_json(schema)));
    words.insert(words.end(), {"--output-schema", agent_folder(task) / "schema.json"});
  }
  std::ranges::transform(task.settings["args"].items_or_none(), std::back_inserter(words), to_text);
  return words;
}

fs::path find_rollout(const fs::path& home, const std::string& thread) {
  const auto found = workspace::find_files(home, cat("sessions/**/rollout-*", thread, ".jsonl"));
  return !thread.empty() && found && !found->empty() ? home / found->front().path : fs::path();
}

/// Copies a conversation to a new thread, and gives that. So an attempt which fails leaves it as it
/// was, as `codex fork` would; but a fork's file is not whole, and could not go to another worker.
result<std::string> copy_thread(const fs::path& home, const fs::path& record,
                                const std::string& name) {
  constexpr std::size_t id_size = 36;
  constexpr std::string_view ending = ".jsonl";
  if (!name.starts_with("rollout-") || name.size() < id_size + ending.size() ||
      name.find('/') != std::string::npos)
    return invalid("its role's conversation is not one of `codex`");
  const std::size_t id_at = name.size() - id_size - ending.size();
  const std::string old = name.substr(id_at, id_size);
  std::string thread = old.substr(0, id_size - 12) + os::random_hex(6);
  std::string text = STET_TRY(os::read_file(record));
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += id_size)
    text.replace(at, id_size, thread);
  STET_TRY(os::make_folders(home / "sessions"));
  STET_TRY(os::write_durably(home / "sessions" / cat(name.substr(0, id_at), thread, ending), text));
  return thread;
}

class codex final : public adapter {
  static result<std::string> program(const value& settings, const os::environment& env) {
    return find_agent(settings, "codex", "@openai/codex", env);
  }

  std::string default_key_variable() const override { return "OPENAI_API_KEY"; }

  status check(const value& settings, const os::environment& env) const override {
    const std::string path = STET_TRY(program(settings, env));
    STET_TRY(check_named_key(settings, env));
    if (env.contains(key_variable(settings)) || env.contains("CODEX_API_KEY") ||
        !base_url_of(settings, "OPENAI_BASE_URL", env).empty() ||
        succeeds({path, "login", "status"}, env))
      return {};
    return unequipped("`codex` has no key and no login; set ", key_variable(settings),
                      ", or run `codex login`");
  }

  result<outcome> run(const adapter_context& context) const override {
    const task_context& task = context.task;
    const std::string path = STET_TRY(program(task.settings, task.work_dir.config().env));
    const bool is_confined = task.assignment.checkout().has_sandbox();
    command command = STET_TRY(task_command(task));
    STET_TRY(check_named_key(task.settings, command.env));
    if (command.env.contains(task.key_variable) &&
        (!task.settings["key_env"].is_null() || !command.env.contains("CODEX_API_KEY")))
      command.env["CODEX_API_KEY"] = command.env[task.key_variable];
    if (has_own_home(task)) command.env["CODEX_HOME"] = agent_folder(task);
    const fs::path home = command.env.contains("CODEX_HOME")
                              ? fs::path(command.env["CODEX_HOME"])
                              : fs::path(command.env["HOME"]) / ".codex";
    STET_TRY(os::make_folders(home));
    // Without it, every command and edit would fail, and the turn would still be a success.
    if (!is_confined && !chooses_own_sandbox(task.settings) &&
        !succeeds({path, "sandbox", "--", "true"}, command.env))
      return unequipped(
          "the sandbox of `codex` does not work on this worker; allow user namespaces, or do "
          "without by `with.args: [-s, danger-full-access]`");

    command.arguments = STET_TRY(arguments_for(task, command.env));
    command.arguments.insert(command.arguments.begin(), path);
    const v1::Session& earlier = task.assignment.adapter().session();
    if (!context.session.empty())
      command.arguments.insert(
          command.arguments.end(),
          {"resume", STET_TRY(copy_thread(home, context.session, earlier.name()))});
    command.arguments.emplace_back("-");
    command.input = STET_TRY(model_prompt(task));
    codex_stream stream;
    command.render = std::bind_front(&codex_stream::render, &stream);
    outcome made{STET_TRY(run_command(STET_TRY(isolate(std::move(command), task)), context.stop,
                                      context.transcript, &context.record))};

    made.session_file = find_rollout(home, stream.thread);
    stream.read_rollout(os::read_or_empty(made.session_file, task.server().bounds().output));
    if (stream.total) {
      made.usage = usage_since(earlier.total(), *made.session.mutable_total() = *stream.total);
      made.usage->set_model(stream.model);
      if (!stream.completed && made.usage->input_tokens() == 0) made.usage.reset();
    }
    made.session.set_name(made.session_file.filename());
    if (made.ended.ending == v1::ENDING_EXITED) made.ended = stream.classify_exit(made.ended);
    STET_TRY(write_answer(context, stream.answer.value_or("")));
    return made;
  }
};

}  // namespace

const adapter& codex_adapter() { return only_instance<codex>(); }

}  // namespace stet::worker
