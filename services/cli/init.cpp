// A first workflow: `starters/workflow.yaml`, filled in from the starter for the project's tests.

#include <set>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/pattern.hpp"
#include "formats/definition.hpp"
#include "formats/yaml.hpp"
#include "services/cli/commands.hpp"
#include "services/cli/printing.hpp"
#include "services/cli/terminal.hpp"
#include "services/protocol/embedded.hpp"

namespace stet::cli {
namespace {

constexpr std::string_view starters_folder = "services/cli/starters/";
constexpr std::string_view frame_file = "services/cli/starters/workflow.yaml";

/// By stack, the most particular first.
using starters = std::map<std::string, std::vector<value>>;

result<starters> read_starters() {
  starters all;
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with(starters_folder) || path == frame_file) continue;
    const value starter = STET_TRY(formats::read_yaml_value(path, text, {}));
    all[to_text(starter["stack"])].push_back(starter);
  }
  for (std::vector<value>& each : std::views::values(all))
    std::ranges::sort(each, {}, [](const value& starter) { return starter["rank"].number(); });
  return all;
}

/// Whether the folder has one of its markers: a file that matches a pattern.
bool fits(const fs::path& folder, const value& starter) {
  return std::ranges::any_of(starter["markers"].fields_or_none(), [&](const auto& marker) {
    const result<std::string> text = os::read_file(folder / marker.first, mib);
    const result<bool> found = text ? matches(*text, to_text(marker.second)) : false;
    return found && *found;
  });
}

result<value> choose_starter(const fs::path& folder, const std::string& stack) {
  const starters all = STET_TRY(read_starters());
  const std::vector<std::string> stacks = workflow::names_in(all);
  if (!stack.empty() && !all.contains(stack))
    return invalid("there is no stack `", stack, "`", suggest(stack, stacks));
  std::map<std::string, value> found;
  for (const auto& [name, each] : all) {
    const auto best = std::ranges::find_if(each, std::bind_front(fits, folder));
    if (name == stack) return best != each.end() ? *best : each.back();
    if (best != each.end()) found[name] = *best;
  }
  if (found.size() == 1) return found.begin()->second;
  if (found.empty())
    return invalid("there are no tests here that Stet knows; name their kind with --stack: ",
                   join(stacks));
  return invalid("this could be a project of ", join(workflow::names_in(found), " or "),
                 "; choose with --stack");
}

/// Replaces each `@NAME@`, in one pass. The later lines of a filling are indented like its first.
std::string fill_in(std::string_view frame, const value::map& fillings) {
  std::vector<std::string> lines;
  for (std::string_view rest : split(frame, '\n')) {
    const std::string margin(rest.substr(0, rest.find_first_not_of(' ')));
    std::string line;
    for (std::size_t at = rest.find('@'); at != std::string_view::npos; at = rest.find('@')) {
      const std::string_view name = rest.substr(at + 1, rest.find('@', at + 1) - at - 1);
      const auto filling = fillings.find(name);
      std::string text = filling != fillings.end() ? to_text(filling->second) : "";
      if (text.ends_with('\n')) text.pop_back();
      line += cat(rest.substr(0, at), join(split(text, '\n'), "\n" + margin));
      rest.remove_prefix(std::min(rest.size(), at + name.size() + 2));
    }
    // A line whose only filling is empty goes.
    if (line.empty() || !trim(cat(line, rest)).empty()) lines.push_back(cat(line, rest));
  }
  return join(lines, "\n");
}

std::string name_for(const fs::path& folder) {
  std::string name = folder.filename().native().substr(0, 100);
  std::ranges::replace_if(
      name, [](char letter) { return !workflow::is_name(cat("a", letter)); }, '-');
  return workflow::is_name(name) ? name : "project";
}

result<std::string> agent_line(const std::string& agent) {
  const std::vector<std::string> adapters = {"claude-code", "codex"};
  if (std::ranges::count(adapters, agent) > 0) return "use: " + agent;
  if (agent == "claude") return invalid("for Claude Code, say --agent claude-code");
  if (!trim(agent).empty() && is_utf8(agent) && agent != "openai" && agent != "anthropic")
    return "run: " + to_json(agent);
  return invalid(
      "name an agent that can edit files, with --agent claude-code, --agent codex, or --agent "
      "'COMMAND' for "
      "one that reads its prompt on standard input");
}

}  // namespace

result<int> init_command(const options& given) {
  const fs::path project = STET_TRY(os::full_path(given.folder.empty() ? "." : given.folder));
  if (!os::list_folder(project))
    return invalid(given.folder, " is not a folder; name the project's");
  const value starter = STET_TRY(choose_starter(project, given.stack));
  const fs::path file = !given.file.empty()
                            ? fs::path(given.file)
                            : (fs::path(given.folder) / "stet.yaml").lexically_normal();
  const fs::path beside = STET_TRY(os::full_path(fs::path(".") / file.parent_path()));

  value::map fillings = starter["fill"].fields_or_none();
  fillings["AGENT"] = STET_TRY(agent_line(given.agent));
  fillings["TITLE"] = starter["title"];
  fillings["NAME"] = to_json(name_for(project));
  fillings["FILE"] = plain_line(shell_word(file.filename().native()));
  fillings["WORKSPACE"] = to_json(valid_utf8(project.lexically_relative(beside).native()));
  const std::string text = fill_in(embedded_files().at(frame_file), fillings);

  std::vector<workflow::problem> problems;
  const auto nothing_beside = [](const std::string& name) -> result<std::string> {
    return invalid("there is no ", name);
  };
  STET_TRY(formats::load_workflow({file, text, nothing_beside}, STET_TRY(configured_limits()),
                                  problems));
  if (os::exists(file) && !given.force)
    return invalid(file.native(),
                   " exists already; replace it with --force, or name another with -o");
  STET_TRY(os::make_folders(beside));
  STET_TRY(os::write_file(file, text));
  const std::string shown = plain_line(file.native());
  print_result(given, {{"file", shown}, {"stack", starter["stack"]}},
               cat("Wrote ", shown, ", for ", to_text(starter["title"]), ".\n",
                   "Write a test that fails without the change you want, and then:\n  stet run ",
                   shell_word(shown), " -i request=\"What to change\""));
  return 0;
}

result<int> schema_command(const options& given) {
  const std::string_view schema = embedded_files().at("schemas/workflow.schema.json");
  given.json ? print_json(STET_TRY(parse_json(schema))) : print(schema);
  return 0;
}

}  // namespace stet::cli
