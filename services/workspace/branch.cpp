#include "services/workspace/branch.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::workspace {

result<branch> branch::find(const repository& home, const std::string& name) {
  const git& user = home.git();
  branch found(home);
  found.name_ = name;
  if (name.empty()) {
    const result<std::string> current = user.line({"symbolic-ref", "--quiet", "--short", "HEAD"});
    if (!current) return invalid("no branch is checked out; name one with --onto");
    found.name_ = *current;
  }
  if (user.run({"show-ref", "--verify", "--quiet", found.ref()})) {
    found.address_ =
        cat(os::host_name(), ":",
            STET_TRY(user.line({"rev-parse", "--path-format=absolute", "--git-common-dir"})));
    return found;
  }
  const std::string remotes = STET_TRY(user.run({"remote"}));
  for (const std::string_view remote : split(remotes, '\n')) {
    if (remote.empty() || !name.starts_with(cat(remote, "/"))) continue;
    found.remote_ = remote;
    found.name_ = name.substr(remote.size() + 1);
    found.address_ = without_login(STET_TRY(user.line({"remote", "get-url", "--", found.remote_})));
    if (user.run({"check-ref-format", found.ref()})) return found;
  }
  return invalid("this repository has no branch `", plain_line(name.empty() ? found.name_ : name),
                 "`; name one of its own, or a remote's as `origin/main`");
}

result<std::string> branch::tip() const {
  if (!is_remote()) return home_.commit_named(ref());
  // No ref is written, so that any number of clients can share the repository.
  const std::string listed = STET_TRY(home_.git().run({"ls-remote", "--", remote_, ref()}));
  for (const std::string_view line : split(listed, '\n')) {
    if (!line.ends_with("\t" + ref())) continue;
    std::string commit(line.substr(0, line.find('\t')));
    if (!home_.commit_named(commit))
      STET_TRY(home_.git().run({"fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
                                "--refmap=", "--", remote_, ref()}));
    return commit;
  }
  return invalid("`", plain_line(remote_), "` has no branch `", plain_line(name_), "`");
}

/// Empty if it is checked out nowhere.
result<fs::path> branch::work_tree() const {
  const std::string listed = STET_TRY(home_.git().run({"worktree", "list", "--porcelain", "-z"}));
  constexpr std::string_view heading = "worktree ";
  fs::path folder;
  for (const std::string_view line : split(listed, '\0')) {
    if (line.starts_with(heading)) folder = line.substr(heading.size());
    // The end of a rebase would put the branch where that began or ended.
    for (const char* file : {"rebase-merge/head-name", "rebase-apply/head-name"}) {
      if (line == "detached" &&
          trim(os::read_or_empty(git_folder_of(folder) / file, 64 * kib)) == ref())
        return fail(errc::failed_precondition, "it is being rebased in ",
                    plain_line(folder.native()));
    }
    if (line == "branch " + ref() && os::exists(folder)) return folder;
  }
  return fs::path();
}

status branch::move(const std::string& from, const std::string& to) const {
  if (is_remote()) {
    STET_TRY(home_.git().run({"push", "--quiet", "--no-follow-tags",
                              cat("--force-with-lease=", ref(), ":", from), "--", remote_,
                              cat(to, ":", ref())}));
  } else if (const fs::path folder = STET_TRY(work_tree()); folder.empty()) {
    STET_TRY(home_.git().run({"update-ref", "-m", "stet land", ref(), to, from}));
  } else {
    const std::string head =
        STET_TRY(git::of_user(folder).run({"rev-parse", "HEAD", "--symbolic-full-name", "HEAD"}));
    if (head != cat(from, "\n", ref(), "\n"))
      return fail(errc::failed_precondition, "HEAD has just changed in ",
                  plain_line(folder.native()));
    STET_TRY(git::of_user(folder)
                 .with("GIT_REFLOG_ACTION", "stet land")
                 .run({"merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash",
                       "--no-overwrite-ignore", "--no-verify-signatures", to}));
  }
  return {};
}

}  // namespace stet::workspace
