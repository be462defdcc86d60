#include "services/worker/process/sandbox.hpp"

#include "os/system.hpp"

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
  std::set<fs::path> named;
  const result<home> own = home::find();
  for (const auto& each : {task.server().server_home(), own ? std::optional(*own) : std::nullopt}) {
    if (each) named.insert({each->root(), each->artifacts()});
  }
  if (const auto session = os::env("XDG_RUNTIME_DIR")) named.insert(*session);
  std::set<fs::path> hidden;
  for (const fs::path& each : named) {
    const result<fs::path> full = os::full_path(each);
    if (!full || !workspace::stamp_of(*full).is_folder()) continue;
    if (!hidden.contains(full->parent_path())) hidden.insert(*full);
  }
  return hidden;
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
                                         view kind) {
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
  const client::credentials& workers = task.server().caller();
  if (const auto token = os::full_path(workers.token_file);
      !workers.token_file.empty() && token &&
      (kind != view::read_only || !token->native().starts_with("/tmp/")))
    words.insert(words.end(), {"--ro-bind", "/dev/null", *token});
  std::set<fs::path> hidden = folders_to_hide(task);
  for (const fs::path& folder : hidden_folders_here(task)) hidden.insert(folder);
  for (const fs::path& folder : hidden) words.insert(words.end(), {"--tmpfs", folder});
  for (const fs::path& path : {os::own_path(), task.work_dir.bin(), task.workspace.parent_path(),
                               files_folder(task), artifacts_folder(task), input_file(task)})
    show(path);
  if (!workers.authorities.empty()) show(workers.authorities);
  if (const auto server = task.server().server_home()) show(server->task_socket().parent_path());
  words.insert(words.end(), {"--bind-try", agent_folder(task), agent_folder(task), "--bind",
                             task.workspace, task.workspace, "--chdir", task.workspace});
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
  words.emplace_back("/bin/true");
  const os::captured tried = STET_TRY(os::capture({.arguments = std::move(words), .env = {}}));
  if (tried.exit_code == 0) return {};
  return unequipped(need, " cannot be made on this worker (",
                    plain_line(clip(trim(tried.errors), 300)),
                    "); allow user namespaces there, or use a worker outside a container");
}

constexpr std::string_view need_to_hide = "the sandbox for `hidden`";

result<std::vector<std::string>> prefix_for(const task_context& task, const os::environment& env,
                                            view kind) {
  const v1::Checkout& plan = task.assignment.checkout();
  const std::string_view need = plan.has_sandbox() ? "its `sandbox`" : need_to_hide;
  std::vector<std::string> words = STET_TRY(launcher(need));
  if (plan.has_sandbox() && !plan.sandbox().network()) words.emplace_back("--unshare-net");
  std::ranges::move(describe_mounts(task, env, kind), std::back_inserter(words));
  // `env` exits as a shell does if the command cannot be run, where bubblewrap would exit 1.
  words.insert(words.end(), {"--", "/usr/bin/env", "--default-signal=TERM,INT"});
  if (kind != view::writable) words.emplace_back("TMPDIR=/tmp");
  STET_TRY(probe(words, need));
  return words;
}

}  // namespace

status check_can_hide() {
  std::vector<std::string> words = STET_TRY(launcher(need_to_hide));
  words.insert(words.end(), {"--bind", "/", "/", "--proc", "/proc", "--"});
  return probe(std::move(words), need_to_hide);
}

result<command> apply_sandbox(command command, const task_context& task) {
  const v1::Checkout& plan = task.assignment.checkout();
  if (!plan.has_sandbox() && plan.hidden_folders().empty()) return command;
  // Code that runs beside hidden files must leave no copy for its author.
  const view kind = plan.has_sandbox()            ? view::read_only
                    : plan.hidden_trees().empty() ? view::writable
                                                  : view::ephemeral;
  result<std::vector<std::string>> prefix = prefix_for(task, command.env, kind);
  // Overlays need bubblewrap 0.11, and a folder with no other mount in it.
  if (!prefix && kind == view::ephemeral) prefix = prefix_for(task, command.env, view::read_only);
  const std::vector<std::string> words = STET_TRY(std::move(prefix));
  command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
  command.exits_for_signals = true;
  return command;
}

}  // namespace stet::worker
