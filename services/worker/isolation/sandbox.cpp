#include "services/worker/isolation/sandbox.hpp"

#include "os/system.hpp"
#include "services/worker/isolation/isolation.hpp"

namespace stet::worker {
namespace {

/// On the worker's own PATH, since a task's may lead into its checkout.
result<std::string> find_bubblewrap(std::string_view need) {
  if (const auto found = os::find_program("bwrap", os::env("PATH").value_or("/usr/bin")))
    return found->native();
  return unequipped(
      need,
      " needs bubblewrap, and this worker has no `bwrap`; install it (apt-get install "
      "bubblewrap)");
}

/// Stet's data, and the folder of the user's session sockets, which could start programs outside.
std::set<fs::path> folders_to_hide(const task_context& task) {
  std::set<fs::path> named = stet_folders(task.work_dir);
  if (const auto session = os::env("XDG_RUNTIME_DIR")) named.insert(*session);
  return outermost_folders(named);
}

/// The command's own mounts as bubblewrap's arguments: those that lie beside its checkout, and so
/// come after Stet's home is hidden, and the others.
struct own_mounts {
  std::vector<std::string> early;
  std::vector<std::string> late;
  /// Whether the source's folder shows nothing but the checkout.
  bool hide_source = false;
};

/// Only newer bubblewraps have overlays, and none can lay one over a folder with a mount in it. So
/// the keeper mounts them out of the way, and bubblewrap binds them to their places.
own_mounts hand_over_mounts(command& command, const task_context& task) {
  using kind = os::mount_step::kind;
  const fs::path stage = "/dev/shm";
  own_mounts made{.hide_source = task.is_isolated && !command.is_setup};
  std::vector<os::mount_step> staged = {{kind::empty_folder, stage}};
  std::map<fs::path, fs::path> staged_at;
  for (os::mount_step& step : command.apart.mounts) {
    const fs::path target = step.target;
    fs::path source = step.type == kind::repeat ? staged_at[step.sources[0]] : step.sources[0];
    if (step.type == kind::overlay) {
      source = step.target = staged_at[target] = stage / cat(staged.size());
      staged.push_back(step);
    }
    auto& words = os::is_within(target, task.workspace.parent_path()) ? made.late : made.early;
    words.insert(words.end(),
                 {step.type == kind::read_only ? "--ro-bind" : "--bind", source, target});
  }
  command.apart.mounts = staged.size() > 1 ? staged : std::vector<os::mount_step>();
  return made;
}

/// How a command sees the machine's files.
enum class view : std::uint8_t {
  /// As they are, but for what is hidden.
  writable,
  /// What it writes in the home and in /tmp goes with it.
  ephemeral,
  read_only,
};

std::vector<fs::path> hidden_folders_here(const task_context& task) {
  std::vector<fs::path> all;
  for (const std::string& each : task.assignment.checkout().hidden_folders()) {
    if (workspace::stamp_of(each).is_folder()) all.emplace_back(each);
  }
  return all;
}

std::vector<std::string> describe_root(const task_context& task, const os::environment& env,
                                       view kind) {
  std::vector<std::string> words = {kind == view::writable ? "--bind" : "--ro-bind", "/", "/"};
  if (kind == view::writable) {
    // A mount point cannot be renamed, so the next task finds the hidden folder where it was.
    std::set<fs::path> above;
    for (const fs::path& folder : hidden_folders_here(task)) {
      for (fs::path at = folder.parent_path(); at.has_relative_path(); at = at.parent_path())
        above.insert(at);
    }
    for (const fs::path& each : above) words.insert(words.end(), {"--bind", each, each});
  } else if (kind == view::ephemeral) {
    const std::string own = env.contains("HOME") ? env.at("HOME") : "";
    words.insert(words.end(), {"--overlay-src", "/tmp", "--tmp-overlay", "/tmp"});
    if (!own.starts_with("/tmp") && own != "/" && workspace::stamp_of(own).is_folder())
      words.insert(words.end(), {"--overlay-src", own, "--tmp-overlay", own});
  } else {
    words.insert(words.end(), {"--tmpfs", "/tmp"});
  }
  words.insert(words.end(), {"--dev", "/dev", "--proc", "/proc"});
  return words;
}

/// Later mounts cover earlier ones.
std::vector<std::string> describe_mounts(const task_context& task, const os::environment& env,
                                         view kind, const own_mounts& own) {
  std::vector<std::string> words = describe_root(task, env, kind);
  const auto show = [&](const fs::path& path) {
    words.insert(words.end(), {"--ro-bind-try", path, path});
  };
  // The private /tmp must not hide programs, or the history that the checkout borrows.
  for (const std::string_view folder : split(env.at("PATH"), ':')) {
    if (folder.starts_with("/tmp/") && kind == view::read_only) show(folder);
  }
  if (const std::string& objects = task.assignment.checkout().source().objects();
      objects.starts_with("/tmp/"))
    show(objects);
  words.insert(words.end(), own.early.begin(), own.early.end());
  const auto is_gone = [&](const fs::path& path) {
    return own.hide_source && os::is_within(path, task.assignment.checkout().source().folder());
  };
  const client::credentials& workers = task.server().caller();
  if (const auto token = os::full_path(workers.token_file);
      !workers.token_file.empty() && token && !is_gone(*token) &&
      (kind != view::read_only || !token->native().starts_with("/tmp/")))
    words.insert(words.end(), {"--ro-bind", "/dev/null", *token});
  std::set<fs::path> hidden = folders_to_hide(task);
  for (const fs::path& folder : hidden_folders_here(task)) {
    if (!is_gone(folder)) hidden.insert(folder);
  }
  for (const fs::path& folder : hidden) words.insert(words.end(), {"--tmpfs", folder});
  std::ranges::for_each(paths_in_sight(task), show);
  words.insert(words.end(), {"--bind-try", agent_folder(task), agent_folder(task), "--bind",
                             task.workspace, task.workspace, "--chdir", task.workspace});
  words.insert(words.end(), own.late.begin(), own.late.end());
  for (const fs::path& folder : hidden) words.insert(words.end(), {"--remount-ro", folder});
  return words;
}

result<std::vector<std::string>> launcher(std::string_view need) {
  // The request to stop must reach the command alone: bubblewrap would die of it at once.
  return std::vector<std::string>{"/usr/bin/env",
                                  "--ignore-signal=TERM,INT",
                                  STET_TRY(find_bubblewrap(need)),
                                  "--unshare-pid",
                                  "--unshare-ipc",
                                  "--die-with-parent",
                                  "--cap-drop",
                                  "ALL"};
}

/// Bubblewrap's own failure could otherwise pass for the command's.
status probe(std::vector<std::string> words, std::string_view need) {
  words.insert(words.end(), {"--", "/bin/true"});
  const os::captured tried = STET_TRY(os::capture({.arguments = std::move(words), .env = {}}));
  if (tried.exit_code == 0) return {};
  return unequipped(need, " cannot be made on this worker (",
                    plain_line(clip(trim(tried.errors), 300)),
                    "); allow user namespaces there, or use a worker outside a container");
}

constexpr std::string_view need_to_hide = "the sandbox for `hidden`";

result<std::vector<std::string>> prefix_for(const task_context& task, const os::environment& env,
                                            view kind, const own_mounts& own) {
  const v1::Checkout& plan = task.assignment.checkout();
  const std::string_view need = plan.has_sandbox() ? "its `sandbox`"
                                : is_pooled(task)  ? "the common pool's sandbox"
                                                   : need_to_hide;
  std::vector<std::string> words = STET_TRY(launcher(need));
  if (plan.has_sandbox() && !plan.sandbox().network()) words.emplace_back("--unshare-net");
  std::vector<std::string> trial = words;
  std::ranges::move(describe_mounts(task, env, kind, {}), std::back_inserter(trial));
  STET_TRY(probe(std::move(trial), need));
  std::ranges::move(describe_mounts(task, env, kind, own), std::back_inserter(words));
  // `env` exits as a shell does if the command cannot be run, where bubblewrap would exit 1.
  words.insert(words.end(), {"--", "/usr/bin/env", "--default-signal=TERM,INT"});
  if (kind != view::writable) words.emplace_back("TMPDIR=/tmp");
  return words;
}

}  // namespace

std::set<fs::path> outermost_folders(const std::set<fs::path>& named) {
  std::set<fs::path> found;
  for (const fs::path& each : named) {
    const result<fs::path> full = os::full_path(each);
    if (each.empty() || !full || !workspace::stamp_of(*full).is_folder()) continue;
    const auto holds_it = [&](const fs::path& outer) { return os::is_within(*full, outer); };
    if (std::ranges::none_of(found, holds_it)) found.insert(*full);
  }
  return found;
}

bool is_pooled(const task_context& task) {
  if (task.assignment.attempt().team().empty()) return false;
  static const bool can_confine = can_mount(task.work_dir) && check_can_hide();
  return can_confine;
}

bool has_own_home(const task_context& task) {
  return task.assignment.checkout().has_sandbox() || is_pooled(task);
}

bool needs_sandbox(const task_context& task) {
  return has_own_home(task) || !task.assignment.checkout().hidden_folders().empty();
}

bool has_read_only_root(const task_context& task) {
  const v1::Checkout& plan = task.assignment.checkout();
  return plan.has_sandbox() || !plan.hidden_trees().empty();
}

std::set<fs::path> stet_folders(const work_folder& work_dir) {
  std::set<fs::path> named;
  const result<home> own = home::find();
  for (const auto& each :
       {work_dir.server().server_home(), own ? std::optional(*own) : std::nullopt}) {
    if (each) named.insert({each->root(), each->artifacts()});
  }
  return outermost_folders(named);
}

std::vector<fs::path> paths_in_sight(const task_context& task) {
  std::vector<fs::path> paths = {
      os::own_path(),     task.work_dir.bin(),    task.workspace.parent_path(),
      files_folder(task), artifacts_folder(task), input_file(task)};
  if (const fs::path& file = task.server().caller().authorities; !file.empty())
    paths.push_back(file);
  if (const auto server = task.server().server_home())
    paths.push_back(server->task_socket().parent_path());
  return paths;
}

status check_can_hide() {
  std::vector<std::string> words = STET_TRY(launcher(need_to_hide));
  words.insert(words.end(), {"--bind", "/", "/", "--proc", "/proc"});
  return probe(std::move(words), need_to_hide);
}

result<command> apply_sandbox(command command, const task_context& task) {
  const v1::Checkout& plan = task.assignment.checkout();
  if (!needs_sandbox(task)) return command;
  const own_mounts own = hand_over_mounts(command, task);
  // Code that runs beside hidden files must leave no copy for its author.
  const view kind = plan.has_sandbox()            ? view::read_only
                    : plan.hidden_trees().empty() ? view::writable
                                                  : view::ephemeral;
  result<std::vector<std::string>> prefix = prefix_for(task, command.env, kind, own);
  // Overlays need bubblewrap 0.11, and a folder with no other mount in it.
  if (!prefix && kind == view::ephemeral)
    prefix = prefix_for(task, command.env, view::read_only, own);
  const std::vector<std::string> words = STET_TRY(std::move(prefix));
  command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
  command.exits_for_signals = true;
  return command;
}

}  // namespace stet::worker
