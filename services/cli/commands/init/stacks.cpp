#include "services/cli/commands/init/stacks.hpp"

#include <deque>

#include "core/subject/glob.hpp"
#include "core/value/pattern.hpp"
#include "formats/yaml.hpp"
#include "services/cli/commands/command.hpp"
#include "services/protocol/embedded.hpp"
#include "services/workspace/scan.hpp"

namespace stet::cli {
namespace {

constexpr std::string_view starters_folder = "services/cli/commands/init/starters/";

result<value> read_starter(std::string_view name) {
  const std::string path = cat(starters_folder, name, ".yaml");
  return formats::read_yaml_value(path, embedded_files().at(path), {});
}

result<value::map> read_stacks() {
  value::map all;
  for (const std::string_view path : std::views::keys(embedded_files())) {
    const std::string name = fs::path(path).stem();
    if (path.starts_with(starters_folder) && name != "workflow" && name != "command")
      all[name] = STET_TRY(read_starter(name));
  }
  return all;
}

/// A repository's files, and the folders that could hold a project, the outermost first.
struct layout {
  fs::path root;
  std::vector<std::string> folders;
  std::vector<std::string> files;
};

result<layout> scan_layout(const fs::path& root) {
  static const pattern no_project(
      R"((?i)(^|/)(\.[^/]*|node_modules|vendor|third.?party|extern(al)?|deps|examples?|samples?|demos?)"
      R"(|docs?|website|bench[^/]*|fuzz|templates?|_*fixtures?_*|test(s|data)?|tools|scripts|playground)/)");
  constexpr std::size_t most_files = 200'000;
  layout made{root};
  subject::ignore_rules ignored;
  for (std::deque<std::string> due = {""}; !due.empty() && made.files.size() < most_files;
       due.pop_front()) {
    const std::string& folder = due.front();
    if (!no_project.is_in(folder) && std::ranges::count(folder, '/') <= 4)
      made.folders.push_back(folder);
    if (const auto rules = os::read_file(root / folder / ".gitignore", mib))
      ignored.add(*rules, folder);
    const result<std::vector<workspace::folder_item>> items = workspace::list_items(root, folder);
    for (const workspace::folder_item& each :
         items ? *items : std::vector<workspace::folder_item>()) {
      if (each.name() == ".git" || each.name() == "node_modules" ||
          ignored.ignores(each.path, each.seen.is_folder()))
        continue;
      if (!each.seen.is_folder()) {
        made.files.push_back(each.path);
      } else if (!workspace::is_tools_folder(root / each.path) &&
                 !os::exists(root / each.path / ".git")) {
        due.push_back(each.path + "/");
      }
    }
  }
  std::ranges::sort(made.folders);
  return made;
}

/// Whether the folder has one of its markers: a file that matches a pattern.
bool is_marked(const fs::path& folder, const value& choice) {
  return std::ranges::any_of(choice["markers"].fields_or_none(), [&](const auto& marker) {
    const result<std::string> text = os::read_file(folder / marker.first, mib);
    const result<bool> found = text ? matches(*text, to_text(marker.second)) : false;
    return found && *found;
  });
}

bool is_set(const value& starter, std::string_view key) { return starter[key] == value(true); }

/// The first tool whose lock file lies in the suite's folder or above it, or else the last.
suite with_tool(const fs::path& root, const std::string& stack, const value& starter,
                const value& runner, const std::string& folder) {
  suite made{stack, folder, folder};
  const value::list& tools = starter["tools"].items_or_none();
  value tool = tools.empty() ? value() : tools.back();
  for (std::string above = folder;; above.erase(above.rfind('/', above.size() - 2) + 1)) {
    const auto found = std::ranges::find_if(tools, [&](const value& each) {
      return (above == folder || !is_set(each, "is_local")) && is_marked(root / above, each);
    });
    if (found != tools.end()) {
      tool = *found;
      made.setup_folder = above;
    }
    if (found != tools.end() || above.empty()) break;
  }
  value::map keys = runner.fields_or_none();
  keys.merge(value::map(tool.fields_or_none()));
  keys.merge(value::map(starter.fields_or_none()));
  made.starter = std::move(keys);
  return made;
}

bool has_tests(const layout& repository, const suite& test_suite) {
  std::vector<std::string> globs;
  for (const value& each : test_suite.starter["tests"].items_or_none())
    globs.push_back(to_text(each));
  return is_set(test_suite.starter, "has_tests_in_code") ||
         std::ranges::any_of(repository.files, [&](std::string_view path) {
           return path.starts_with(test_suite.folder) &&
                  subject::covered_by(globs, path.substr(test_suite.folder.size()));
         });
}

/// A project inside another of its stack is a member, which that one's tests cover.
std::vector<suite> suites_of(const layout& repository, const std::string& stack,
                             const value& starter) {
  std::vector<suite> all;
  for (const std::string& folder : repository.folders) {
    const value::list& runners = starter["runners"].items_or_none();
    const auto runner =
        std::ranges::find_if(runners, std::bind_front(is_marked, repository.root / folder));
    if (runner == runners.end()) continue;
    suite found = with_tool(repository.root, stack, starter, *runner, folder);
    if ((!folder.empty() || is_set(*runner, "is_guess")) && !has_tests(repository, found)) continue;
    const bool is_member =
        !all.empty() && folder.starts_with(all.back().folder) && !is_set(starter, "nests");
    if (is_member &&
        is_marked(repository.root / all.back().folder, all.back().starter["yields_to_members"])) {
      all.back() = std::move(found);
    } else if (!is_member) {
      all.push_back(std::move(found));
    }
  }
  return all;
}

/// Markers find their words in a file that no package manager would read.
status check_manifest(const fs::path& root, const std::string& folder) {
  const result<std::string> text = os::read_file(root / folder / "package.json", mib);
  const result<value> read = text ? parse_json(without_bom(*text)) : value();
  return read ? status()
              : invalid(plain_line(folder), "package.json is not JSON: ", read.failure().message,
                        "; mend it");
}

}  // namespace

result<std::vector<suite>> find_suites(const fs::path& root, const std::string& stack) {
  const value::map stacks = STET_TRY(read_stacks());
  if (!stack.empty()) STET_TRY(check_choice("stack", stack, keys_of(stacks)));
  const layout repository = STET_TRY(scan_layout(root));
  std::vector<suite> all;
  for (const auto& [name, starter] : stacks) {
    if (stack.empty() || name == stack)
      std::ranges::move(suites_of(repository, name, starter), std::back_inserter(all));
  }
  const auto is_doubtful = [&](const suite& each) {
    return is_set(each.starter, "is_guess") || !has_tests(repository, each);
  };
  if (!std::ranges::all_of(all, is_doubtful)) std::erase_if(all, is_doubtful);
  // One project can often be built in two ways, and its tests need to run only once.
  const auto is_twin = [&](const suite& each) {
    return each.stack == "gradle" && std::ranges::any_of(all, [&](const suite& other) {
             return other.stack == "maven" && other.folder == each.folder;
           });
  };
  std::vector<suite> kept;
  std::ranges::remove_copy_if(all, std::back_inserter(kept), is_twin);
  for (const suite& each : kept) {
    if (each.stack == "npm") STET_TRY(check_manifest(root, each.folder));
  }
  if (!kept.empty()) return kept;
  if (stack.empty()) STET_TRY(check_manifest(root, ""));
  if (stack.empty())
    return invalid(
        "there are no tests here that Stet knows; give the command that runs them with --test, or "
        "name their kind with --stack: ",
        join(keys_of(stacks)));
  const value& starter = stacks.at(stack);
  return std::vector{
      with_tool(root, stack, starter, starter["runners"].items_or_none().back(), "")};
}

result<suite> suite_of_command(const fs::path& root, const std::string& command) {
  value::map keys = STET_TRY(read_starter("command")).fields_or_none();
  keys["run"] = "@COMMAND@";
  keys["COMMAND"] = command;
  // A file that the command names decides which tests run.
  value::list settings = keys["settings"].items_or_none();
  static const pattern between_words(R"([\s;&|()<>"'=]+)");
  for (const std::string words = between_words.replace_all(command, " ");
       const std::string_view word : split(words, ' ')) {
    const std::string path = fs::path(word).lexically_normal();
    if (std::error_code ignored;
        subject::stays_inside(path) && fs::is_regular_file(root / path, ignored))
      settings.emplace_back(path);
  }
  keys["settings"] = std::move(settings);
  return suite{.stack = "command", .starter = std::move(keys)};
}

}  // namespace stet::cli
