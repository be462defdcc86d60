#include "services/worker/isolation/confinement.hpp"

#include <unistd.h>

#include "core/value/pattern.hpp"
#include "os/system.hpp"
#include "services/worker/isolation/installs.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

using step_kind = os::mount_step::kind;

class confinement {
 public:
  confinement(const command& command, const task_context& task)
      : task_(task),
        own_layers_(command.own_layers),
        env_(command.env),
        home_(home_in(command.env)) {}

  std::vector<os::mount_step> plan() && {
    const std::set<std::string_view> left_open = {"dev", "proc", "run", "sys", "tmp"};
    make_named_caches();
    const std::set<fs::path> tools = tool_folders(env_);
    for (const std::string& name : os::list_or_empty("/")) {
      const fs::path folder = "/" + name;
      // A later bind of the very same folder would bring this mount with it.
      if (!left_open.contains(name) && folder != home_ && !tools.contains(folder) &&
          workspace::stamp_of(folder).is_folder())
        add(step_kind::read_only, folder);
    }
    add(step_kind::bind, "/var/tmp");
    // A tool must be able to make its folder there, and to replace a file of its settings.
    add(step_kind::bind, home_);
    const std::vector<std::string> names = os::list_or_empty(home_);
    for (const std::string& name : names) {
      if (!name.starts_with('.') && os::link_target(home_ / name).empty())
        add(step_kind::read_only, home_ / name);
    }
    for (const fs::path& folder : tools) {
      if (folder.parent_path() != home_ || !folder.filename().native().starts_with('.'))
        add(step_kind::bind, folder);
    }
    for (const std::string& name : names) {
      std::error_code ignored;
      if (name.starts_with('.') && !os::link_target(home_ / name).empty() &&
          fs::is_regular_file(home_ / name, ignored))
        add(step_kind::bind, home_ / name);
    }
    protect_own_settings(names);
    if (!own_layers_.empty()) {
      protect_stet();
    } else if (!needs_sandbox(task_)) {
      hide_stet();
    }
    return std::move(steps_);
  }

 private:
  void add(step_kind kind, const fs::path& path) {
    const result<fs::path> full = os::full_path(path);
    std::error_code ignored;
    // A start-up file may be a link to /dev/null.
    if (path.is_absolute() && full && full->has_relative_path() &&
        (fs::is_directory(*full, ignored) || fs::is_regular_file(*full, ignored)))
      steps_.push_back({kind, *full, {*full}});
  }

  /// A tool would make its cache when it first needs it, and by then could not.
  void make_named_caches() const {
    for (const auto& [name, content] : env_) {
      static const pattern cache(
          "(?i)(cache|cache_(dir|home|folder)|^gopath|^gradle_user_home|^cargo_home)$");
      if (content.starts_with('/') && content.find(':') == std::string::npos && cache.is_in(name))
        best_effort(os::make_folders(content));
    }
  }

  /// Those by which the user's own shell, git and ssh would later run what a task has written.
  void protect_own_settings(const std::vector<std::string>& names_in_home) {
    static const pattern setting(R"(^\.(\w*(rc|profile|login|logout|aliases)|zshenv|gitconfig)$)");
    for (const std::string& name : names_in_home) {
      if (setting.is_in(name)) add(step_kind::read_only, home_ / name);
    }
    for (const char* name : {".config/git", ".config/fish", ".config/systemd", ".config/autostart"})
      add(step_kind::read_only, home_ / name);
    for (const std::string& name : os::list_or_empty(home_ / ".ssh")) {
      if (!name.starts_with("known_hosts") &&
          !workspace::stamp_of(home_ / ".ssh" / name).is_folder())
        add(step_kind::read_only, home_ / ".ssh" / name);
    }
  }

  /// The files of its later tasks are not there yet, so it must see the folder that they come to.
  void protect_stet() {
    for (const fs::path& folder : stet_folders(task_.work_dir)) {
      if (!os::is_within(home_, folder)) add(step_kind::read_only, folder);
    }
    add(step_kind::bind, own_layers_.parent_path());
  }

  void hide_stet() {
    for (const fs::path& folder : stet_folders(task_.work_dir)) {
      if (!os::is_within(home_, folder)) steps_.push_back({step_kind::empty_folder, folder});
    }
    for (const fs::path& path : paths_in_sight(task_)) add(step_kind::read_only, path);
    // The server tells a task that calls it here why it may not. With no socket, `stet` would start
    // another.
    if (const auto server = task_.server().server_home();
        server && os::exists(server->server_socket()))
      steps_.push_back({step_kind::bind, server->server_socket(), {server->server_socket()}});
    for (const fs::path& path : {agent_folder(task_), task_.workspace}) add(step_kind::bind, path);
  }

  const task_context& task_;
  const fs::path& own_layers_;
  const os::environment& env_;
  const fs::path home_;
  std::vector<os::mount_step> steps_;
};

/// It has links to the worker's toolchains, and to the settings that name its mirrors.
status make_own_home(const fs::path& own, const fs::path& workers) {
  if (os::exists(own)) return {};
  STET_TRY(os::make_folders(own));
  for (const char* name :
       {".asdf", ".cargo/config.toml", ".config/go/env", ".config/pip", ".config/uv", ".gitconfig",
        ".gradle/gradle.properties", ".m2/settings.xml", ".netrc", ".npmrc", ".nvm", ".pyenv",
        ".rustup", ".sdkman", ".ssh", ".tool-versions", ".yarnrc", ".yarnrc.yml"}) {
    if (workers.empty() || !os::exists(workers / name)) continue;
    STET_TRY(os::make_folders((own / name).parent_path()));
    if (::symlink((workers / name).c_str(), (own / name).c_str()) != 0)
      return os::system_error("write", own / name);
  }
  return {};
}

}  // namespace

std::vector<os::mount_step> plan_confinement(const command& command, const task_context& task) {
  return confinement(command, task).plan();
}

status explain_confinement(const task_context& task, capture& transcript) {
  static const pattern refusal("(?i)read-only file system");
  if (!task.assignment.checkout().confined() ||
      !refusal.is_in(os::read_or_empty(transcript.path(), mib)))
    return {};
  return transcript.add(
      "\nstet: the workspace has `confine`; to let this task write in another folder, make that "
      "and name it in "
      "its `env`\n");
}

status keep_from_other_teams(command& command, const task_context& task) {
  if (!os::landlock::is_available())
    return unequipped(
        "the common pool must keep teams apart, and this worker has neither bubblewrap with user "
        "namespaces nor Landlock; allow the first, use Linux 5.19 or later, or give the role a "
        "queue of the team's own workers");
  const fs::path home = task.checkout.layers().outside("home").of_setup;
  const fs::path temporary = task.checkout.layers().outside("tmp").of_setup;
  STET_TRY(make_own_home(home, home_in(command.env)));
  STET_TRY(os::make_folders(temporary));
  command.env["HOME"] = home;
  command.env["TMPDIR"] = temporary;
  // Java heeds neither variable.
  command.env["JAVA_TOOL_OPTIONS"] +=
      cat(" \"-Duser.home=", home.native(), "\" \"-Djava.io.tmpdir=", temporary.native(), "\"");

  std::vector<fs::path> barred = {"/dev/shm", "/dev/mqueue"};
  std::ranges::copy(stet_folders(task.work_dir), std::back_inserter(barred));
  if (const fs::path& token = task.server().caller().token_file; !token.empty())
    barred.push_back(STET_TRY(os::full_path(token)));
  os::landlock::rules& files = command.apart.files;
  files.readable = os::landlock::all_but(barred);
  std::ranges::move(paths_in_sight(task), std::back_inserter(files.readable));
  files.writable = {task.workspace, agent_folder(task), home,       temporary,   "/dev/null",
                    "/dev/zero",    "/dev/full",        "/dev/tty", "/dev/ptmx", "/dev/pts"};
  return {};
}

}  // namespace stet::worker
