#include <array>

#include "core/mail/address.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

std::vector<expression::node> read_command(document_reader& reader, const node& yaml) {
  if (yaml.is_list()) {
    reader.expect(!yaml.items.empty(), yaml, "a program and its arguments");
    return reader.template_texts(&yaml);
  }
  const std::string script = reader.text(&yaml);
  if (script.find("${{") != std::string::npos) {
    reader.complain(yaml.at,
                    "a shell would run whatever `${{ }}` puts in this command; pass the value "
                    "through `env`, or write `run` as a list of arguments");
  }
  return {expression::literal("sh"), expression::literal("-c"), expression::literal(script)};
}

void read_env(document_reader& reader, const node* yaml, task_settings& made) {
  for (const auto& [key, content] : reader.named(yaml, "environment variable")) {
    if (key->text.starts_with("STET_")) {
      reader.complain(key->at, "names that start with STET_ are Stet's own; choose another");
    } else if (const std::optional<std::string> secret = reader.secret(*content)) {
      made.env.erase(key->text);
      made.secrets[key->text] = *secret;
    } else {
      made.secrets.erase(key->text);
      made.env[key->text] = *reader.template_text(content.get());
    }
  }
}

std::vector<std::string> read_capabilities(document_reader& reader, const node& yaml) {
  std::set<std::string> all;
  for (const node* each : items_of(&yaml)) {
    if (reader.expect(is_capability(each->text), *each,
                      "a capability: one word, such as `android`"))
      all.insert(each->text);
  }
  return {all.begin(), all.end()};
}

std::optional<sandbox_terms> read_sandbox(document_reader& reader, const node& yaml) {
  sandbox_terms made;
  if (!yaml.is_map()) return reader.flag(&yaml) ? std::optional(made) : std::nullopt;
  const section keys(reader, yaml, "`sandbox`", {"network"});
  if (keys["network"] != nullptr) made.network = reader.flag(keys["network"]);
  return made;
}

void read_rights(document_reader& reader, const section& keys, role& made) {
  for (const node* right : items_of(keys["may"])) {
    const auto granted = reader.choice(right, "permission", {"edit", "amend", "waive"});
    if (granted) *std::array{&made.edits, &made.amends, &made.waives}.at(*granted) = true;
  }
  if (made.edits && made.kind == role_kind::provider) {
    keys.complain("may", "a provider collects evidence and cannot edit; make it an agent");
  }
  if ((made.amends || made.waives) && !made.may_approve()) {
    keys.complain("may", "`", made.name,
                  made.edits ? "` may edit, so it cannot change what its work is held to"
                             : "` is no agent or person, so it decides nothing",
                  "; give `amend` and `waive` to another role");
  }
  made.paths = reader.globs(keys["paths"]);
  if (keys["paths"] != nullptr && (!made.edits || made.paths.empty())) {
    keys.complain(
        "paths",
        "`paths` confines a role's edits, so it needs `may: [edit]` and at least one glob");
  }
}

void read_members(document_reader& reader, const section& keys, role& made) {
  const node* members = keys["members"];
  if (members == nullptr) return;
  if (!made.is_person())
    keys.complain("members",
                  "only a human role has `members`; to confine who works "
                  "for another, give it a `queue`, and give only their tokens that queue");
  if (!reader.expect(members->is_list() && !items_of(members).empty(), *members,
                     "a list of principals, such as [ada]"))
    return;
  for (const node* each : items_of(members)) {
    if (made.members.emplace_back(reader.text(each)).starts_with("group:"))
      reader.complain(
          each->at,
          "`members` names principals; confine a group with `roles` in the team's policy");
  }
}

/// A role's name, or `{agent: NAME}`.
std::string read_contact(document_reader& reader, const node& yaml) {
  if (!yaml.is_map()) return reader.role_named(&yaml) != nullptr ? yaml.text : "";
  const node* name =
      section(reader, yaml, "a standing agent", {"agent"}).need("agent", "librarian");
  if (name == nullptr) return "";
  if (const status fits = mail::check_agent_name(reader.text(name)); !fits)
    reader.complain(name->at, fits.failure().message);
  if (reader.flow.roles.contains(name->text))
    reader.complain(name->at, "mail to `", name->text,
                    "` would go to the role; rename one of the two");
  return name->text;
}

void read_role(document_reader& reader, const node& yaml, role& made) {
  const section keys(reader, yaml, "a role",
                     {"kind", "may", "use", "instructions", "run", "env", "timeout", "retry",
                      "queue", "paths", "requires", "sandbox", "with", "members"});
  made.kind = static_cast<role_kind>(
      reader.choice(keys.need("kind", "agent"), "kind", {"agent", "runner", "provider", "human"})
          .value_or(0));
  read_rights(reader, keys, made);
  read_members(reader, keys, made);
  read_adapter(reader, keys, made);
  made.queue = made.name;
  if (const node* queue = keys["queue"]) {
    reader.check_name(*queue, "queue");
    made.queue = queue->text;
  }
  // It is for each task to say whether there is an `item`.
  reader.per_element = true;
  made.instructions = reader.template_text(keys["instructions"]);
  made.defaults =
      read_settings(reader, keys,
                    {.timeout = made.is_person() ? std::nullopt
                                                 : std::optional<duration>(std::chrono::hours(1))});
}

}  // namespace

void read_talk(document_reader& reader, const node* yaml) {
  if (yaml == nullptr ||
      !reader.expect(yaml->is_list(), *yaml, "a list of pairs, such as [[coder, reviewer]]"))
    return;
  for (const node* pair : items_of(yaml)) {
    if (!reader.expect(pair->is_list(), *pair, "a pair, such as [coder, reviewer]")) continue;
    if (pair->items.size() != 2) {
      reader.complain(pair->at, "an edge joins two, and this has ", pair->items.size(),
                      "; write a pair for each two who talk");
      continue;
    }
    const std::string left = read_contact(reader, *pair->items[0]);
    const std::string right = read_contact(reader, *pair->items[1]);
    if (pair->items[0]->is_map() && pair->items[1]->is_map())
      reader.complain(pair->at,
                      "one of a pair must be a role; two standing agents are joined by `stet agent "
                      "start --talk`");
    for (const auto& [own, other] : {std::pair(left, right), std::pair(right, left)}) {
      if (reader.flow.roles.contains(own)) reader.flow.roles.at(own).contacts.insert(other);
    }
  }
}

task_settings read_settings(document_reader& reader, const section& keys, task_settings defaults) {
  if (const node* command = keys["run"]) defaults.command = read_command(reader, *command);
  read_env(reader, keys["env"], defaults);
  if (const auto timeout = reader.length(keys["timeout"])) defaults.timeout = timeout;
  if (const node* wanted = keys["requires"])
    defaults.capabilities = read_capabilities(reader, *wanted);
  if (const node* sandbox = keys["sandbox"]) defaults.sandbox = read_sandbox(reader, *sandbox);
  if (const node* retry = keys["retry"]) {
    const section inner(reader, *retry, "`retry`", {"attempts", "backoff"});
    retry_policy& policy = defaults.retry;
    policy.attempts = std::min<std::uint64_t>(
        reader.count(inner["attempts"]).value_or(policy.attempts), INT32_MAX);
    policy.backoff = reader.length(inner["backoff"]).value_or(policy.backoff);
  }
  return defaults;
}

void read_roles(document_reader& reader, const node* yaml) {
  for (const auto& [key, content] : reader.named(yaml, "role")) {
    role& made = reader.flow.roles[key->text];
    made.name = key->text;
    reader.included.clear();
    reader.owner = &made;
    read_role(reader, *content, made);
    made.written = value::list{content->data, reader.included};
  }
  reader.owner = nullptr;
  reader.per_element = false;
}

}  // namespace stet::workflow
