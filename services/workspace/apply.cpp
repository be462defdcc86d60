#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/subject/ignore.hpp"
#include "services/workspace/atomic_replace.hpp"
#include "services/workspace/git.hpp"
#include "services/workspace/patch.hpp"
#include "services/workspace/scan.hpp"

namespace stet::workspace {
namespace {

bool is_plain_file(const std::optional<subject::entry>& file) {
  return file && file->type != subject::entry::kind::link;
}

/// Empty if the folder lies in no repository that can be written to.
fs::path find_staging_in_git(const fs::path& folder) {
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (!os::exists(above / ".git")) continue;
    const bool is_usable =
        stamp_of(above / ".git").is_folder() && ::access((above / ".git").c_str(), W_OK) == 0;
    return is_usable ? above / ".git" / cat("stet-apply-", short_digest(digest_of(folder.native())))
                     : "";
  }
  return {};
}

void remove_if_only_folders(const fs::path& path) {
  if (!stamp_of(path).is_folder()) return;
  for (const std::string& name : os::list_or_empty(path)) remove_if_only_folders(path / name);
  ::rmdir(path.c_str());
}

/// Prepares every file outside the folder, and moves them in only when all is known to fit.
class change_applier {
 public:
  change_applier(const fs::path& folder, const fs::path& scratch,
                 const std::vector<subject::change>& changes)
      : folder_(folder),
        old_(scratch / "before"),
        new_(scratch / "after"),
        merged_(scratch / "merged"),
        staging_in_git_(find_staging_in_git(folder)),
        changes_(changes) {
    for (const subject::change& each : changes) {
      if (!each.after) removed_.insert(each.path);
    }
  }

  result<applied> run(client::client& api) && {
    STET_TRY(write_side(api, old_, changes_, &subject::change::before));
    STET_TRY(write_side(api, new_, changes_, &subject::change::after));
    std::vector<step> steps;
    for (const subject::change& each : changes_) {
      const step& next = steps.emplace_back(STET_TRY(plan(each)));
      if (next.does == action::conflict) done_.conflicts.push_back(plain_line(each.path));
    }
    if (!done_.conflicts.empty()) return std::move(done_);
    std::ranges::stable_partition(steps, [](const step& each) { return !each.change->after; });
    for (const step& each : steps) STET_TRY(perform(each));
    std::ranges::sort(done_.written);
    return std::move(done_);
  }

 private:
  enum class action : std::uint8_t { nothing, write, merge, conflict };

  struct step {
    const subject::change* change;
    action does = action::nothing;
    /// What was there when this was worked out.
    std::optional<subject::entry> present;
  };

  /// Whether a link or a file stands where the path needs a folder.
  bool is_obstructed(const std::string& path) const {
    for (auto slash = path.find('/'); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      const stamp seen = stamp_of(folder_ / path.substr(0, slash));
      if (seen.mode != 0 && !seen.is_folder()) return true;
    }
    return false;
  }

  bool lies_under_removed(const std::string& path) const {
    return std::ranges::any_of(
        removed_, [&](const std::string& gone) { return path.starts_with(gone + "/"); });
  }

  /// Whether the changes leave no file in the folder at `path`.
  result<bool> is_emptied(const std::string& path) const {
    const std::vector<folder_item> items = STET_TRY(list_items(folder_, path + "/"));
    for (const folder_item& item : items) {
      if (!(item.seen.is_folder() ? STET_TRY(is_emptied(item.path)) : removed_.contains(item.path)))
        return false;
    }
    return true;
  }

  result<step> plan(const subject::change& change) const {
    const bool obstructed = is_obstructed(change.path);
    const stamp seen = obstructed ? stamp() : stamp_of(folder_ / change.path);
    step made{&change, action::conflict, STET_TRY(entry_of(folder_ / change.path, seen))};
    const bool in_the_way = (obstructed && !lies_under_removed(change.path)) ||
                            (seen.is_folder() && !STET_TRY(is_emptied(change.path)));
    if (made.present == change.after) {
      made.does = action::nothing;
    } else if (!in_the_way && made.present == change.before) {
      made.does = action::write;
    } else if (is_plain_file(made.present) && is_plain_file(change.before) &&
               is_plain_file(change.after)) {
      STET_TRY(merge(made));
    }
    return made;
  }

  /// Brings the user's own changes into the run's version of the file.
  status merge(step& made) const {
    const std::string& path = made.change->path;
    // From one reading, so that the merge is of the very content that is later replaced.
    const std::string own = STET_TRY(os::read_file(folder_ / path));
    made.present = {made.present.value_or(subject::entry()).type, digest_of(own), own.size()};
    STET_TRY(os::make_folders((merged_ / path).parent_path()));
    STET_TRY(os::write_file(merged_ / path, own));
    const os::captured merging =
        STET_TRY(git::in_private(old_ / ".git", old_)
                     .run_unchecked({"merge-file", "--quiet", "--stdout", new_ / path, old_ / path,
                                     merged_ / path}));
    if (merging.exit_code != 0) return {};
    made.does = merging.output == own ? action::nothing : action::merge;
    return os::write_file(merged_ / path, merging.output);
  }

  /// A file that has been saved since it was planned is planned again.
  status perform(step next) {
    constexpr int most_tries = 50;
    const subject::change& change = *next.change;
    for (int tries = 0; tries < most_tries && next.does != action::conflict; ++tries) {
      if (next.does == action::nothing) return remove_staging_of(change);
      if (STET_TRY(try_to_replace(next))) {
        if (!change.after) remove_empty_folders(change.path);
        (next.does == action::merge ? done_.merged : done_.written)
            .push_back(plain_line(change.path));
        return {};
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(tries));
      next = STET_TRY(plan(change));
    }
    (next.does == action::conflict ? done_.conflicts : done_.busy)
        .push_back(plain_line(change.path));
    return {};
  }

  /// The one staging file, and so all that a killed apply can leave. It is out of sight if the
  /// repository lies on the same mount.
  fs::path staging_for(const subject::change& change) const {
    const fs::path beside = (folder_ / change.path).replace_filename(subject::apply_slot);
    // A rename checks the mounts before it looks for the file.
    const bool is_near =
        !staging_in_git_.empty() &&
        ::rename((staging_in_git_.native() + ".none").c_str(), beside.c_str()) != 0 &&
        errno == ENOENT;
    return is_near ? staging_in_git_ : beside;
  }

  status remove_staging_of(const subject::change& change) const {
    if (!is_obstructed(change.path) && os::exists(staging_for(change)))
      STET_TRY(os::remove_tree(staging_for(change)));
    return {};
  }

  result<bool> try_to_replace(const step& next) const {
    const fs::path path = folder_ / next.change->path;
    if (next.change->after) {
      remove_if_only_folders(path);
      STET_TRY(os::make_folders(path.parent_path()));
    }
    const fs::path staging = staging_for(*next.change);
    const status filled = stage(next, staging);
    result<bool> replaced =
        filled ? replace_atomically(path, next.present, staging) : filled.failure();
    best_effort(os::remove_tree(staging));
    return replaced;
  }

  status stage(const step& next, const fs::path& staging) const {
    const auto& [path, before, after] = *next.change;
    STET_TRY(os::remove_tree(staging));
    if (!after) return {};
    std::error_code problem;
    fs::copy((next.does == action::merge ? merged_ : new_) / path, staging,
             fs::copy_options::copy_symlinks, problem);
    if (problem) return os::system_error("write", folder_ / path, problem.value());
    if (is_plain_file(next.present) && before && before->type == after->type) {
      ::chmod(staging.c_str(), stamp_of(folder_ / path).mode & 0777U);
    } else if (next.does == action::merge) {
      ::chmod(staging.c_str(), stamp_of(new_ / path).mode & 0777U);
    }
    // It is about to be the only copy of the user's changes.
    return next.does == action::merge ? os::sync(staging) : status();
  }

  void remove_empty_folders(const std::string& path) const {
    fs::path above = fs::path(path).parent_path();
    while (!above.empty() && ::rmdir((folder_ / above).c_str()) == 0) above = above.parent_path();
  }

  const fs::path& folder_;
  const fs::path old_;
  const fs::path new_;
  const fs::path merged_;
  const fs::path staging_in_git_;
  const std::vector<subject::change>& changes_;
  std::set<std::string> removed_;

  applied done_;
};

}  // namespace

result<applied> apply_changes(client::client& api, const fs::path& folder,
                              const std::vector<subject::change>& changes) {
  if (!stamp_of(folder).is_folder()) {
    return fail(errc::not_found, plain_line(folder.native()),
                " is not a folder; name one with --workspace");
  }
  // Applies take turns. Where the file system has no locks, each file is still replaced safely.
  const os::descriptor lock = STET_TRY(os::open(folder, O_RDONLY | O_DIRECTORY));
  ::flock(lock.get(), LOCK_EX);
  const os::scratch_folder scratch = STET_TRY(os::scratch_folder::make());
  return change_applier(folder, scratch.path(), changes).run(api);
}

}  // namespace stet::workspace
