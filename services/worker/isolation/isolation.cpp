#include "services/worker/isolation/isolation.hpp"

#include <sys/stat.h>

#include "base/digest.hpp"
#include "core/subject/glob.hpp"
#include "os/system.hpp"
#include "services/worker/isolation/installs.hpp"
#include "services/worker/isolation/other_copies.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

using mount_kind = os::mount_step::kind;

/// Lists a command's mounts, each after those that it lies on.
class mount_planner {
 public:
  mount_planner(const command& command, const task_context& task)
      : command_(command),
        task_(task),
        plan_(task.assignment.checkout()),
        source_(plan_.source().folder()),
        layers_(task.checkout.layers()) {}

  result<std::vector<os::mount_step>> plan() && {
    STET_TRY(os::remove_tree(layers_.scratch()));
    if (!has_read_only_root(task_)) STET_TRY(cover_install_folders());
    for (const std::string& path : task_.checkout.mounted())
      STET_TRY(add_layer(source_ / path, task_.workspace / path, layers_.borrowed(path)));
    if (task_.is_isolated) STET_TRY(cover_source());
    return std::move(steps_);
  }

 private:
  /// What `setup` writes stays below what each of its tasks does.
  status add_layer(const fs::path& folder, const fs::path& target, const workspace::layer& layer) {
    os::mount_step step{mount_kind::overlay, target, {folder}, layer.of_setup};
    if (!command_.is_setup) {
      if (os::exists(layer.of_setup)) step.sources.insert(step.sources.begin(), layer.of_setup);
      step.upper = layer.of_task;
    }
    return add_overlay(std::move(step));
  }

  status add_overlay(os::mount_step step) {
    step.work = layers_.scratch() / cat(steps_.size());
    STET_TRY(os::make_folders(step.upper));
    STET_TRY(os::make_folders(step.work));
    steps_.push_back(std::move(step));
    return {};
  }

  status cover_install_folders() {
    for (const fs::path& folder : find_install_folders(command_.env, task_.workspace)) {
      const auto overlaps = [&](const fs::path& other) {
        return os::is_within(folder, other) || os::is_within(other, folder);
      };
      if (overlaps(source_) || overlaps(task_.workspace) || overlaps(task_.work_dir.bin()))
        continue;
      const workspace::layer layer = layers_.outside(folder);
      // A task with an effect installs for good, unless it needs what `setup` has installed there.
      if (!plan_.has_effect() || command_.is_setup || !os::list_or_empty(layer.of_setup).empty())
        STET_TRY(add_layer(folder, folder, layer));
    }
    return {};
  }

  status cover_source() {
    const workspace::path_set environments = environments_in_use();
    for (const std::string& path : environments) STET_TRY(os::make_folders(task_.workspace / path));
    // No overlay can have one layer inside another.
    if (command_.is_setup && !os::is_within(task_.workspace, source_)) {
      // It may fetch an ignored file, so those show through.
      STET_TRY(add_overlay({mount_kind::overlay,
                            source_,
                            {task_.workspace, source_},
                            layers_.scratch() / "source"}));
    } else {
      steps_.push_back({mount_kind::bind, source_, {task_.workspace}});
    }
    if (!needs_sandbox(task_)) keep_stet_in_reach();
    for (const std::string& path : task_.checkout.mounted())
      steps_.push_back({mount_kind::repeat, source_ / path, {task_.workspace / path}});
    for (const std::string& path : environments)
      STET_TRY(add_layer(source_ / path, source_ / path, layers_.outside(source_ / path)));
    if (const std::optional<os::mount_step> history = task_.checkout.history_mount())
      steps_.push_back(*history);
    return {};
  }

  /// The Python environments in the source's folder that are active, or that the command names.
  workspace::path_set environments_in_use() const {
    workspace::path_set found;
    for (const fs::path each : split(command_.env.at("PATH"), ':')) {
      const result<fs::path> prefix = os::full_path(each / "..");
      if (each.is_absolute() && prefix && os::is_within(*prefix, source_) && *prefix != source_)
        found.insert(prefix->lexically_relative(source_));
    }
    const std::string words = join(command_.arguments, " ");
    for (const char* name : {".venv", "venv"}) {
      if (words.find(cat("/", name, "/bin/")) != std::string::npos) found.insert(name);
    }
    std::erase_if(found, [&](const std::string& path) {
      return !is_python_environment(source_ / path) || task_.checkout.mounted().contains(path) ||
             !os::list_or_empty(task_.workspace / path).empty();
    });
    return lendable(task_, std::move(found));
  }

  /// Stet's home and program may lie in the folder that has been covered.
  void keep_stet_in_reach() {
    for (const fs::path& folder : stet_folders(task_.work_dir)) {
      if (os::is_within(folder, source_)) steps_.push_back({mount_kind::bind, folder, {folder}});
    }
    if (!os::is_within(os::own_path(), source_)) return;
    steps_.push_back({mount_kind::empty_folder, task_.work_dir.bin()});
    steps_.push_back({mount_kind::bind, task_.work_dir.bin() / "stet", {os::own_path()}});
  }

  const command& command_;
  const task_context& task_;
  const v1::Checkout& plan_;
  const fs::path source_;
  const workspace::layer_store& layers_;
  std::vector<os::mount_step> steps_;
};

/// Tasks that only look at one subject may serve it to each other.
std::string port_group(const task_context& task) {
  const v1::Assignment& given = task.assignment;
  return std::string(short_digest(digest_of(
      given.checkout().edits()
          ? given.key()
          : cat(given.attempt().team(), " ", given.attempt().run(), " ", given.subject()))));
}

}  // namespace

bool can_mount(const work_folder& work_dir) {
  static const bool can = [&] {
    const result<os::scratch_folder> trial = os::scratch_folder::make(work_dir.bin().parent_path());
    if (!trial) return false;
    const fs::path upper = trial->path() / "upper";
    const fs::path work = trial->path() / "work";
    if (!os::make_folders(upper) || !os::make_folders(work)) return false;
    const command mounting{
        .env = {{"STET_FILES", trial->path()}},
        .deadline = later(os::uptime(), 1min),
        .apart = {{{mount_kind::overlay, trial->path() / "seen", {work_dir.bin()}, upper, work},
                   {mount_kind::read_only, work_dir.bin(), {work_dir.bin()}}}}};
    capture unused(trial->path() / "output", 0);
    const result<exit_report> ended = run_command(mounting, os::latch(), unused, nullptr);
    // Only an overlay that was mounted leaves this, which it cannot be on NFS or another overlay.
    return ended && ended->ending == v1::ENDING_EXITED && ended->code == 0 &&
           ::chmod((work / "work").c_str(), 0700) == 0 && os::exists(work / "work/incompat");
  }();
  return can;
}

bool can_isolate(const work_folder& work_dir, const v1::Checkout& plan) {
  const fs::path source = plan.source().folder();
  if (plan.has_effect() || !source.has_relative_path() || !workspace::stamp_of(source).is_folder())
    return false;
  // A sandbox hides Stet's own folders, and the mounts must not bring a part of them back.
  const result<fs::path> full = os::full_path(source);
  const auto is_in = [&](const fs::path& folder) { return os::is_within(*full, folder); };
  return full && std::ranges::none_of(stet_folders(work_dir), is_in) && can_mount(work_dir);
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
  if (plan.source().folder().empty()) return apply_sandbox(std::move(command), task);
  STET_TRY(lead_to_checkout(command, task));
  const bool is_check = plan.witnessed() && !command.is_setup;
  if (is_check && !task.is_isolated && os::exists(plan.source().folder()))
    STET_TRY(check_imports_no_other_copy(command, task));
  if (can_mount(task.work_dir))
    command.apart.mounts = STET_TRY(mount_planner(command, task).plan());
  if (!plan.has_effect() && (!plan.has_sandbox() || plan.sandbox().network()))
    command.apart.ports = {port_group(task), is_check};
  return apply_sandbox(std::move(command), task);
}

}  // namespace stet::worker
