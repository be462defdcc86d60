#include "services/worker/isolation/other_copies.hpp"

#include <unistd.h>

#include "services/worker/isolation/installs.hpp"
#include "services/worker/isolation/isolation.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

/// Cargo names a crate's builds by its path within the workspace, and trusts them by their times.
/// It adds a wrapper's path to the names of the workspace's own crates, and of no others.
status keep_cargo_builds_apart(command& command, const task_context& task) {
  os::environment& env = command.env;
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
  const fs::path wrapper =
      (command.own_layers.empty() ? task.checkout.build_key()
                                  : command.own_layers / task.checkout.build_key().filename()) /
      "env";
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
    if (const auto program =
            os::find_program(name, command.env.contains("PATH") ? command.env.at("PATH") : ""))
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

/// Whether a path in the source's folder is the project's own, and not that of a dependency there.
/// The checkout alone cannot tell, since an edit may have removed it.
bool is_of_project(const fs::path& path, const task_context& task) {
  const fs::path source = task.assignment.checkout().source().folder();
  if (!os::is_within(path, source) || os::is_within(path, task.workspace)) return false;
  const fs::path inside = path.lexically_relative(source);
  if (os::exists(task.workspace / inside)) return true;
  for (fs::path at = inside; !at.empty(); at = at.parent_path()) {
    if (workspace::is_tools_folder(source / at)) return false;
  }
  return !trusts_sources(task.work_dir) ||
         !workspace::git::of_user(source).run({"check-ignore", "--quiet", "--", inside});
}

/// Setuptools writes a finder with quoted paths, and the other tools a path a line.
bool names_project(std::string text, const task_context& task) {
  std::ranges::replace_if(text, [](char each) { return each == '\'' || each == '"'; }, '\n');
  return std::ranges::any_of(split(text, '\n'), [&](std::string_view line) {
    if (!line.starts_with('/')) return false;
    const result<fs::path> path = os::full_path(trim(line));
    return path && is_of_project(*path, task);
  });
}

}  // namespace

status lead_to_checkout(command& command, const task_context& task) {
  STET_TRY(keep_cargo_builds_apart(command, task));
  if (task.is_isolated) return {};
  const fs::path source = task.assignment.checkout().source().folder();
  for (const char* name : {"PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "CLASSPATH"}) {
    if (!command.env.contains(name)) continue;
    std::vector<std::string> folders;
    for (const fs::path each : split(command.env[name], ':')) {
      folders.push_back(is_of_project(each, task) ? task.workspace / each.lexically_relative(source)
                                                  : each);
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
        if (!names_project(os::read_or_empty(prefix / file.path, mib), task)) continue;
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
