#include "services/workspace/repository.hpp"

#include "base/text.hpp"
#include "core/subject/glob.hpp"

namespace stet::workspace {

result<repository> repository::find(const fs::path& folder) {
  const workspace::git there = workspace::git::of_user(folder);
  const result<std::string> top = there.line({"rev-parse", "--show-toplevel"});
  if (!top)
    return fail(errc::failed_precondition, plain_line(folder.native()),
                " must be in a git work tree, and ", top.failure().message);
  repository found(*top);
  found.prefix_ = STET_TRY(there.line({"rev-parse", "--show-prefix"}));
  return found;
}

result<repository> repository::at(const std::string& prefix) const {
  if (!prefix.empty() && (!prefix.ends_with('/') || !subject::stays_inside(prefix)))
    return invalid(plain_line(prefix), " is no folder of a repository");
  repository moved = *this;
  moved.prefix_ = prefix;
  return moved;
}

result<std::string> repository::commit_named(const std::string& revision) const {
  const auto resolve = [&](const std::string& name) {
    return git_.line({"rev-parse", "--quiet", "--verify", "--end-of-options", name + "^{commit}"});
  };
  if (result<std::string> id = resolve(revision)) return id;
  const std::string shown = plain_line(revision);
  if (resolve("origin/" + revision))
    return invalid("this repository has no `", shown, "`; did you mean `origin/", shown, "`?");
  const std::string branch = shown.substr(shown.starts_with("origin/") ? shown.find('/') + 1 : 0);
  return invalid("this repository has no commit `", shown,
                 "`; if that is a branch of the remote, run `git fetch origin ",
                 shell_word(cat(branch, ":refs/remotes/origin/", branch)), "`, and name `origin/",
                 branch, "`");
}

result<bool> repository::descends_from(const std::string& commit,
                                       const std::string& ancestor) const {
  STET_TRY(commit_named(commit));
  if (!is_commit_id(ancestor) ||
      STET_TRY(git_.run_unchecked({"cat-file", "-e", ancestor})).exit_code == 1)
    return false;
  const os::captured asked =
      STET_TRY(git_.run_unchecked({"merge-base", "--is-ancestor", ancestor, commit}));
  if (asked.exit_code <= 1) return asked.exit_code == 0;
  return fail(errc::failed_precondition,
              "git merge-base failed: ", plain_line(clip(asked.errors, 600)));
}

result<std::string> repository::merge_base(const std::string& one, const std::string& other) const {
  if (result<std::string> found = git_.line({"merge-base", one, other})) return found;
  if (STET_TRY(git_.line({"rev-parse", "--is-shallow-repository"})) == "true")
    return fail(errc::failed_precondition,
                "this shallow clone does not reach back to where the two parted; run `git fetch "
                "--unshallow origin`");
  return invalid("the two have no commit in common; name the branch that this one began from");
}

result<std::map<std::string, std::string>> repository::submodules_of(
    const std::string& commit) const {
  constexpr std::string_view gitlink = "160000 commit ";
  const std::string listed = STET_TRY(git_.run({"ls-tree", "-r", "-d", "-z", commit}));
  std::map<std::string, std::string> found;
  for (const std::string_view entry : split(listed, '\0')) {
    if (entry.starts_with(gitlink))
      found.emplace(entry.substr(entry.find('\t') + 1),
                    entry.substr(gitlink.size(), commit.size()));
  }
  return found;
}

result<std::string> repository::write_commit(const std::string& tree,
                                             const std::vector<std::string>& parents,
                                             const std::string& message) const {
  std::vector<std::string> words = {"commit-tree", tree};
  for (const std::string& each : parents) words.insert(words.end(), {"-p", each});
  // Unlike `git commit`, it does not heed this setting.
  if (const auto signs = git_.line({"config", "--type=bool", "commit.gpgSign"});
      signs && *signs == "true")
    words.emplace_back("-S");
  return std::string(trim(STET_TRY(git_.run(std::move(words), message))));
}

result<repository::merged> repository::merge(const std::string& before, const std::string& after,
                                             const std::string& onto) const {
  if (onto == before) return merged{after};
  // Before 2.40, git can be told the base of a merge only by the commits' parents.
  const std::string base = STET_TRY(git_.line({"commit-tree", before, "-m", "before"}));
  const std::string theirs = STET_TRY(git_.line({"commit-tree", after, "-p", base, "-m", "after"}));
  const std::string ours = STET_TRY(git_.line({"commit-tree", onto, "-p", base, "-m", "onto"}));
  const os::captured done = STET_TRY(git_.run_unchecked(
      {"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs}));
  const std::vector<std::string_view> fields = split(done.output, '\0');
  if (done.exit_code > 1 || !is_commit_id(fields.front()))
    return fail(errc::failed_precondition, "git merge-tree, which takes git 2.38, failed: ",
                plain_line(clip(done.errors, 600)));
  merged made{std::string(fields.front()), {fields.begin() + 1, fields.end()}};
  std::erase(made.conflicts, "");
  if (done.exit_code == 1 && made.conflicts.empty())
    made.conflicts.emplace_back("a folder that was moved");
  return made;
}

result<std::vector<std::string>> repository::marked_conflicts(const std::string& before,
                                                              const std::string& after) const {
  // The label is a commit's id, which no document about conflicts would gain by chance.
  const std::string listed =
      STET_TRY(git_.run({"diff-tree", "-r", "-z", "--name-only", "--pickaxe-regex",
                         "-S^(<{7,}|>{7,}) [0-9a-f]{40}", before, after}));
  const std::vector<std::string_view> paths = split(listed, '\0');
  return std::vector<std::string>(paths.begin(), paths.end() - 1);
}

result<workspace::git> repository::git_apart(const fs::path& index,
                                             const fs::path& work_tree) const {
  STET_TRY(os::make_folders(work_tree));
  return git_.with("GIT_DIR", STET_TRY(git_.line({"rev-parse", "--absolute-git-dir"})))
      .with("GIT_INDEX_FILE", index)
      .with("GIT_WORK_TREE", work_tree)
      .in(work_tree);
}

result<std::optional<path_set>> repository::changed_between(const std::string& one,
                                                            const std::string& other) const {
  const std::string listed = STET_TRY(
      git_.run({"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", one, other}));
  // Each is ":old_mode new_mode old_id new_id letter", and then its path.
  const std::vector<std::string_view> fields = split(listed, '\0');
  path_set paths;
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    if (fields[at].substr(0, 14).find("160000") != std::string_view::npos ||
        fields[at + 1].ends_with(".gitattributes") || fields[at + 1].ends_with(".lfsconfig"))
      return std::optional<path_set>();
    paths.emplace(fields[at + 1]);
  }
  return std::optional(std::move(paths));
}

status repository::check_out_some(const std::string& commit, const fs::path& folder,
                                  const path_set& paths) const {
  const os::scratch_folder scratch = STET_TRY(os::scratch_folder::make());
  const workspace::git apart = STET_TRY(git_apart(scratch.path() / "index", folder));
  STET_TRY(apart.run({"read-tree", "--no-sparse-checkout", "--no-recurse-submodules", commit}));
  const std::string listed = STET_TRY(apart.run({"ls-files", "-z"}));
  std::string wanted;
  for (const std::string_view path : split(listed, '\0')) {
    if (paths.contains(path)) wanted += cat(path, '\0');
  }
  STET_TRY(apart.run({"checkout-index", "-z", "--stdin"}, wanted));
  return {};
}

status repository::check_out(const std::string& commit, const fs::path& folder) const {
  const os::scratch_folder scratch = STET_TRY(os::scratch_folder::make());
  const workspace::git apart = STET_TRY(git_apart(scratch.path() / "index", folder));
  STET_TRY(apart.run({"read-tree", "--no-sparse-checkout", "--no-recurse-submodules", commit}));
  STET_TRY(apart.run({"checkout-index", "--all"}));
  for (const auto& [path, pinned] : STET_TRY(submodules_of(commit))) {
    if (!os::exists(top_ / path / ".git")) continue;
    const repository module(top_ / path);
    if (!module.commit_named(pinned))
      return fail(errc::failed_precondition, "the submodule ", plain_line(path),
                  " lacks its commit ", pinned, "; run `git -C ",
                  plain_line(shell_word(module.top_.native())), " fetch origin ", pinned, "`");
    STET_TRY(module.check_out(pinned, folder / path));
  }
  return {};
}

}  // namespace stet::workspace
