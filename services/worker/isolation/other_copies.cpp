#include "services/worker/isolation/other_copies.hpp"

#include <unistd.h>

#include "services/worker/isolation/installs.hpp"
#include "services/worker/isolation/isolation.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

/// Cargo names a crate's builds by its path within the workspace, and trusts them by their times.
/// It adds a wrapper's path to the names of the workspace's own crates, and of no others.
status keep_cargo_builds_apart(os::environment& env, const task_context& task) {
  const bool has_shared_target = shared_cargo_target(env).is_absolute();
  if (!has_shared_target && task.checkout.mounted().empty() &&
      !os::exists(task.workspace / "Cargo.toml"))
    return {};
  if (!can_mount(task.work_dir)) {
    // With no overlay, a program that a check runs could be another's build.
    if (has_shared_target && !needs_sandbox(task))
      env["CARGO_TARGET_DIR"] = task.checkout.layers().outside("target").of_setup;
  } else if ((has_shared_target || !task.checkout.mounted().empty()) && cargo_uses_sccache(env)) {
    // Its server compiles outside the task, and would not see the overlay.
    env["RUSTC_WRAPPER"] = "";
  }
  if (env.contains("RUSTC_WORKSPACE_WRAPPER")) return {};
  const fs::path wrapper = task.checkout.build_key() / "env";
  STET_TRY(os::make_folders(wrapper.parent_path()));
  if (!os::exists(wrapper) && ::symlink("/usr/bin/env", wrapper.c_str()) != 0)
    return os::system_error("write", wrapper);
  env["RUSTC_WORKSPACE_WRAPPER"] = wrapper;
  return {};
}

/// The environment whose `python` the command most likely runs, and the user's own site.
std::vector<fs::path> python_prefixes(const command& command, const task_context& task) {
  for (const char* name : {".venv", "venv"}) {
    if (is_python_environment(task.workspace / name)) return {task.workspace / name};
  }
  std::vector<fs::path> prefixes;
  for (const char* name : {"python", "python3", "pytest"}) {
    if (const auto program = os::find_program(name, command.env.at("PATH")))
      prefixes.push_back(program->parent_path().parent_path());
  }
  if (prefixes.empty() || is_python_environment(prefixes.front())) return prefixes;
  if (command.env.contains("HOME")) prefixes.push_back(fs::path(command.env.at("HOME")) / ".local");
  if (std::ranges::count(prefixes, "/usr") > 0) prefixes.emplace_back("/usr/local");
  for (const fs::path& each : std::vector(prefixes)) {
    for (const std::string& version : os::list_or_empty(each / "versions"))
      prefixes.push_back(each / "versions" / version);
  }
  return prefixes;
}

/// Setuptools writes a finder with quoted paths, and the other tools a path a line.
bool names_folder(std::string text, const fs::path& folder, const fs::path& checkout) {
  std::ranges::replace_if(text, [](char each) { return each == '\'' || each == '"'; }, '\n');
  return std::ranges::any_of(split(text, '\n'), [&](std::string_view line) {
    if (!line.starts_with('/')) return false;
    const result<fs::path> path = os::full_path(trim(line));
    return path && os::is_within(*path, folder) && !os::is_within(*path, checkout) &&
           os::exists(checkout / path->lexically_relative(folder));
  });
}

}  // namespace

status lead_to_checkout(command& command, const task_context& task) {
  STET_TRY(keep_cargo_builds_apart(command.env, task));
  if (task.is_isolated) return {};
  const fs::path source = task.assignment.checkout().source().folder();
  for (const char* name : {"PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "CLASSPATH"}) {
    if (!command.env.contains(name)) continue;
    std::vector<std::string> folders;
    for (const fs::path each : split(command.env[name], ':')) {
      const fs::path own = task.workspace / each.lexically_relative(source);
      const bool is_of_source = os::is_within(each, source) && !os::is_within(each, task.workspace);
      folders.push_back(is_of_source && os::exists(own) ? own : each);
    }
    command.env[name] = join(folders, ":");
  }
  return {};
}

status check_imports_no_other_copy(const command& command, const task_context& task) {
  const fs::path source = task.assignment.checkout().source().folder();
  for (const fs::path& prefix : python_prefixes(command, task)) {
    for (const char* name : {"*.pth", "*.egg-link", "__editable__*.py", "_*_editable*.py"}) {
      const auto files = workspace::find_files(prefix, cat("lib/python*/*-packages/", name));
      for (const workspace::folder_item& file :
           files ? *files : std::vector<workspace::folder_item>()) {
        if (!names_folder(os::read_or_empty(prefix / file.path, mib), source, task.workspace))
          continue;
        return unequipped(
            "its evidence could be about the files in ", plain_line(source.native()), ", since ",
            plain_line(file.name()), " in ", plain_line(prefix.native()),
            " leads there and the task is not isolated; have `setup` install the project in a new "
            "`.venv`, or ",
            task.assignment.checkout().has_effect() ? "give the `effect` to another task"
                                                    : "allow user namespaces here");
      }
    }
  }
  return {};
}

}  // namespace stet::worker
