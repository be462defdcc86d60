// `stet init`: `starters/workflow.yaml`, filled in for each suite of the project's tests.

#include "core/value/pattern.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/init/stacks.hpp"
#include "services/protocol/embedded.hpp"

namespace stet::cli {
namespace {

struct init_options : file_options {
  std::string folder;
  std::string agent;
  std::string stack;
  std::optional<std::string> test_command;
  bool force = false;
};

constexpr std::string_view frame_file = "services/cli/commands/init/starters/workflow.yaml";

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
      "'COMMAND' for one that reads its prompt on standard input");
}

/// As YAML, with no more quotes than it needs inside brackets, or with `is_alone`, on a line of its
/// own.
std::string as_yaml(const std::string& text, bool is_alone = false) {
  static const pattern word(R"(^[A-Za-z_.][\w./-]*( [\w./=-]+)*$)");
  static const pattern line(R"(^[A-Za-z_.][ -~]*[!-9;-~]$)");
  static const pattern trap(R"(: | #|^(?i:true|false|null|\.\d.*)$)");
  return (is_alone ? line : word).is_in(text) && !trap.is_in(text) ? text
                                                                   : to_json(valid_utf8(text));
}

std::string starter_text(const suite& test_suite, std::string_view key) {
  return fill_in(to_text(test_suite.starter[key]), test_suite.starter.fields_or_none());
}

std::string in_folder(const std::string& folder, const std::string& command) {
  return folder.empty()
             ? command
             : cat("cd ", shell_word(folder.substr(0, folder.size() - 1)), " && ", command);
}

std::string from_root(const std::string& folder, const std::string& glob) {
  static const pattern special(R"([*?\[\\])");
  return special.replace_all(folder, "?") + glob;
}

std::string globs_of(const suite& test_suite, std::string_view key) {
  constexpr std::size_t width = 104;
  std::vector<std::string> globs;
  // A member's dependencies are in its workspace's files, and in those of the other members.
  const std::string& folder = key == "settings" ? test_suite.setup_folder : test_suite.folder;
  for (const value& each : test_suite.starter[key].items_or_none()) {
    const std::string glob = to_text(each);
    globs.push_back(glob.starts_with('/') ? glob.substr(1) : from_root(folder, glob));
  }
  std::string text = cat("  ", key, ": [");
  for (const std::string& glob : globs) {
    const std::string item = as_yaml(glob) + (&glob == &globs.back() ? "]" : ",");
    const bool fits = text.size() - text.rfind('\n') + item.size() <= width;
    text += cat(&glob == &globs.front() ? "" : fits ? " " : "\n    ", item);
  }
  return text;
}

/// Suites with the same settings share one list.
std::string settings_of(const suite& test_suite, const std::vector<suite>& all,
                        std::map<std::string, std::string>& anchors) {
  std::string text = globs_of(test_suite, "settings");
  const auto is_same = [&](const suite& other) { return globs_of(other, "settings") == text; };
  if (std::ranges::count_if(all, is_same) == 1) return text;
  const auto [anchor, is_first] = anchors.try_emplace(text, cat("settings-", anchors.size() + 1));
  return is_first ? text.insert(text.find('['), cat("&", anchor->second, " "))
                  : "  settings: *" + anchor->second;
}

/// The fillings that differ from one stack to the next.
value::map describe_suites(const std::vector<suite>& all) {
  std::string evidence;
  std::string tasks;
  std::vector<std::string> setups;
  std::vector<std::string> titles;
  std::set<std::string> borrowed;
  std::set<std::string> names;
  std::map<std::string, std::string> anchors;
  for (const suite& each : all) {
    std::string name =
        name_for(each.folder.empty() ? fs::path(each.stack) : fs::path(each.folder).parent_path());
    while (!names.insert(name).second) name += "-" + each.stack;
    const std::string task = all.size() == 1 ? "test" : "test-" + name;
    const std::string file = starter_text(each, "file");
    const std::string rerun = starter_text(each, "rerun");
    evidence += cat(all.size() == 1 ? "unit" : as_yaml(name), ":\n  from: ", task,
                    "\n  format: ", starter_text(each, "format"),
                    file.empty() ? "" : "\n  file: " + as_yaml(from_root(each.folder, file), true),
                    "\n", globs_of(each, "tests"), "\n", settings_of(each, all, anchors), "\n");
    tasks += cat(
        task, ":\n  role: ci\n",
        rerun.empty() ? "" : cat("  env: {RERUN: \"${{ ", rerun, " }}\"} # The cases in doubt.\n"),
        "  run: ", as_yaml(in_folder(each.folder, starter_text(each, "run")), true), "\n");
    const std::string setup = starter_text(each, "setup");
    const std::string placed =
        each.setup_folder.empty() ? setup : cat("(", in_folder(each.setup_folder, setup), ")");
    if (!setup.empty() && std::ranges::count(setups, placed) == 0) setups.push_back(placed);
    for (const value& glob : each.starter["borrow"].items_or_none())
      borrowed.insert(as_yaml(from_root(each.setup_folder, to_text(glob))));
    titles.push_back(starter_text(each, "title") +
                     (each.folder.empty()
                          ? ""
                          : " in " + plain_line(each.folder.substr(0, each.folder.size() - 1))));
  }
  return {{"EVIDENCE", evidence},
          {"TASKS", tasks},
          {"SUITES", cat(all.size())},
          {"BORROW", borrowed.empty() ? "" : cat(", borrow: [", join(borrowed), "]")},
          {"SETUP", setups.empty() ? "" : ", setup: " + as_yaml(join(setups, " && "))},
          {"TITLE", first_few(titles, 6)}};
}

result<int> init_command(const init_options& options) {
  const fs::path project = STET_TRY(os::full_path(options.folder.empty() ? "." : options.folder));
  if (!os::list_folder(project))
    return invalid(options.folder, " is not a folder; name the project's");
  const std::optional<std::string>& command = options.test_command;
  if (command && (trim(*command).empty() || !is_utf8(*command)))
    return invalid("--test needs a command in UTF-8 text, such as --test 'make check'");
  const std::vector<suite> suites =
      !command ? STET_TRY(find_suites(project, options.stack))
               : std::vector{STET_TRY(suite_of_command(project, *command))};
  const fs::path file = !options.file.empty()
                            ? fs::path(options.file)
                            : (fs::path(options.folder) / "stet.yaml").lexically_normal();
  const fs::path beside = STET_TRY(os::full_path(fs::path(".") / file.parent_path()));

  const bool is_usual = file.filename() == "stet.yaml";
  const auto start_with = [&](const fs::path& path) {
    return is_usual && !path.has_parent_path()
               ? "stet do \"What to change\""
               : cat("stet run ", plain_line(shell_word(path.native())),
                     " -i request=\"What to change\"");
  };
  const std::string inside = (beside / file.filename()).lexically_relative(project);
  value::map fillings = describe_suites(suites);
  fillings["AGENT"] = STET_TRY(agent_line(options.agent));
  fillings["PROTECT"] = as_yaml(inside.starts_with("../") ? "stet.yaml" : from_root(inside, ""));
  fillings["NAME"] = as_yaml(name_for(project));
  fillings["START"] = start_with(file.filename());
  fillings["WORKSPACE"] = as_yaml(project.lexically_relative(beside));
  const std::string text = fill_in(embedded_files().at(frame_file), fillings);

  std::vector<workflow::problem> problems;
  const auto nothing_beside = [](const std::string& name) -> result<std::string> {
    return invalid("there is no ", name);
  };
  STET_TRY(formats::load_workflow({file, text, nothing_beside}, STET_TRY(configured_limits()),
                                  problems));
  if (os::exists(file) && !options.force)
    return invalid(file.native(),
                   " exists already; replace it with --force, or name another with -o");
  STET_TRY(os::make_folders(beside));
  STET_TRY(os::write_file(file, text));
  const std::string shown = plain_line(file.native());
  value::list stacks;
  for (const suite& each : suites)
    stacks.emplace_back(value::map{{"stack", each.stack}, {"folder", valid_utf8(each.folder)}});
  return print_result(options,
                      {{"file", shown}, {"stack", suites.front().stack}, {"suites", stacks}},
                      cat("Wrote ", shown, ", for ", to_text(fillings["TITLE"]),
                          ". Read it, and then:\n  ", start_with(file)));
}

}  // namespace

void add_init(const syntax& stet) {
  const auto init =
      stet.add_offline("init", "Write a first workflow for a project's tests", init_command);
  init.text("DIR", "", init->folder, "The project's folder (.)");
  init.text("--agent", "AGENT", init->agent,
            "claude-code, codex, or a shell command that reads its prompt on standard input");
  init.text("--stack", "NAME", init->stack,
            "Only this one: pytest, npm, go, cargo, cmake, maven or gradle");
  init.text("--test", "COMMAND", init->test_command,
            "For any other stack, a command that fails if a test does")
      .excludes("--stack");
  init.text("-o,--output", "FILE", init->file, "Where to write it (DIR/stet.yaml)");
  init.flag("--force", init->force, "Replace a file that is there");
}

}  // namespace stet::cli
