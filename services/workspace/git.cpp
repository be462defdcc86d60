#include "services/workspace/git.hpp"

#include "base/text.hpp"

namespace stet::workspace {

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
  // A fixed author and date give the same subject the same commit in every checkout.
  made.launch_.env = {{"PATH", made.launch_.env["PATH"]},
                      {"GIT_DIR", repository},
                      {"GIT_WORK_TREE", work_tree},
                      {"GIT_CONFIG_NOSYSTEM", "1"},
                      {"GIT_AUTHOR_NAME", "Stet"},
                      {"GIT_AUTHOR_EMAIL", "stet@localhost"},
                      {"GIT_AUTHOR_DATE", "2000-01-01T00:00:00Z"},
                      {"GIT_COMMITTER_NAME", "Stet"},
                      {"GIT_COMMITTER_EMAIL", "stet@localhost"},
                      {"GIT_COMMITTER_DATE", "2000-01-01T00:00:00Z"}};
  return made;
}

git git::with(const std::string& variable, const std::string& content) const {
  git made = *this;
  made.launch_.env[variable] = content;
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

status create_repository(const fs::path& folder, const repository_layout& layout) {
  for (const char* part : {"objects/info", "refs/heads", "info"})
    STET_TRY(os::make_folders(folder / part));
  STET_TRY(os::write_file(folder / "HEAD", "ref: refs/heads/stet\n"));
  STET_TRY(os::write_file(
      folder / "config",
      layout.sha256 ? "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
                    : "[core]\nrepositoryformatversion = 0\n"));
  if (layout.alternates.empty()) return {};
  std::string borrowed;
  for (const fs::path& each : layout.alternates) borrowed += each.native() + "\n";
  STET_TRY(os::write_file(folder / "objects/info/alternates", borrowed));
  // The history of a shallow clone ends where this file says.
  const result<std::string> shallow =
      os::read_file(layout.alternates.back().parent_path() / "shallow");
  return shallow ? os::write_file(folder / "shallow", *shallow) : status();
}

}  // namespace stet::workspace
