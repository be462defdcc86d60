#include "services/worker/isolation/isolation.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "core/subject/glob.hpp"
#include "os/system.hpp"
#include "services/worker/isolation/confinement.hpp"
#include "services/worker/isolation/installs.hpp"
#include "services/worker/isolation/mount_plan.hpp"
#include "services/worker/isolation/other_copies.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

/// Tasks that only look at one subject may serve it to each other.
std::string port_group(const task_context& task) {
  const v1::Assignment& given = task.assignment;
  return std::string(short_digest(digest_of(
      given.checkout().edits()
          ? given.key()
          : cat(given.attempt().team(), " ", given.attempt().run(), " ", given.subject()))));
}

/// Tries it, since neither NFS nor a folder with another mount in it takes one.
bool takes_overlays(const work_folder& work_dir, const std::vector<fs::path>& folders) {
  using kind = os::mount_step::kind;
  const result<os::scratch_folder> trial = os::scratch_folder::make(work_dir.bin().parent_path());
  if (!trial) return false;
  command mounting{.env = {{"STET_FILES", trial->path()}},
                   .deadline = later(os::uptime(), 1min),
                   .apart = {{{kind::read_only, work_dir.bin(), {work_dir.bin()}}}}};
  for (const fs::path& folder : folders) {
    const fs::path own = trial->path() / cat(mounting.apart.mounts.size());
    if (!os::make_folders(own / "upper") || !os::make_folders(own / "work")) return false;
    mounting.apart.mounts.push_back(
        {kind::overlay, own / "seen", {folder}, own / "upper", own / "work"});
  }
  capture unused(trial->path() / "output", 0);
  const result<exit_report> ended = run_command(mounting, os::latch(), unused, nullptr);
  return ended && ended->ending == v1::ENDING_EXITED && ended->code == 0;
}

}  // namespace

bool can_mount(const work_folder& work_dir) {
  static const bool can = takes_overlays(work_dir, {work_dir.bin()});
  return can;
}

bool can_lend_by_mounts(const task_context& task, const workspace::path_set& paths) {
  if (!can_mount(task.work_dir)) return false;
  std::vector<fs::path> folders;
  for (const std::string& path : paths) {
    const fs::path lent = fs::path(task.assignment.checkout().source().folder()) / path;
    struct stat facts{};
    if (::stat(lent.c_str(), &facts) != 0 || !S_ISDIR(facts.st_mode)) continue;
    // In a user namespace, an overlay cannot change what has another owner or group.
    if (::geteuid() != 0 && (facts.st_uid != ::geteuid() || facts.st_gid != ::getegid()))
      return false;
    folders.push_back(lent);
  }
  return folders.empty() || takes_overlays(task.work_dir, folders);
}

bool can_isolate(const work_folder& work_dir, const v1::Checkout& plan) {
  const fs::path source = plan.source().folder();
  if (plan.has_effect() || !source.has_relative_path() || !workspace::stamp_of(source).is_folder())
    return false;
  // A sandbox hides Stet's own folders, and the mounts must not bring a part of them back.
  const result<fs::path> full = os::full_path(source);
  const auto is_in = [&](const fs::path& folder) { return os::is_within(*full, folder); };
  // A home has logins, which git ignores and an agent needs.
  return full && std::ranges::none_of(stet_folders(work_dir), is_in) &&
         *full != home_in(work_dir.config().env) && can_mount(work_dir);
}

bool trusts_sources(const work_folder& work_dir) {
  return !work_dir.config().serves.run().empty() || work_dir.server().local() != nullptr;
}

workspace::path_set lendable(const task_context& task, workspace::path_set paths) {
  if (!trusts_sources(task.work_dir)) return {};
  const v1::Checkout& plan = task.assignment.checkout();
  std::set<fs::path> secret = stet_folders(task.work_dir);
  secret.insert(plan.hidden_folders().begin(), plan.hidden_folders().end());
  std::erase_if(paths, [&](const std::string& path) {
    const result<fs::path> full = os::full_path(fs::path(plan.source().folder()) / path);
    return !subject::stays_inside(path) || !full || !os::exists(*full) ||
           std::ranges::any_of(secret, [&](const fs::path& each) {
             return os::is_within(*full, each) || os::is_within(each, *full);
           });
  });
  return paths;
}

result<command> isolate(command command, const task_context& task) {
  const v1::Checkout& plan = task.assignment.checkout();
  const bool has_source = !plan.source().folder().empty();
  if ((has_source || is_pooled(task) || plan.confined()) && can_mount(task.work_dir))
    command.apart.mounts = STET_TRY(plan_mounts(command, task));
  if (!task.assignment.attempt().team().empty() && !needs_sandbox(task))
    STET_TRY(keep_from_other_teams(command, task));
  if (!has_source) return apply_sandbox(std::move(command), task);
  STET_TRY(lead_to_checkout(command, task));
  const bool is_check = plan.witnessed() && !command.is_setup;
  if (is_check && !task.is_isolated && os::exists(plan.source().folder()))
    STET_TRY(check_imports_no_other_copy(command, task));
  if (!plan.has_effect() && (!plan.has_sandbox() || plan.sandbox().network()))
    command.apart.ports = {port_group(task), is_check};
  return apply_sandbox(std::move(command), task);
}

result<command> isolate_lasting(command command, const task_context& task, const fs::path& layers) {
  STET_TRY(os::remove_tree(layers));
  STET_TRY(os::make_folders(layers));
  if (const fs::path installed = task.checkout.layers().those_of_setup(); os::exists(installed))
    STET_TRY(workspace::copy_whole(installed, workspace::layer_store(layers).those_of_setup()));
  command.own_layers = layers;
  return isolate(std::move(command), task);
}

}  // namespace stet::worker
