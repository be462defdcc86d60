#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "services/workspace/git.hpp"
#include "services/workspace/patch.hpp"
#include "services/workspace/scan.hpp"

namespace stet::workspace {
namespace {

bool is_plain_file(const std::optional<subject::entry>& at) {
  return at && at->type != subject::entry::kind::link;
}

/// Prepares every file beside the folder's own, and moves them in only when all is known to fit.
class application {
 public:
  application(const fs::path& folder, const fs::path& scratch,
              const std::vector<subject::change>& changes)
      : folder_(folder), old_(scratch / "before"), new_(scratch / "after"), changes_(changes) {
    for (const subject::change& each : changes) {
      if (!each.after) removed_.insert(each.path);
    }
  }

  result<applied> run(client::client& api) && {
    STET_TRY(write_side(api, old_, changes_, &subject::change::before));
    STET_TRY(write_side(api, new_, changes_, &subject::change::after));
    for (const subject::change& each : changes_) STET_TRY(plan(each));
    if (!conflicts_.empty()) return applied{.conflicts = std::move(conflicts_)};
    for (const subject::change* each : due_) {
      if (!each->after) STET_TRY(remove(each->path));
    }
    for (const subject::change* each : due_) {
      if (each->after) STET_TRY(move_in(each->path));
    }
    return std::move(done_);
  }

 private:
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

  /// Whether the changes leave nothing of the folder at `path`.
  result<bool> is_emptied(const std::string& path) const {
    const std::vector<item> items = STET_TRY(list_items(folder_, path + "/"));
    for (const item& at : items) {
      if (!(at.seen.is_folder() ? STET_TRY(is_emptied(at.path)) : removed_.contains(at.path)))
        return false;
    }
    return !items.empty();
  }

  status plan(const subject::change& change) {
    const bool obstructed = is_obstructed(change.path);
    const stamp seen = obstructed ? stamp() : stamp_of(folder_ / change.path);
    const std::optional<subject::entry> present = STET_TRY(entry_of(folder_ / change.path, seen));
    if (present == change.after) return {};
    const bool in_the_way = (obstructed && !lies_under_removed(change.path)) ||
                            (seen.is_folder() && !STET_TRY(is_emptied(change.path)));
    if (!in_the_way && present == change.before) {
      done_.written.push_back(plain_line(change.path));
    } else if (is_plain_file(present) && is_plain_file(change.before) &&
               is_plain_file(change.after) && STET_TRY(merge(change.path))) {
      if (STET_TRY(os::digest_file(new_ / change.path)).digest() ==
          present.value_or(subject::entry()).content)
        return {};
      done_.merged.push_back(plain_line(change.path));
    } else {
      conflicts_.push_back(plain_line(change.path));
      return {};
    }
    if (is_plain_file(present) && change.before && change.after &&
        change.before->type == change.after->type) {
      ::chmod((new_ / change.path).c_str(), seen.mode & 0777U);
    }
    due_.push_back(&change);
    return {};
  }

  /// Brings the user's own changes into the run's version of the file.
  result<bool> merge(const std::string& path) const {
    const git tool = git::in_private(old_ / ".git", old_);
    return STET_TRY(
               tool.attempt({"merge-file", "--quiet", new_ / path, old_ / path, folder_ / path}))
               .exit_code == 0;
  }

  status remove(const std::string& path) const {
    STET_TRY(os::remove_tree(folder_ / path));
    fs::path above = fs::path(path).parent_path();
    while (!above.empty() && ::rmdir((folder_ / above).c_str()) == 0) above = above.parent_path();
    return {};
  }

  status move_in(const std::string& path) const {
    STET_TRY(os::make_folders((folder_ / path).parent_path()));
    return os::rename(new_ / path, folder_ / path);
  }

  const fs::path& folder_;
  const fs::path old_;
  const fs::path new_;
  const std::vector<subject::change>& changes_;
  std::set<std::string> removed_;
  std::vector<const subject::change*> due_;
  std::vector<std::string> conflicts_;
  applied done_;
};

}  // namespace

result<applied> apply_changes(client::client& api, const fs::path& folder,
                              const std::vector<subject::change>& changes) {
  if (!stamp_of(folder).is_folder()) {
    return fail(errc::not_found, plain_line(folder.native()),
                " is not a folder; name one with --workspace");
  }
  // Inside the folder, so that moving a file in is one step on one file system.
  const os::scratch_folder scratch = STET_TRY(os::scratch_folder::make(folder));
  return application(folder, scratch.path(), changes).run(api);
}

}  // namespace stet::workspace
