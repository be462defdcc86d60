#include "core/workflow/reader.hpp"

namespace stet::workflow {
namespace {

std::vector<expression::node> read_command(reader& in, const node& at) {
  std::vector<expression::node> arguments;
  if (at.is_list()) {
    in.expect(!at.items.empty(), at, "a program and its arguments");
    for (const node_ptr& item : at.items) {
      arguments.push_back(in.template_text(*item, in.text(item.get()), ""));
    }
    return arguments;
  }
  const std::string script = in.text(&at);
  if (script.find("${{") != std::string::npos) {
    in.complain(at.at,
                "a shell would run whatever `${{ }}` puts in this command; pass the value "
                "through `env`, or write `run` as a list of arguments");
  }
  return {expression::literal("sh"), expression::literal("-c"), expression::literal(script)};
}

void read_env(reader& in, const node* at, by_name<expression::node>& env) {
  for (const auto& [key, content] : in.named(at, "environment variable")) {
    if (key->text.starts_with("STET_")) {
      in.complain(key->at, "names that start with STET_ are Stet's own; choose another");
    } else if (content->data.field("secret") != nullptr) {
      in.not_built(*content, "`secret`");
    } else {
      env[key->text] = in.template_text(*content, in.text(content.get()), "");
    }
  }
}

void read_role(reader& in, const node& at, role& made) {
  const section keys(
      in, at, "a role",
      {"kind", "may", "use", "instructions", "run", "env", "timeout", "retry", "queue"},
      {"paths", "with", "requires", "sandbox", "members"});
  made.kind = static_cast<role_kind>(
      in.choice(keys.need("kind", "agent"), "kind", {"agent", "runner", "provider", "human"})
          .value_or(0));
  for (const node* right : reader::items(keys["may"])) {
    if (!in.choice(right, "permission", {"edit"}, {"amend", "waive"})) continue;
    made.edits = true;
    if (made.kind == role_kind::provider) {
      in.complain(right->at, "a provider collects evidence and cannot edit; make it an agent");
    }
  }
  made.external = in.choice(keys["use"], "adapter", {"command", "external"},
                            {"claude-code", "codex", "openai", "anthropic", "terminal"}) == 1;
  made.queue = made.name;
  if (const node* queue = keys["queue"]) {
    in.check_name(*queue, "queue");
    made.queue = queue->text;
  }
  made.instructions = in.template_text(keys["instructions"]);
  made.defaults = read_settings(in, keys, {});
}

}  // namespace

task_settings read_settings(reader& in, const section& keys, task_settings defaults) {
  if (const node* command = keys["run"]) defaults.command = read_command(in, *command);
  read_env(in, keys["env"], defaults.env);
  defaults.timeout = in.length(keys["timeout"]).value_or(defaults.timeout);
  if (const node* retry = keys["retry"]) {
    const section inner(in, *retry, "`retry`", {"attempts", "backoff"});
    retry_policy& policy = defaults.retry;
    policy.attempts =
        std::min<std::uint64_t>(in.count(inner["attempts"]).value_or(policy.attempts), INT32_MAX);
    policy.backoff = in.length(inner["backoff"]).value_or(policy.backoff);
  }
  return defaults;
}

void read_roles(reader& in, const node* at) {
  for (const auto& [key, content] : in.named(at, "role")) {
    role& made = in.made.roles[key->text];
    made.name = key->text;
    in.owner = &made;
    read_role(in, *content, made);
  }
  in.owner = nullptr;
}

}  // namespace stet::workflow
