#include "services/workspace/scan.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <unordered_set>

#include "base/text.hpp"
#include "core/subject/glob.hpp"
#include "services/workspace/git.hpp"

namespace stet::workspace {
namespace {

class scanner {
 public:
  scanner(const fs::path& root, by_path<known_file>& known, inclusion_rules rules,
          const limits& bounds, const by_path<known_file>& read_before)
      : root_(root),
        known_(known),
        read_before_(read_before),
        rules_(std::move(rules)),
        bounds_(bounds) {}

  result<snapshot> scan() && {
    STET_TRY(scan_folder("", false));
    std::erase_if(known_, [&](const auto& file) {
      const bool gone = !met_.contains(&file.second);
      if (gone) made_.changes.push_back({file.first, file.second.entry, std::nullopt});
      return gone;
    });
    return std::move(made_);
  }

 private:
  bool is_left_out(const folder_item& item) {
    if (rules_.takes_all) return false;
    if (subject::is_cache(item.name()) || rules_.also_left_out(item)) return true;
    if (!rules_.ignored.ignores(item.path, item.seen.is_folder())) return false;
    const bool is_empty = item.seen.is_folder() && os::list_or_empty(root_ / item.path).empty();
    if (!is_empty && !has_below(known_, item.path))
      made_.ignored.push_back(item.path + (item.seen.is_folder() ? "/" : ""));
    return true;
  }

  /// In a folder that is `left_out`, only what always counts is looked for.
  status scan_folder(const std::string& folder, bool left_out) {
    const std::vector<folder_item> items = STET_TRY(list_items(root_, folder));
    const std::size_t outer_rules = rules_.ignored.size();
    const auto ignore_file = std::ranges::find(items, ".gitignore", &folder_item::name);
    if (std::ranges::count(items, ".gitmodules", &folder_item::name) > 0) {
      for (const std::string& path : submodules_in(root_ / folder))
        submodules_.insert(folder + path);
    }
    if (ignore_file != items.end() && ignore_file->seen.is_file()) {
      rules_.ignored.add(STET_TRY(os::read_file(root_ / ignore_file->path, 16 * mib)), folder);
    }
    for (const folder_item& item : items) {
      if (item.name() == ".git") continue;
      if (item.seen.is_folder() && submodules_.contains(item.path)) {
        // No .gitignore from outside a submodule holds in it, but the user's own rules do.
        subject::ignore_rules outer = rules_.ignored;
        rules_.ignored.truncate(users_rules_);
        rules_.ignored.add(
            os::read_or_empty(git_folder_of(root_ / item.path) / "info/exclude", mib),
            item.path + "/");
        STET_TRY(scan_folder(item.path + "/", false));
        rules_.ignored = std::move(outer);
      } else if (item.seen.is_folder()) {
        const bool out = left_out || is_left_out(item) || is_linked_worktree(root_ / item.path);
        if (!out || has_below(known_, item.path) || has_below(rules_.tracked, item.path)) {
          STET_TRY(scan_folder(item.path + "/", out));
        }
      } else if (const auto old = known_.find(item.path);
                 old != known_.end() && old->second.seen == item.seen) {
        met_.insert(&old->second);
      } else if (old != known_.end() || rules_.tracked.contains(item.path) ||
                 !(left_out || is_left_out(item))) {
        STET_TRY(read(item));
      }
    }
    rules_.ignored.truncate(outer_rules);
    return {};
  }

  status read(const folder_item& item) {
    if (item.seen.size > bounds_.artifact) {
      return over_limit(cat("the file ", plain_line(item.path)), "artifact", bounds_.artifact);
    }
    const auto earlier = read_before_.find(item.path);
    const std::optional<subject::entry> entry =
        earlier != read_before_.end() && earlier->second.seen == item.seen
            ? earlier->second.entry
            : STET_TRY(entry_of(root_ / item.path, item.seen));
    if (!entry) return {};
    const auto [place, is_new] = known_.try_emplace(item.path);
    known_file& file = place->second;
    met_.insert(&file);
    if (is_new || file.entry != *entry) {
      made_.changes.push_back(
          {item.path, is_new ? std::nullopt : std::optional(file.entry), entry});
      if (item.seen.is_file()) made_.parcels[entry->content] = {entry->size, root_ / item.path};
    }
    file = {*entry, item.seen};
    return {};
  }

  const fs::path& root_;
  by_path<known_file>& known_;
  const by_path<known_file>& read_before_;
  inclusion_rules rules_;
  const std::size_t users_rules_ = rules_.ignored.size();
  const limits& bounds_;
  std::unordered_set<const known_file*> met_;
  path_set submodules_;
  snapshot made_;
};

status find_below(const fs::path& root, const std::string& folder, const std::string& glob,
                  std::vector<folder_item>& found) {
  for (folder_item& item : STET_TRY(list_items(root, folder))) {
    if (item.seen.is_folder() && item.name() != ".git" && subject::reaches_into(glob, item.path)) {
      STET_TRY(find_below(root, item.path + "/", glob, found));
    } else if (item.seen.is_file() && subject::glob_matches(glob, item.path)) {
      found.push_back(std::move(item));
    }
  }
  return {};
}

}  // namespace

bool stamp::is_folder() const { return S_ISDIR(mode); }
bool stamp::is_file() const { return S_ISREG(mode); }
bool stamp::is_link() const { return S_ISLNK(mode); }

stamp stamp_in(int folder, const std::string& path) {
  struct stat facts{};
  if (::fstatat(folder, path.c_str(), &facts, AT_SYMLINK_NOFOLLOW) != 0) return {};
  return {facts.st_mode, static_cast<std::uint64_t>(facts.st_size), facts.st_ino,
          facts.st_ctim.tv_sec * 1'000'000'000 + facts.st_ctim.tv_nsec,
          facts.st_mtim.tv_sec * 1'000'000 + facts.st_mtim.tv_nsec / 1000};
}

stamp stamp_of(const fs::path& path) { return stamp_in(AT_FDCWD, path.native()); }

result<std::vector<folder_item>> list_items(const fs::path& root, const std::string& folder) {
  const std::string full = cat(root.native(), "/", folder);
  // Looking a name up in an open folder spares the kernel the walk down to it.
  const os::descriptor opened = STET_TRY(os::open(full, O_PATH | O_DIRECTORY));
  std::vector<folder_item> items;
  for (const std::string& name : STET_TRY(os::list_folder(full))) {
    const stamp seen = stamp_in(opened.get(), name);
    if (seen.mode == 0 && errno != ENOENT) return os::system_error("examine", full + name);
    if (seen.mode != 0) items.push_back({folder + name, seen});
  }
  return items;
}

result<std::optional<subject::entry>> entry_of(const fs::path& path, const stamp& seen) {
  using kind = subject::entry::kind;
  if (seen.is_link()) {
    std::error_code problem;
    const fs::path target = fs::read_symlink(path, problem);
    if (problem) return os::system_error("read", path, problem.value());
    return subject::entry{kind::link, target.native()};
  }
  if (!seen.is_file()) return std::nullopt;
  const v1::Artifact content = STET_TRY(os::digest_file(path));
  return subject::entry{(seen.mode & S_IXUSR) != 0 ? kind::executable : kind::file,
                        content.digest(), content.size()};
}

result<snapshot> take_snapshot(const fs::path& root, const std::string& known_digest,
                               by_path<known_file>& known, inclusion_rules rules,
                               subject::forest& trees, const limits& bounds,
                               const by_path<known_file>& read_before) {
  snapshot made = STET_TRY(scanner(root, known, std::move(rules), bounds, read_before).scan());
  made.digest = STET_TRY(trees.patch(known_digest, made.changes));
  client::add_new_folders(trees, made.parcels);
  return made;
}

result<snapshot> snapshot_of_all(const fs::path& root, subject::forest& trees,
                                 const limits& bounds) {
  by_path<known_file> none;
  return take_snapshot(root, std::string(empty_digest), none, {.takes_all = true}, trees, bounds);
}

subject::ignore_rules outer_rules_of(const v1::Source& source) {
  subject::ignore_rules rules;
  for (const auto& outer : source.outer_ignores()) rules.add_outer(outer.rules(), outer.prefix());
  return rules;
}

bool is_tools_folder(const fs::path& folder) {
  const auto has_any = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names,
                               [&](const char* name) { return stamp_of(folder / name).mode != 0; });
  };
  const std::string name = folder.filename();
  if (name == ".gradle" || name == ".eggs" || name.ends_with(".egg-info")) return true;
  if (name == "node_modules")
    return has_any(
        {".bin", ".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"});
  if (name == "target" && has_any({"../pom.xml", "../Cargo.toml"})) return true;
  if (name == "build" && has_any({"../build.gradle", "../build.gradle.kts"})) return true;
  if (name == "build" && has_any({"lib"}) && has_any({"../setup.py", "../pyproject.toml"}))
    return true;
  // One that was built in place is a project, and leaving it out would lose its sources.
  return has_any({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "meson-private"}) &&
         !has_any({"CMakeLists.txt", "meson.build", "pyproject.toml", "setup.py"});
}

bool is_cargo_cache(const fs::path& path) {
  static const std::set<fs::path> hashed = {".fingerprint", "build", "deps", "incremental"};
  return hashed.contains(path.filename()) && os::exists(path.parent_path() / ".fingerprint");
}

bool leads_to_cargo_cache(const fs::path& path) {
  if (path.filename() == "target") return os::exists(path / ".rustc_info.json");
  return path.parent_path().filename() == "target" &&
         (path.filename() == ".rustc_info.json" || path.filename() == "CACHEDIR.TAG" ||
          os::exists(path / ".fingerprint"));
}

result<std::vector<folder_item>> find_files(const fs::path& root, const std::string& glob) {
  std::vector<folder_item> found;
  STET_TRY(find_below(root, "", glob, found));
  return found;
}

}  // namespace stet::workspace
