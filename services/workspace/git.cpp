#include "services/workspace/git.hpp"

#include "base/text.hpp"
#include "core/subject/glob.hpp"
#include "core/value/pattern.hpp"

namespace stet::workspace {
namespace {

/// A name is `section.key`, or `section.subsection.key`.
std::string config_lines(const std::string& name, const std::string& content) {
  const std::size_t first = name.find('.');
  const std::size_t last = name.rfind('.');
  return cat("[", name.substr(0, first),
             first == last ? "" : " " + quoted_for_git(name.substr(first + 1, last - first - 1)),
             "]\n", name.substr(last + 1), " = ", quoted_for_git(content), "\n");
}

}  // namespace

std::string quoted_for_git(std::string_view text) {
  std::string quoted = "\"";
  for (const char each : text) {
    if (each == '"' || each == '\\' || each == '\n') quoted += '\\';
    quoted += each == '\n' ? 'n' : each;
  }
  return quoted + '"';
}

bool is_commit_id(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string without_login(std::string_view address) {
  static const pattern login("^(https?://)[^/]*@");
  return login.replace_all(std::string(address), R"(\1)");
}

void erase_repository_variables(os::environment& env) {
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
                           "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_PREFIX"}) {
    env.erase(name);
  }
}

git git::of_user(const fs::path& folder) {
  git made;
  made.launch_.folder = folder;
  erase_repository_variables(made.launch_.env);
  made.launch_.env["LC_ALL"] = "C";
  made.launch_.env["GIT_OPTIONAL_LOCKS"] = "0";
  return made;
}

git git::in_private(const fs::path& repository, const fs::path& work_tree) {
  git made;
  made.launch_.folder = work_tree;
  made.launch_.env = {{"PATH", made.launch_.env["PATH"]},
                      {"GIT_DIR", repository},
                      {"GIT_WORK_TREE", work_tree},
                      {"GIT_CONFIG_NOSYSTEM", "1"}};
  return made;
}

git git::with(const std::string& variable, const std::string& content) const {
  git made = *this;
  made.launch_.env[variable] = content;
  return made;
}

git git::in(const fs::path& folder) const {
  git made = *this;
  made.launch_.folder = folder;
  return made;
}

result<os::captured> git::run_unchecked(std::vector<std::string> arguments,
                                        std::string_view input) const {
  os::launch call = launch_;
  call.arguments = std::move(arguments);
  call.arguments.insert(call.arguments.begin(), "git");
  result<os::captured> done = os::capture(std::move(call), input);
  if (done || done.failure().code != errc::not_found) return done;
  return fail(errc::failed_precondition, "this needs git, which is not on the PATH; install it");
}

result<std::string> git::run(std::vector<std::string> arguments, std::string_view input) const {
  const std::string command = arguments.front();
  os::captured done = STET_TRY(run_unchecked(std::move(arguments), input));
  if (done.exit_code == 0) return std::move(done.output);
  return fail(errc::failed_precondition, "git ", command,
              " failed: ", plain_line(clip(done.errors, 600)));
}

result<std::string> git::line(std::vector<std::string> arguments) const {
  std::string output = STET_TRY(run(std::move(arguments)));
  if (output.ends_with('\n')) output.pop_back();
  return output;
}

git_settings read_settings(const git& reader, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"config", "--null"});
  const result<std::string> listed = reader.run(std::move(arguments));
  git_settings found;
  for (const std::string_view each :
       listed ? split(*listed, '\0') : std::vector<std::string_view>()) {
    const std::size_t end = each.find('\n');
    if (!each.empty())
      found.emplace_back(each.substr(0, end),
                         end == std::string_view::npos ? "true" : each.substr(end + 1));
  }
  return found;
}

std::vector<std::string> submodules_in(const fs::path& folder) {
  std::vector<std::string> paths;
  if (!os::exists(folder / ".gitmodules")) return paths;
  for (const auto& [name, path] : read_settings(
           git::of_user("/"),
           {"--file", folder / ".gitmodules", "--get-regexp", R"(^submodule\..*\.path$)"})) {
    if (subject::stays_inside(path) && !subject::tidy_path(path).empty())
      paths.push_back(subject::tidy_path(path));
  }
  return paths;
}

fs::path git_folder_of(const fs::path& work_tree) {
  constexpr std::string_view lead = "gitdir: ";
  const std::string link = os::read_or_empty(work_tree / ".git", 8 * kib);
  return work_tree /
         (link.starts_with(lead) ? trim(std::string_view(link).substr(lead.size())) : ".git");
}

std::string last_commit_message(const fs::path& work_tree) {
  const fs::path file = work_tree / ".git/COMMIT_EDITMSG";
  std::error_code ignored;
  if (fs::canonical(file, ignored) != file || !fs::is_regular_file(file, ignored)) return "";
  const std::string text = os::read_or_empty(file, 64 * kib);
  std::vector<std::string_view> lines =
      split(std::string_view(text).substr(0, text.find("# ------------------------ >8")), '\n');
  std::erase_if(lines, [](std::string_view line) {
    return line == "#" || line.starts_with("# ") || line.starts_with("#\t");
  });
  return std::string(trim(join(lines, "\n")));
}

bool is_linked_worktree(const fs::path& folder) {
  const fs::path above = git_folder_of(folder).parent_path();
  return above != folder && above.filename() == "worktrees";
}

status create_repository(const fs::path& folder, const repository_layout& layout) {
  for (const char* part : {"objects/info", "refs/heads", "info"})
    STET_TRY(os::make_folders(folder / part));
  STET_TRY(os::write_file(folder / "HEAD", "ref: refs/heads/stet\n"));
  std::string config =
      layout.sha256 ? "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
                    : "[core]\nrepositoryformatversion = 0\n";
  for (const auto& [name, content] : layout.settings) config += config_lines(name, content);
  STET_TRY(os::write_file(folder / "config", config));
  std::string borrowed;
  for (const fs::path& each : layout.alternates) borrowed += each.native() + "\n";
  return borrowed.empty() ? status() : os::write_file(folder / "objects/info/alternates", borrowed);
}

}  // namespace stet::workspace
