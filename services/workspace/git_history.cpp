#include "services/workspace/git_history.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "services/workspace/git_index.hpp"

namespace stet::workspace {
namespace {

bool uses_sha256(const v1::Source& source) { return source.commit().size() == 64; }

struct git_difference {
  /// Each is a mode and an id.
  std::string old_entry;
  std::string new_entry;
  char letter;
  std::string path;
};

result<std::vector<git_difference>> compare_index(const git& reader, const std::string& tree) {
  const std::string listed =
      STET_TRY(reader.run({"diff-index", "--cached", "--ignore-submodules=none", "-z", tree}));
  // Each is ":old_mode new_mode old_id new_id letter", and then its path.
  const std::vector<std::string_view> fields = split(listed, '\0');
  std::vector<git_difference> all;
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    const std::vector<std::string_view> facts = split(fields[at].substr(1), ' ');
    all.push_back({cat(facts.at(0), " ", facts.at(2)), cat(facts.at(1), " ", facts.at(3)),
                   facts.at(4).front(), std::string(fields[at + 1])});
  }
  return all;
}

status update_index(const git& writer, std::vector<std::string> flags, const path_set& paths) {
  if (paths.empty()) return {};
  flags.insert(flags.begin(), "update-index");
  flags.insert(flags.end(), {"-z", "--stdin"});
  STET_TRY(writer.run(std::move(flags), join(paths, {"\0", 1}) + '\0'));
  return {};
}

/// Sets entries by their lines: "mode id\tpath".
status set_entries(const git& writer, const path_set& lines) {
  if (lines.empty()) return {};
  STET_TRY(writer.run({"update-index", "--replace", "-z", "--index-info"},
                      join(lines, {"\0", 1}) + '\0'));
  return {};
}

/// The filter of that name has its keys there, and without them every `git status` fails.
status link_keys(const fs::path& original, const fs::path& in_sight, const fs::path& repository) {
  if (original.empty() || !os::exists(original / "git-crypt") ||
      ::symlink((in_sight / "git-crypt").c_str(), (repository / "git-crypt").c_str()) == 0)
    return {};
  return os::system_error("write", repository / "git-crypt");
}

}  // namespace

git git_history::reader() const { return git::in_private(repository_, work_tree_); }

// Git touches any object that it would write and finds in a borrowed folder. So objects go into a
// folder that borrows nothing, and the user's repository is only ever read.
git git_history::writer() const {
  return reader().with("GIT_OBJECT_DIRECTORY", repository_ / "written");
}

// A filter is a command, and may be a script of the subject's, which must stay in any sandbox.
git git_history::filtering_writer(const request& wanted) const {
  git made = writer();
  if (!wanted.may_filter) return made;
  int count = 0;
  for (const auto& [name, content] : original_.settings) {
    // Without `required`, a file that its filter refuses is stored as it is.
    if ((!name.starts_with("filter.") && !name.starts_with("core.")) || name.ends_with(".required"))
      continue;
    made = made.with(cat("GIT_CONFIG_KEY_", count), name)
               .with(cat("GIT_CONFIG_VALUE_", count), content);
    ++count;
  }
  return made.with("GIT_CONFIG_COUNT", cat(count));
}

status git_history::create(const request& wanted) {
  repository_layout layout{uses_sha256(source_), {repository_ / "written"}};
  if (source_.objects().empty() || !os::exists(source_.objects())) source_.clear_objects();
  if (!source_.objects().empty()) {
    layout.alternates.emplace_back(source_.objects());
    original_ = source_repository::read(source_);
  }
  STET_TRY(os::make_folders(layout.alternates.front()));
  STET_TRY(create_repository(repository_, layout));
  STET_TRY(link_keys(original_folder(), original_folder(), repository_));

  // On another machine, or once the source is gone, the subject stands as a first commit.
  if (is_commit_id(source_.commit()) && reader().run({"cat-file", "-e", source_.commit()})) {
    parent_ = source_.commit();
    STET_TRY(find_submodules());
  }
  if (const std::optional<std::string> index = std::exchange(restored_index_, {})) {
    // Its objects are gone, and only a comparison with the parent tells which are needed.
    if (index->empty() || parent_.empty() || !submodules_.empty()) {
      for (const auto& [path, file] : wanted.files) touch(path);
    } else {
      STET_TRY(os::write_file(repository_ / "index", *index));
    }
  }
  if (parent_.empty()) return {};
  hand_down_stale_paths();
  return index_against_parent(wanted);
}

git_history::saved_index git_history::save_index() const {
  if (!submodules_.empty()) return {};
  return {os::read_or_empty(repository_ / "index"), stale_};
}

void git_history::restore_index(saved_index saved) {
  restored_index_ = std::move(saved.bytes);
  stale_ = std::move(saved.stale);
}

/// Gives the other stale paths, whose files are there.
result<path_set> git_history::remove_stale_entries(const request& wanted) {
  path_set present;
  path_set removed;
  for (const std::string& path : std::exchange(stale_, {}))
    (wanted.files.contains(prefix_ + path) ? present : removed).insert(path);
  STET_TRY(update_index(writer(), {"--force-remove"}, removed));
  return present;
}

status git_history::find_submodules() {
  for (const std::string& path : submodules_in(work_tree_)) {
    const std::string entry = STET_TRY(reader().line({"ls-tree", parent_, "--", path}));
    const std::string_view gitlink = "160000 commit ";
    if (!entry.starts_with(gitlink)) continue;
    const fs::path folder = fs::path(source_.folder()) / path;
    const result<std::string> filled =
        os::exists(folder / ".git")
            ? git::of_user(folder).run({"rev-parse", "HEAD", "--git-common-dir"})
            : invalid("it is empty");
    if (!filled) {
      submodules_[path] = {entry.substr(gitlink.size(), parent_.size())};
      continue;
    }
    const std::vector<std::string_view> lines = split(*filled, '\n');
    auto history =
        std::make_unique<git_history>(repository_ / "submodules" / cat(submodules_.size()),
                                      work_tree_ / path, mount_points_ / cat(submodules_.size()));
    history->prefix_ = cat(prefix_, path, "/");
    history->source_.set_folder(folder);
    history->source_.set_commit(std::string(lines.at(0)));
    history->source_.set_objects(STET_TRY(os::full_path(folder / lines.at(1) / "objects")));
    submodules_[path] = {.history = std::move(history)};
  }
  return {};
}

/// Leaves as stale only the files that the parent lacks, since only those need to be stored.
status git_history::index_against_parent(const request& wanted) {
  STET_TRY(update_index(writer(), {"--add", "--replace", "--info-only"},
                        STET_TRY(remove_stale_entries(wanted))));
  std::vector<git_difference> differing = STET_TRY(compare_index(reader(), parent_));
  std::erase_if(differing, [](const git_difference& each) { return each.letter == 'D'; });
  if (differing.empty()) return {};

  // A file that is as the user has it, and that the user's git calls unchanged, keeps the parent's
  // entry, and needs no filter.
  const bool has_filters =
      original_.converts_line_ends() || std::ranges::any_of(wanted.files, [](const auto& file) {
        return file.first.ends_with(".gitattributes");
      });
  const result<std::string> changed =
      has_filters && wanted.trusts_source
          ? git::of_user(source_.folder())
                .run({"diff", "--name-only", "--no-renames", "--ignore-submodules", "-z", parent_})
          : invalid("there is no filter");
  const auto changed_paths = changed ? split(*changed, '\0') : std::vector<std::string_view>();
  const path_set changed_by_user(changed_paths.begin(), changed_paths.end());
  path_set entries;
  for (const git_difference& each : differing) {
    const std::string& path = each.path;
    const auto is_as_users = [&] {
      const fs::path theirs = fs::path(source_.folder()) / path;
      const auto entry = entry_of(theirs, stamp_of(theirs));
      return entry && *entry == wanted.files.at(prefix_ + path).entry;
    };
    if (changed && each.letter == 'M' && !changed_by_user.contains(path) && is_as_users()) {
      entries.insert(cat(each.old_entry, "\t", path));
    } else {
      stale_.insert(path);
    }
  }
  STET_TRY(set_entries(writer(), entries));
  return update_index(writer(), {"--force-remove"}, stale_);
}

void git_history::hand_down_stale_paths() {
  for (const auto& [folder, module] : submodules_) {
    if (!module.history) continue;
    for (auto next = stale_.lower_bound(folder + "/");
         next != stale_.end() && next->starts_with(folder + "/"); next = stale_.erase(next))
      module.history->touch(next->substr(folder.size() + 1));
  }
}

status git_history::install_submodules(const request& wanted) {
  hand_down_stale_paths();
  path_set links;
  path_set gone;
  for (auto& [path, module] : submodules_) {
    const fs::path folder = work_tree_ / path;
    const bool has_files = has_below(wanted.files, prefix_ + path);
    if (has_files != (module.history != nullptr) || wanted.files.contains(prefix_ + path) ||
        STET_TRY(os::full_path(folder)) != folder) {
      gone.insert(path);
      continue;
    }
    STET_TRY(module.history ? module.history->install(wanted) : os::make_folders(folder));
    links.insert(
        cat("160000 ", module.history ? module.history->commit_ : module.commit, "\t", path));
  }
  STET_TRY(update_index(writer(), {"--force-remove"}, gone));
  return set_entries(writer(), links);
}

status git_history::commit(const request& wanted) {
  STET_TRY(update_index(filtering_writer(wanted), {"--add", "--replace"},
                        STET_TRY(remove_stale_entries(wanted))));
  if (wanted.subject == committed_subject_) return {};

  const std::string before =
      parent_.empty() ? STET_TRY(reader().line({"hash-object", "-t", "tree", "/dev/null"}))
                      : parent_;
  std::string removed;
  std::string written;
  for (const git_difference& each : STET_TRY(compare_index(reader(), before))) {
    if (each.letter == 'D') removed += cat("D ", quoted_for_git(each.path), "\n");
    if (each.letter != 'D')
      written += cat("M ", each.new_entry, " ", quoted_for_git(each.path), "\n");
  }
  committed_subject_ = wanted.subject;
  // A submodule stays at its commit for as long as it has that commit's files.
  if (!prefix_.empty() && !parent_.empty() && removed.empty() && written.empty()) {
    commit_ = parent_;
    return {};
  }
  // Unlike `write-tree`, this writes only the folders that differ, and touches no borrowed object.
  // A fixed author and date give the same subject the same commit in every checkout.
  const std::string message = cat("Subject ", wanted.subject, "\n");
  commit_ = trim(STET_TRY(writer()
                              .with("GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                    quoted_for_git((repository_ / "objects").native()))
                              .with("GIT_CONFIG_PARAMETERS", "'fastimport.unpackLimit=0'")
                              .run({"fast-import", "--quiet", "--force"},
                                   cat("commit refs/subject\nmark :1\ncommitter Stet "
                                       "<stet@localhost> 946684800 +0000\ndata ",
                                       message.size(), "\n", message,
                                       parent_.empty() ? "" : cat("from ", parent_, "\n"), removed,
                                       written, "\nget-mark :1\n"))));
  return {};
}

status git_history::write_git_folder(const request& wanted) {
  repository_layout layout{
      uses_sha256(source_), {repository_ / "written"}, original_.settings_for(wanted.may_push)};
  const fs::path original = original_folder();
  mount_.reset();
  if (!original.empty() && !wanted.covered.empty() && os::is_within(original, wanted.covered)) {
    mount_ = {os::mount_step::kind::read_only, mount_points_ / "git", {original}};
    STET_TRY(os::make_folders(mount_->target));
  }
  const fs::path in_sight = mount_ ? mount_->target : original;
  if (!original.empty()) layout.alternates.push_back(in_sight / "objects");
  const fs::path given = work_tree_ / ".git";
  STET_TRY(create_repository(given, layout));
  STET_TRY(link_keys(original, in_sight, given));
  const std::string head = commit_ + "\n";
  const std::string index = with_present_times(os::read_or_empty(repository_ / "index"),
                                               uses_sha256(source_), wanted.files, prefix_);
  const std::map<std::string_view, std::string_view> contents = {
      {"refs/heads/stet", head},
      {"index", index},
      {"packed-refs", original_.refs},
      {"shallow", original_.shallow},
      {"info/exclude", original_.excludes}};
  for (const auto& [name, content] : contents) {
    if (!content.empty()) STET_TRY(os::write_file(given / name, content));
  }
  return {};
}

status git_history::install(const request& wanted) {
  if (!os::exists(repository_)) STET_TRY(create(wanted));
  STET_TRY(install_submodules(wanted));
  STET_TRY(commit(wanted));
  return write_git_folder(wanted);
}

status git_history::install(const v1::Checkout& plan, const std::string& subject,
                            const by_path<known_file>& files, source_access access) {
  if (!os::exists(repository_)) source_ = plan.source();
  return install({subject, files, access.is_covered ? source_.folder() : "", plan.has_effect(),
                  access.is_trusted,
                  access.is_trusted && !plan.has_sandbox() && plan.hidden_folders().empty()});
}

void git_history::add_mounts(std::vector<os::mount_step>& steps) const {
  if (mount_) steps.push_back(*mount_);
  for (const auto& [path, module] : submodules_) {
    if (module.history) module.history->add_mounts(steps);
  }
}

bool git_history::is_git_folder(std::string_view path) const {
  return path == prefix_ + ".git" ||
         (path.ends_with("/.git") && std::ranges::any_of(submodules_, [&](const auto& each) {
            return each.second.history && each.second.history->is_git_folder(path);
          }));
}

}  // namespace stet::workspace
