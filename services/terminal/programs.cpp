#include "services/terminal/programs.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"
#include "core/value/pattern.hpp"
#include "core/value/schema.hpp"
#include "formats/yaml.hpp"
#include "services/protocol/embedded.hpp"

namespace stet::terminal {
namespace {

constexpr std::string_view own_file = "services/terminal/programs.yaml";

constexpr std::string_view file_schema = R"(
type: array
items:
  type: object
  required: [name]
  additionalProperties: false
  properties:
    name: {type: string}
    args: &words {type: array, items: {type: string}}
    for_queues: *words
    resume: *words
    drops: {type: object, additionalProperties: {type: integer, minimum: 0, maximum: 9}}
    hooks: {type: boolean}
    screen:
      type: array
      items:
        type: object
        required: [state, match]
        additionalProperties: false
        properties:
          state: {enum: [working, blocked, idle, unknown]}
          match: {type: string}
          lines: {type: integer, minimum: 1, maximum: 1000}
          says: {type: string}
)";

result<value::list> read_entries(std::string_view path, std::string_view text) {
  if (trim(text).empty()) return value::list();
  const value all = STET_TRY(formats::read_yaml_value(path, text, {}));
  const value schema = STET_TRY(formats::read_yaml_value("", file_schema, {}));
  if (const status fits = all.is_null() ? status() : schema::validate(schema, all, "programs");
      !fits)
    return invalid(path, ": ", fits.failure().message);
  for (const value& entry : all.items_or_none()) {
    for (const value& rule : entry["screen"].items_or_none()) {
      if (const result<bool> tried = matches("", to_text(rule["match"])); !tried)
        return invalid(path, ": ", tried.failure().message);
    }
  }
  return all.items_or_none();
}

std::vector<std::string> texts_in(const value& list) {
  std::vector<std::string> all;
  std::ranges::transform(list.items_or_none(), std::back_inserter(all), to_text);
  return all;
}

void add_rules(program_profile& made, const value::list& entries, const std::string& name) {
  const std::vector<std::string> states = words_of(*v1::Sighting::State_descriptor());
  for (const value& entry : entries) {
    if (entry["name"] != value(name)) continue;
    for (const value& rule : entry["screen"].items_or_none()) {
      const auto state = std::ranges::find(states, to_text(rule["state"])) - states.begin() + 1;
      made.screen.push_back({static_cast<v1::Sighting::State>(state), to_text(rule["match"]),
                             std::max<std::size_t>(1, std::size_t(rule["lines"].number())),
                             to_text(rule["says"])});
    }
  }
}

std::string filled(std::string text, std::string_view hole, const std::string& content) {
  const std::size_t at = text.find(hole);
  return at == std::string::npos ? text : text.replace(at, hole.size(), content);
}

}  // namespace

result<program_profile> find_program(const std::string& name, std::string_view overrides,
                                     const std::string& path) {
  const value::list own = STET_TRY(read_entries(own_file, embedded_files().at(own_file)));
  const value::list users = STET_TRY(read_entries(path, overrides));
  program_profile made;
  for (const value::list* entries : {&users, &own}) {
    add_rules(made, *entries, name);
    add_rules(made, *entries, "*");
  }
  for (const value::list* entries : {&own, &users}) {
    for (const value& entry : *entries) {
      if (entry["name"] != value(name)) continue;
      if (!entry["args"].is_null()) made.args = texts_in(entry["args"]);
      if (!entry["for_queues"].is_null()) made.for_queues = texts_in(entry["for_queues"]);
      if (!entry["resume"].is_null()) made.resume = texts_in(entry["resume"]);
      if (!entry["hooks"].is_null()) made.hooks = entry["hooks"] == value(true);
      if (!entry["drops"].is_null()) made.drops.clear();
      for (const auto& [flag, count] : entry["drops"].fields_or_none())
        made.drops[flag] = std::size_t(count.number());
    }
  }
  return made;
}

result<program_profile> program_for(const launch& spec, const state_folder& state_dir) {
  const fs::path file = state_dir.stet_home().root() / "programs.yaml";
  const std::string overrides = os::exists(file) ? STET_TRY(os::read_file(file)) : "";
  program_profile profile = STET_TRY(find_program(
      spec.like.empty() ? fs::path(spec.terminal.command(0)).filename().native() : spec.like,
      overrides, file));
  const bool is_unknown =
      profile.args.empty() && profile.resume.empty() && !profile.hooks &&
      profile.screen.size() == STET_TRY(find_program("", overrides, file)).screen.size();
  if (!spec.like.empty() && is_unknown)
    return invalid("Stet knows no program `", spec.like, "`; name `claude`, `codex` or one of ",
                   file.native());
  return profile;
}

std::vector<std::string> command_line(const program_profile& profile, const launch& spec,
                                      const state_folder& state_dir,
                                      const std::string& conversation) {
  const auto& original = spec.terminal.command();
  const bool resumes = !conversation.empty() && !profile.resume.empty();
  std::vector<std::string> words = {original[0]};
  for (const std::string& each : profile.resume) {
    if (resumes) words.push_back(filled(each, "{conversation}", conversation));
  }
  for (const std::string& each : profile.args)
    words.push_back(filled(each, "{workspace}", state_dir.workspace()));
  for (const std::string& each : profile.for_queues) {
    if (!spec.terminal.queues().empty())
      words.push_back(filled(each, "{workspace}", state_dir.workspace()));
  }
  for (int at = 1; at < original.size(); ++at) {
    const auto dropped = resumes
                             ? profile.drops.find(original[at].substr(0, original[at].find('=')))
                             : profile.drops.end();
    if (dropped == profile.drops.end()) {
      words.push_back(original[at]);
      continue;
    }
    std::size_t values = dropped->first == original[at] ? dropped->second : 0;
    for (; values > 0 && at + 1 < original.size() && !original[at + 1].starts_with('-'); --values)
      ++at;
  }
  return words;
}

}  // namespace stet::terminal
