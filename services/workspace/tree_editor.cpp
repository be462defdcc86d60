#include "services/workspace/tree_editor.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "services/workspace/scan.hpp"

namespace stet::workspace {

tree_editor::tree_editor(repository home, os::scratch_folder scratch, client::artifact_reader read)
    : home_(std::move(home)),
      scratch_(std::move(scratch)),
      read_(std::move(read)),
      trees_(client::trees_from(read_)),
      git_(home_.git()),
      subject_(empty_digest) {}

result<tree_editor> tree_editor::open(const repository& home, const std::string& commit,
                                      client::artifact_reader read, bool keeps_objects) {
  tree_editor made(home, STET_TRY(os::scratch_folder::make()), std::move(read));
  const fs::path& own = made.scratch_.path();
  made.git_ = STET_TRY(home.git_apart(own / "index", own / "files"));
  STET_TRY(os::make_folders(own / "files" / home.prefix()));
  if (!keeps_objects) {
    const std::string objects =
        STET_TRY(home.git().line({"rev-parse", "--path-format=absolute", "--git-path", "objects"}));
    STET_TRY(os::make_folders(own / "objects"));
    made.git_ = made.git_.with("GIT_CONFIG_PARAMETERS", "'core.fileMode=true'")
                    .with("GIT_OBJECT_DIRECTORY", own / "objects")
                    .with("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted_for_git(objects));
  }
  if (commit.empty()) return made;
  made.commit_ = commit;
  made.submodules_ = STET_TRY(home.submodules_of(commit));
  STET_TRY(made.git_.run({"read-tree", "--no-sparse-checkout", "--no-recurse-submodules", commit}));
  STET_TRY(home.check_out(commit, own / "files"));
  made.subject_ =
      STET_TRY(snapshot_of_all(own / "files" / home.prefix(), made.trees_, limits())).digest;
  return made;
}

result<std::vector<subject::change>> tree_editor::changes_to(const std::string& subject,
                                                             bool spares_sparse) {
  std::vector<subject::change> changes = STET_TRY(trees_.diff(subject_, subject));
  path_set left_out;
  const std::string listed =
      spares_sparse ? STET_TRY(home_.git().run({"ls-files", "-t", "-z"})) : "";
  for (const std::string_view entry : split(listed, '\0')) {
    if (entry.starts_with("S ")) left_out.emplace(entry.substr(2));
  }
  for (subject::change& each : changes) each.path.insert(0, home_.prefix());
  std::erase_if(changes, [&](const subject::change& each) {
    return !each.after && left_out.contains(each.path);
  });
  for (const std::string& path : std::views::keys(submodules_)) {
    const auto is_inside = [&](const subject::change& each) {
      return each.path.starts_with(path + "/");
    };
    // It was empty where the run started.
    if (path.starts_with(home_.prefix()) &&
        !STET_TRY(trees_.find(subject, path.substr(home_.prefix().size()))))
      std::erase_if(changes, is_inside);
    if (const auto inside = std::ranges::find_if(changes, is_inside); inside != changes.end())
      return fail(errc::failed_precondition, plain_line(inside->path), " is not as the submodule ",
                  plain_line(path), " has it at that commit; ",
                  os::exists(home_.top() / path / ".git")
                      ? "commit such a change in the submodule first"
                      : "run `git submodule update --init`");
  }
  return changes;
}

result<std::string> tree_editor::put(const std::string& subject, bool spares_sparse) {
  const std::vector<subject::change> changes = STET_TRY(changes_to(subject, spares_sparse));
  const fs::path files = scratch_.path() / "files";
  std::string removed;
  std::string written;
  for (const subject::change& each : changes) {
    (each.after ? written : removed) += each.path + '\0';
    if (each.before) STET_TRY(os::remove_tree(files / each.path));
  }
  // A folder may stand where a file is to be.
  for (const subject::change& each : changes) {
    if (each.after) STET_TRY(os::remove_tree(files / each.path));
  }
  STET_TRY(client::write_files(read_, files, changes));
  STET_TRY(git_.run({"update-index", "--force-remove", "-z", "--stdin"}, removed));
  STET_TRY(git_.run({"update-index", "--add", "--replace", "-z", "--stdin"}, written));
  if (std::exchange(has_subject_, true)) STET_TRY(set_modes(changes));
  subject_ = subject;
  return git_.line({"write-tree"});
}

/// Where `core.fileMode` is off the modes on disk mean nothing, but a task's change to one does.
status tree_editor::set_modes(const std::vector<subject::change>& changes) const {
  using kind = subject::entry::kind;
  for (const kind wanted : {kind::executable, kind::file}) {
    std::string paths;
    for (const auto& [path, before, after] : changes) {
      if (after && after->type == wanted && (before ? before->type : kind::file) != wanted)
        paths += path + '\0';
    }
    if (!paths.empty())
      STET_TRY(git_.run(
          {"update-index", wanted == kind::file ? "--chmod=-x" : "--chmod=+x", "-z", "--stdin"},
          paths));
  }
  return {};
}

result<std::vector<std::string>> tree_editor::differences() const {
  const std::string listed =
      STET_TRY(git_.run({"diff-index", "--cached", "--name-only", "-z", commit_}));
  const std::vector<std::string_view> paths = split(listed, '\0');
  return std::vector<std::string>(paths.begin(), paths.end() - 1);
}

result<bool> tree_editor::has_folder(const std::string& path) {
  return STET_TRY(trees_.find(subject_, path)).has_value();
}

}  // namespace stet::workspace
