#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/worker/adapters/models.hpp"
#include "services/worker/process/sandbox.hpp"
#include "services/workspace/scan.hpp"

namespace stet::worker {
namespace {

v1::Usage usage_in(const value& counts) {
  v1::Usage usage;
  usage.set_input_tokens(count_in(counts["input_tokens"]));
  usage.set_cached_input_tokens(count_in(counts["cached_input_tokens"]));
  usage.set_output_tokens(count_in(counts["output_tokens"]));
  return usage;
}

/// Follows `exec --json`.
struct codex_follower {
  std::string thread;
  std::optional<std::string> answer;
  std::optional<std::string> failure;
  bool completed = false;
  /// Of the whole thread, and of those that it was forked from.
  std::optional<v1::Usage> total;
  std::string model;

  std::string retell(std::string_view line) {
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

  exit_report judge(const exit_report& exited) const {
    if (failure) return classify(*failure);
    if (exited.code != 0) return exited;
    if (!completed) return lasting_fault("`codex` ended before its turn did");
    return answer ? exited
                  : lasting_fault("its model gave no answer, which is how `codex` shows a refusal");
  }

  /// It has only words for what went wrong.
  static exit_report classify(const std::string& said) {
    const auto says = [&](std::string_view words) { return said.find(words) != std::string::npos; };
    for (const std::string_view lead : {"unexpected status ", "last status: "}) {
      if (says(lead))
        return provider_fault(
            number_in<int>(said.substr(said.find(lead) + lead.size(), 3)).value_or(0), said);
    }
    if (says("Quota exceeded") || says("usage limit") || says("Missing environment variable"))
      return missing_means(said);
    if (says("Incomplete response")) return lasting_fault(said);
    return says("high demand") || says("stream disconnected") || says("Connection failed")
               ? passing_fault(said)
               : lasting_fault(said);
  }
};

std::string base_url_of(const value& settings, const os::environment& env) {
  return !settings["base_url"].is_null()   ? to_text(settings["base_url"])
         : env.contains("OPENAI_BASE_URL") ? env.at("OPENAI_BASE_URL")
                                           : "";
}

bool chooses_own_sandbox(const value& settings) {
  return std::ranges::any_of(settings["args"].items_or_none(), [](const value& each) {
    return each == value("-s") || to_text(each).starts_with("--sandbox") ||
           to_text(each).starts_with("--dangerously-bypass");
  });
}

/// JSON's strings are TOML's too.
result<std::vector<std::string>> arguments_for(const job& of, const os::environment& env) {
  std::vector<std::string> words = {"exec", "--json", "--skip-git-repo-check", "-C", of.workspace};
  const auto set = [&](const std::string& setting) { words.insert(words.end(), {"-c", setting}); };
  for (const char* each : {"approval_policy=never", "analytics.enabled=false",
                           "features.unbounded_connection_retries=false"})
    set(each);
  value::list passed = {"STET_SERVER", "STET_TOKEN", "STET_CA_FILE", "STET_RUN", "STET_SECRETS"};
  if (env.contains("STET_SECRETS")) {
    for (const std::string_view name : split(env.at("STET_SECRETS"), ' '))
      passed.emplace_back(std::string(name));
  }
  set(cat("mcp_servers.stet={command=", to_json((of.shop.bin() / "stet").native()),
          ",args=['mcp'],env_vars=", to_json(passed),
          ",default_tools_approval_mode='approve',required=true}"));
  if (const std::string url = base_url_of(of.settings, env); !url.empty()) {
    set("model_provider=stet");
    set(cat("model_providers.stet={name='stet',base_url=", to_json(url),
            env.contains(of.key_variable) ? cat(",env_key='", of.key_variable, "'") : "",
            ",request_max_retries=0,stream_max_retries=2}"));
  }
  // Its own sandbox cannot be made inside Stet's, which then does that job.
  const v1::Checkout& plan = of.assignment.checkout();
  if (!chooses_own_sandbox(of.settings))
    words.insert(words.end(), {"-s", plan.has_sandbox() ? "danger-full-access"
                                     : plan.edits()     ? "workspace-write"
                                                        : "read-only"});
  if (!of.settings["model"].is_null())
    words.insert(words.end(), {"-m", to_text(of.settings["model"])});
  if (const value schema = object_schema_of(of); is_strict(schema)) {
    STET_TRY(os::write_file(agent_folder(of) / "schema.json", to_json(schema)));
    words.insert(words.end(), {"--output-schema", agent_folder(of) / "schema.json"});
  }
  std::ranges::transform(of.settings["args"].items_or_none(), std::back_inserter(words), to_text);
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

  std::string usual_key_variable() const override { return "OPENAI_API_KEY"; }

  status check(const value& settings, const os::environment& env) const override {
    const std::string path = STET_TRY(program(settings, env));
    STET_TRY(check_named_key(settings, env));
    if (env.contains(key_variable(settings)) || env.contains("CODEX_API_KEY") ||
        !base_url_of(settings, env).empty() || succeeds({path, "login", "status"}, env))
      return {};
    return unequipped("`codex` has no key and no login; set ", key_variable(settings),
                      ", or run `codex login`");
  }

  result<outcome> run(const desk& at) const override {
    const job& of = at.with;
    const std::string path = STET_TRY(program(of.settings, of.shop.terms().env));
    const bool is_confined = of.assignment.checkout().has_sandbox();
    command what = STET_TRY(task_command(of));
    STET_TRY(check_named_key(of.settings, what.env));
    if (what.env.contains(of.key_variable) &&
        (!of.settings["key_env"].is_null() || !what.env.contains("CODEX_API_KEY")))
      what.env["CODEX_API_KEY"] = what.env[of.key_variable];
    if (is_confined) what.env["CODEX_HOME"] = agent_folder(of);
    const fs::path home = what.env.contains("CODEX_HOME") ? fs::path(what.env["CODEX_HOME"])
                                                          : fs::path(what.env["HOME"]) / ".codex";
    STET_TRY(os::make_folders(home));
    // Without it, every command and edit would fail, and the turn would still be a success.
    if (!is_confined && !chooses_own_sandbox(of.settings) &&
        !succeeds({path, "sandbox", "--", "true"}, what.env))
      return unequipped(
          "the sandbox of `codex` does not work on this worker; allow user namespaces, or do "
          "without by `with.args: [-s, danger-full-access]`");

    what.arguments = STET_TRY(arguments_for(of, what.env));
    what.arguments.insert(what.arguments.begin(), path);
    const v1::Session& earlier = of.assignment.adapter().session();
    if (!at.session.empty())
      what.arguments.insert(what.arguments.end(),
                            {"resume", STET_TRY(copy_thread(home, at.session, earlier.name()))});
    what.arguments.emplace_back("-");
    what.input = STET_TRY(words_for_model(of));
    codex_follower stream;
    what.retell = std::bind_front(&codex_follower::retell, &stream);
    outcome made{STET_TRY(
        run_command(STET_TRY(confine(std::move(what), of)), at.stop, at.transcript, &at.record))};

    made.session_file = find_rollout(home, stream.thread);
    if (const auto text = os::read_file(made.session_file, of.shop.terms().server.bounds().output))
      stream.read_rollout(*text);
    if (stream.total) {
      made.usage = usage_since(earlier.total(), *made.session.mutable_total() = *stream.total);
      made.usage->set_model(stream.model);
      if (!stream.completed && made.usage->input_tokens() == 0) made.usage.reset();
    }
    made.session.set_name(made.session_file.filename());
    if (made.ended.ending == v1::ENDING_EXITED) made.ended = stream.judge(made.ended);
    STET_TRY(give_answer(at, stream.answer.value_or("")));
    return made;
  }
};

}  // namespace

const adapter& codex_adapter() {
  static const codex only;
  return only;
}

}  // namespace stet::worker
