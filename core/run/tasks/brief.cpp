#include "core/run/tasks/brief.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/fleet/plans.hpp"
#include "core/subject/glob.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

/// Linux passes no longer argument or environment variable to a program.
constexpr std::size_t longest_argument = 128 * kib - 256;

result<value> fill(transaction& txn, const expression::node& text, std::string_view key) {
  result<value> filled = txn.evaluate(text);
  if (!filled) return invalid("its ", key, " cannot be filled in: ", filled.failure().message);
  return filled;
}

result<std::string> fill_argument(transaction& txn, const expression::node& text,
                                  std::string_view key) {
  std::string filled = to_text(STET_TRY(fill(txn, text, key)));
  if (filled.size() > longest_argument || filled.find('\0') != std::string::npos) {
    return invalid("its ", key,
                   " is over 127 KiB or holds a NUL byte, which no program can be "
                   "given that way; pass the value through `input` or `prompt`");
  }
  return filled;
}

result<std::string> fill_path(transaction& txn, const expression::node& text,
                              std::string_view key) {
  const std::string written = STET_TRY(fill_argument(txn, text, key));
  std::string path = subject::tidy_path(written);
  if (path.empty() || !subject::stays_inside(written)) {
    return invalid("its ", key, " names ", show(written), ", which is not inside the workspace");
  }
  return path;
}

/// Several children may have come to one subject. The best started where the run now is, and the
/// worst only looked at it.
std::optional<std::string> find_work(transaction& txn, const std::string& subject) {
  if (!is_digest(subject)) return std::nullopt;
  for (const std::string& base : {txn.subject().digest(), std::string(), subject}) {
    if (auto stored = txn.look_up(child_key(subject, base))) return stored;
  }
  return std::nullopt;
}

result<v1::Brief> render_merge(transaction& txn, const expression::node& subjects, bool optional) {
  const value listed = STET_TRY(fill(txn, subjects, "`adopt`"));
  v1::Brief brief;
  brief.mutable_merge()->set_optional(optional);
  std::optional<value> unknown;
  // It goes on past one that is not known yet, so that all are looked up at once.
  for (const value& each : listed.items() != nullptr ? *listed.items() : value::list{listed}) {
    const auto stored = find_work(txn, to_text(each));
    if (!stored || !brief.mutable_merge()->add_children()->ParseFromString(*stored)) unknown = each;
  }
  if (unknown)
    return invalid("its `adopt` names ", show(*unknown),
                   ", which is not the subject of a child that has ended");
  return brief;
}

}  // namespace

result<v1::Brief> render_prompt(transaction& txn, const workflow::role& role,
                                const std::optional<expression::node>& prompt,
                                const std::vector<expression::node>& read) {
  v1::Brief brief;
  std::vector<std::string> parts;
  if (role.instructions)
    parts.push_back(to_text(STET_TRY(fill(txn, *role.instructions, "role's `instructions`"))));
  if (prompt) parts.push_back(to_text(STET_TRY(fill(txn, *prompt, "`prompt`"))));
  if (!parts.empty()) brief.set_prompt(join(parts, "\n\n"));
  for (const expression::node& path : read)
    brief.add_read(STET_TRY(fill_path(txn, path, "`read`")));
  return brief;
}

result<v1::Brief> render_brief(transaction& txn, const workflow::task& task) {
  if (task.adopt) return render_merge(txn, task.adopt->root, task.optional);
  v1::Brief brief = STET_TRY(render_prompt(txn, *task.role, task.prompt, task.read));
  if (task.role->is_model() && task.output_schema)
    brief.set_schema_json(to_json(*task.output_schema));
  if (task.role->is_model() && task.plans)
    *brief.mutable_prompt() += "\n\n" + planning_guide(txn, task);
  for (const expression::node& argument : task.settings.command) {
    brief.add_command(STET_TRY(fill_argument(txn, argument, "`run`")));
  }
  for (const auto& [name, text] : task.settings.env) {
    v1::Brief::Setting& setting = *brief.add_env();
    setting.set_name(name);
    setting.set_value(STET_TRY(fill_argument(txn, text, cat("`env.", name, "`"))));
  }
  for (const auto& [variable, name] : task.settings.secrets) {
    v1::Brief::Secret& secret = *brief.add_secrets();
    secret.set_name(name);
    secret.set_variable(variable);
  }
  brief.mutable_secrets()->Add(task.input_secrets.begin(), task.input_secrets.end());
  for (const std::string& giver : task.gets) {
    v1::Brief::Setting& given = *brief.add_gets();
    given.set_name(giver);
    given.set_value(result_of(txn.run(), giver).artifacts());
  }
  if (task.input) brief.set_input_json(to_json(STET_TRY(fill(txn, *task.input, "`input`"))));
  if (task.save) brief.set_save(STET_TRY(fill_path(txn, *task.save, "`save`")));
  return brief;
}

}  // namespace stet::run
