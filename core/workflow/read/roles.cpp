#include <array>
#include <set>

#include "core/operations/address.hpp"
#include "core/workflow/read/document_reader.hpp"

namespace stet::workflow {
namespace {

std::vector<expression::node> read_command(reader& in, const node& at) {
  if (at.is_list()) {
    in.expect(!at.items.empty(), at, "a program and its arguments");
    return in.template_texts(&at);
  }
  const std::string script = in.text(&at);
  if (script.find("${{") != std::string::npos) {
    in.complain(at.at,
                "a shell would run whatever `${{ }}` puts in this command; pass the value "
                "through `env`, or write `run` as a list of arguments");
  }
  return {expression::literal("sh"), expression::literal("-c"), expression::literal(script)};
}

void read_env(reader& in, const node* at, task_settings& made) {
  for (const auto& [key, content] : in.named(at, "environment variable")) {
    if (key->text.starts_with("STET_")) {
      in.complain(key->at, "names that start with STET_ are Stet's own; choose another");
    } else if (const std::optional<std::string> secret = in.secret(*content)) {
      made.env.erase(key->text);
      made.secrets[key->text] = *secret;
    } else {
      made.secrets.erase(key->text);
      made.env[key->text] = in.template_text(*content, in.text(content.get()), "");
    }
  }
}

std::vector<std::string> read_capabilities(reader& in, const node& at) {
  std::set<std::string> all;
  for (const node* each : reader::items(&at)) {
    if (in.expect(is_capability(each->text), *each, "a capability: one word, such as `android`"))
      all.insert(each->text);
  }
  return {all.begin(), all.end()};
}

std::optional<sandbox_terms> read_sandbox(reader& in, const node& at) {
  sandbox_terms made;
  if (!at.is_map()) return in.flag(&at) ? std::optional(made) : std::nullopt;
  const section keys(in, at, "`sandbox`", {"network"});
  if (keys["network"] != nullptr) made.network = in.flag(keys["network"]);
  return made;
}

void read_rights(reader& in, const section& keys, role& made) {
  for (const node* right : reader::items(keys["may"])) {
    const auto granted = in.choice(right, "permission", {"edit", "amend", "waive"});
    if (granted) *std::array{&made.edits, &made.amends, &made.waives}.at(*granted) = true;
  }
  const place at = keys.place_of("may");
  if (made.edits && made.kind == role_kind::provider) {
    in.complain(at, "a provider collects evidence and cannot edit; make it an agent");
  }
  if ((made.amends || made.waives) && !made.may_approve()) {
    in.complain(at, "`", made.name,
                made.edits ? "` may edit, so it cannot change what its work is held to"
                           : "` is no agent or person, so it decides nothing",
                "; give `amend` and `waive` to another role");
  }
  made.paths = in.globs(keys["paths"]);
  if (keys["paths"] != nullptr && (!made.edits || made.paths.empty())) {
    in.complain(keys.place_of("paths"),
                "`paths` confines a role's edits, so it needs `may: [edit]` and at least one glob");
  }
}

void read_members(reader& in, const section& keys, role& made) {
  const node* members = keys["members"];
  if (members == nullptr) return;
  if (!made.is_person())
    in.complain(keys.place_of("members"),
                "only a human role has `members`; to confine who works "
                "for another, give it a `queue`, and give only their tokens that queue");
  if (!in.expect(members->is_list() && !reader::items(members).empty(), *members,
                 "a list of principals, such as [ada]"))
    return;
  for (const node* each : reader::items(members)) {
    if (made.members.emplace_back(in.text(each)).starts_with("group:"))
      in.complain(each->at,
                  "`members` names principals; confine a group with `roles` in the team's policy");
  }
}

/// A role's name, or `{agent: NAME}`.
std::string read_contact(reader& in, const node& at) {
  if (!at.is_map()) return in.role_named(&at) != nullptr ? at.text : "";
  const node* name = section(in, at, "a standing agent", {"agent"}).need("agent", "librarian");
  if (name == nullptr) return "";
  if (const status fits = operations::check_agent_name(in.text(name)); !fits)
    in.complain(name->at, fits.failure().message);
  if (in.made.roles.contains(name->text))
    in.complain(name->at, "mail to `", name->text, "` would go to the role; rename one of the two");
  return name->text;
}

void read_role(reader& in, const node& at, role& made) {
  const section keys(in, at, "a role",
                     {"kind", "may", "use", "instructions", "run", "env", "timeout", "retry",
                      "queue", "paths", "requires", "sandbox", "with", "members"});
  made.kind = static_cast<role_kind>(
      in.choice(keys.need("kind", "agent"), "kind", {"agent", "runner", "provider", "human"})
          .value_or(0));
  read_rights(in, keys, made);
  read_members(in, keys, made);
  read_adapter(in, keys, made);
  made.queue = made.name;
  if (const node* queue = keys["queue"]) {
    in.check_name(*queue, "queue");
    made.queue = queue->text;
  }
  // It is for each task to say whether there is an `item`.
  in.per_element = true;
  made.instructions = in.template_text(keys["instructions"]);
  made.defaults =
      read_settings(in, keys,
                    {.timeout = made.is_person() ? std::nullopt
                                                 : std::optional<duration>(std::chrono::hours(1))});
}

}  // namespace

void read_talk(reader& in, const node* at) {
  if (at == nullptr ||
      !in.expect(at->is_list(), *at, "a list of pairs, such as [[coder, reviewer]]"))
    return;
  for (const node* pair : reader::items(at)) {
    if (!in.expect(pair->is_list(), *pair, "a pair, such as [coder, reviewer]")) continue;
    if (pair->items.size() != 2) {
      in.complain(pair->at, "an edge joins two, and this has ", pair->items.size(),
                  "; write a pair for each two who talk");
      continue;
    }
    const std::string left = read_contact(in, *pair->items[0]);
    const std::string right = read_contact(in, *pair->items[1]);
    if (pair->items[0]->is_map() && pair->items[1]->is_map())
      in.complain(pair->at,
                  "one of a pair must be a role; two standing agents are joined by `stet agent "
                  "start --talk`");
    for (const auto& [own, other] : {std::pair(left, right), std::pair(right, left)}) {
      if (in.made.roles.contains(own)) in.made.roles.at(own).contacts.insert(other);
    }
  }
}

task_settings read_settings(reader& in, const section& keys, task_settings defaults) {
  if (const node* command = keys["run"]) defaults.command = read_command(in, *command);
  read_env(in, keys["env"], defaults);
  if (const auto timeout = in.length(keys["timeout"])) defaults.timeout = timeout;
  if (const node* wanted = keys["requires"]) defaults.capabilities = read_capabilities(in, *wanted);
  if (const node* sandbox = keys["sandbox"]) defaults.sandbox = read_sandbox(in, *sandbox);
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
    in.included.clear();
    in.owner = &made;
    read_role(in, *content, made);
    made.written = value::list{content->data, in.included};
  }
  in.owner = nullptr;
  in.per_element = false;
}

}  // namespace stet::workflow
