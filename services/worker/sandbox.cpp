#include "services/worker/sandbox.hpp"

#include <set>

#include "base/text.hpp"
#include "os/system.hpp"
#include "services/workspace/scan.hpp"

namespace stet::worker {
namespace {

/// On the worker's own PATH, since a task's may lead into its checkout.
result<std::string> find_bubblewrap() {
  if (const auto found = os::find_program("bwrap", os::env("PATH").value_or("/usr/bin")))
    return found->native();
  return unequipped(
      "its `sandbox` needs bubblewrap, and this worker has no `bwrap`; install it (apt-get install "
      "bubblewrap)");
}

/// Stet's data, and the folder of the user's session sockets, which could start programs outside.
std::set<fs::path> folders_to_hide(const job& of) {
  std::set<fs::path> named;
  const result<home> own = home::find();
  for (const auto& each :
       {of.shop.terms().server.server_home(), own ? std::optional(*own) : std::nullopt}) {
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

/// Later mounts cover earlier ones.
std::vector<std::string> describe_mounts(const job& of, const os::environment& env) {
  std::vector<std::string> words = {"--ro-bind", "/",     "/",       "--dev", "/dev",
                                    "--proc",    "/proc", "--tmpfs", "/tmp"};
  const auto show = [&](const fs::path& path) {
    words.insert(words.end(), {"--ro-bind-try", path, path});
  };
  // The private /tmp must not hide programs, or the history that the checkout borrows.
  for (const std::string_view folder : split(env.at("PATH"), ':')) {
    if (folder.starts_with("/tmp/")) show(folder);
  }
  if (const std::string& objects = of.assignment.checkout().source().objects();
      objects.starts_with("/tmp/"))
    show(objects);
  const client::credentials& workers = of.shop.terms().server.caller();
  if (const auto token = os::full_path(workers.token_file);
      !workers.token_file.empty() && token && !token->native().starts_with("/tmp/"))
    words.insert(words.end(), {"--ro-bind", "/dev/null", *token});
  const std::set<fs::path> hidden = folders_to_hide(of);
  for (const fs::path& folder : hidden) words.insert(words.end(), {"--tmpfs", folder});
  for (const fs::path& path : {os::own_path(), of.shop.bin(), of.workspace.parent_path(),
                               files_folder(of), artifacts_folder(of), input_file(of)})
    show(path);
  if (!workers.authorities.empty()) show(workers.authorities);
  if (const auto server = of.shop.terms().server.server_home())
    show(server->task_socket().parent_path());
  words.insert(words.end(), {"--bind-try", agent_folder(of), agent_folder(of), "--bind",
                             of.workspace, of.workspace, "--chdir", of.workspace});
  for (const fs::path& folder : hidden) words.insert(words.end(), {"--remount-ro", folder});
  return words;
}

}  // namespace

result<command> confine(command what, const job& of) {
  if (!of.assignment.checkout().has_sandbox()) return what;
  // The request to stop must reach the command alone: bubblewrap would die of it at once. And `env`
  // exits as a shell does if the command cannot be run, where bubblewrap would exit 1.
  std::vector<std::string> words = {"/usr/bin/env",
                                    "--ignore-signal=TERM,INT",
                                    STET_TRY(find_bubblewrap()),
                                    "--unshare-pid",
                                    "--unshare-ipc",
                                    "--die-with-parent",
                                    "--cap-drop",
                                    "ALL"};
  if (!of.assignment.checkout().sandbox().network()) words.emplace_back("--unshare-net");
  std::ranges::move(describe_mounts(of, what.env), std::back_inserter(words));
  words.insert(words.end(), {"--", "/usr/bin/env", "--default-signal=TERM,INT", "TMPDIR=/tmp"});

  // Its own failure could otherwise pass for the command's.
  os::launch trial{.arguments = words, .env = {}};
  trial.arguments.emplace_back("/bin/true");
  if (const os::captured tried = STET_TRY(os::capture(trial)); tried.exit_code != 0) {
    return unequipped("its `sandbox` cannot be made on this worker (",
                      plain_line(clip(trim(tried.errors), 300)),
                      "); allow user namespaces there, or use a worker outside a container");
  }
  what.arguments.insert(what.arguments.begin(), words.begin(), words.end());
  what.exits_for_signals = true;
  return what;
}

}  // namespace stet::worker
