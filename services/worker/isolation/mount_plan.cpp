#include "services/worker/isolation/mount_plan.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "services/worker/isolation/confinement.hpp"
#include "services/worker/isolation/installs.hpp"
#include "services/worker/isolation/isolation.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

using mount_kind = os::mount_step::kind;

fs::path source_layer(const task_context& task) {
  return task.checkout.layers().scratch() / "source";
}

class mount_planner {
 public:
  mount_planner(const command& command, const task_context& task)
      : command_(command),
        task_(task),
        plan_(task.assignment.checkout()),
        source_(plan_.source().folder()),
        home_(home_in(command.env)),
        layers_(command.own_layers.empty() ? task.checkout.layers()
                                           : workspace::layer_store(command.own_layers)) {}

  result<std::vector<os::mount_step>> plan() && {
    STET_TRY(os::remove_tree(layers_.scratch()));
    if (!has_read_only_root(task_)) {
      if (is_pooled(task_)) STET_TRY(cover_shared_folders());
      if (!is_pooled(task_) && plan_.confined()) steps_ = plan_confinement(command_, task_);
      if (!source_.empty()) STET_TRY(cover_install_folders());
    }
    STET_TRY(task_.is_isolated ? cover_source() : mount_borrowed());
    if (!steps_.empty() && ::geteuid() != 0) STET_TRY(adopt_ssh_settings());
    return std::move(steps_);
  }

 private:
  fs::path new_scratch(const char* use) const {
    return layers_.scratch() / cat(use, steps_.size());
  }

  /// What `setup` writes stays below what each of its tasks does.
  status add_layer(const fs::path& folder, const fs::path& target, const workspace::layer& layer) {
    os::mount_step step{mount_kind::overlay, target, {}, layer.of_setup, {}, folder};
    if (!command_.is_setup) {
      step.upper = layer.of_task;
      if (!os::list_or_empty(layer.of_setup).empty()) {
        step.sources.push_back(layer.of_setup);
        step.fallback.clear();
      }
    }
    return add_overlay(std::move(step), folder, find_stale_builds(folder));
  }

  /// Lays the step over `folder`, without the `hidden` paths of that.
  status add_overlay(os::mount_step step, const fs::path& folder,
                     const std::vector<std::string>& hidden = {}) {
    if (!hidden.empty())
      STET_TRY(os::make_whiteouts(step.sources.emplace_back(new_scratch("hidden")), hidden));
    step.sources.push_back(folder);
    step.work = new_scratch("work");
    STET_TRY(os::make_folders(step.upper));
    STET_TRY(os::make_folders(step.work));
    steps_.push_back(std::move(step));
    return {};
  }

  /// These may hold Stet's home, and no source of an overlay can lie in another. So `setup` and the
  /// tasks have one layer.
  status cover_shared_folders() {
    for (const fs::path& folder : outermost_folders({home_, "/tmp", "/var/tmp"})) {
      if (!folder.has_relative_path()) continue;
      STET_TRY(add_overlay(
          {mount_kind::overlay, folder, {}, layers_.outside(folder).of_setup, {}, folder}, folder));
    }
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

  status mount_borrowed() {
    for (const std::string& path : task_.checkout.mounted())
      STET_TRY(add_layer(source_ / path, task_.workspace / path, layers_.borrowed(path)));
    return {};
  }

  status cover_source() {
    const workspace::path_set environments = environments_in_use();
    for (const std::string& path : environments) STET_TRY(os::make_folders(task_.workspace / path));
    // No overlay can have one source inside another.
    if (command_.is_setup && !os::is_within(task_.workspace, source_)) {
      // It may fetch an ignored file, so those show through.
      STET_TRY(add_overlay({mount_kind::overlay,
                            source_,
                            {task_.workspace},
                            source_layer(task_),
                            {},
                            task_.workspace},
                           source_, files_only_in_source()));
    } else {
      steps_.push_back({mount_kind::bind, source_, {task_.workspace}});
    }
    if (!needs_sandbox(task_)) keep_homes_in_reach();
    STET_TRY(mount_borrowed());
    for (const std::string& path : task_.checkout.mounted())
      steps_.push_back({mount_kind::repeat, source_ / path, {task_.workspace / path}});
    for (const std::string& path : environments)
      STET_TRY(add_layer(source_ / path, source_ / path, layers_.outside(source_ / path)));
    task_.checkout.add_history_mounts(steps_);
    return {};
  }

  /// Those that git does not ignore, such as one that an agent has removed.
  std::vector<std::string> files_only_in_source() const {
    std::vector<std::string> found;
    if (!plan_.source().repository() || !trusts_sources(task_.work_dir)) return found;
    const result<std::string> listed = workspace::git::of_user(source_).run(
        {"ls-files", "-z", "--cached", "--others", "--exclude-standard"});
    if (!listed) return found;
    for (const std::string_view path : split(*listed, '\0')) {
      if (!path.empty() && !path.ends_with('/') && !task_.checkout.has(path))
        found.emplace_back(path);
    }
    return found;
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

  /// The user's home, and Stet's home and program, may lie in the folder that has been covered.
  void keep_homes_in_reach() {
    std::set<fs::path> homes = stet_folders(task_.work_dir);
    if (!home_.empty()) homes.insert(home_);
    for (const fs::path& folder : homes) {
      if (os::is_within(folder, source_)) steps_.push_back({mount_kind::bind, folder, {folder}});
    }
    if (!os::is_within(os::own_path(), source_)) return;
    steps_.push_back({mount_kind::empty_folder, task_.work_dir.bin()});
    steps_.push_back({mount_kind::bind, task_.work_dir.bin() / "stet", {os::own_path()}});
  }

  /// In a user namespace root's files are nobody's, and ssh refuses such settings.
  status adopt_ssh_settings() {
    std::vector<fs::path> files = {home_ / ".ssh/config"};
    const fs::path included = "/etc/ssh/ssh_config.d";
    for (const std::string& name : os::list_or_empty(included)) files.push_back(included / name);
    for (const fs::path& file : files) {
      struct stat facts{};
      if (::stat(file.c_str(), &facts) != 0 || facts.st_uid != 0) continue;
      const result<std::string> content = os::read_file(file, mib);
      if (!content) continue;
      const fs::path copy = new_scratch("ssh");
      STET_TRY(os::make_folders(copy.parent_path()));
      STET_TRY(os::write_file(copy, *content, 0600));
      steps_.push_back({mount_kind::read_only, STET_TRY(os::full_path(file)), {copy}});
    }
    return {};
  }

  const command& command_;
  const task_context& task_;
  const v1::Checkout& plan_;
  const fs::path source_;
  const fs::path home_;
  const workspace::layer_store layers_;
  std::vector<os::mount_step> steps_;
};

status move_over(const fs::path& layer, const std::string& folder, const fs::path& checkout) {
  for (const workspace::folder_item& item : STET_TRY(workspace::list_items(layer, folder))) {
    const fs::path target = checkout / item.path;
    if (item.name() == ".git") continue;
    if (item.seen.is_folder()) {
      if (!workspace::stamp_of(target).is_folder()) STET_TRY(os::remove_tree(target));
      STET_TRY(os::make_folders(target));
      STET_TRY(move_over(layer, item.path + "/", checkout));
      continue;
    }
    STET_TRY(os::remove_tree(target));
    // What is neither a file nor a link stands for a removal.
    if (item.seen.is_file() || item.seen.is_link()) STET_TRY(os::rename(layer / item.path, target));
  }
  return {};
}

}  // namespace

result<std::vector<os::mount_step>> plan_mounts(const command& command, const task_context& task) {
  return mount_planner(command, task).plan();
}

status collect_from_source_layer(const task_context& task) {
  if (!os::exists(source_layer(task))) return {};
  return move_over(source_layer(task), "", task.workspace);
}

}  // namespace stet::worker
