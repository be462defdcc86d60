// `stet commit` and `stet attest`, which take an accepted run into git.

#include "services/cli/arguments/project.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/attestation.hpp"
#include "services/cli/commands/git/run_change.hpp"

namespace stet::cli {
namespace {

struct git_options : single_run_options, attest_options {
  std::string branch;
  std::string commit;
};

result<int> attest_command(const git_options& options) {
  const auto home = STET_TRY(workspace::repository::find(STET_TRY(os::full_path("."))));
  const std::string commit = STET_TRY(home.commit_named(options.commit));
  client::client api = STET_TRY(connect_to(options));
  print(STET_TRY(attestation_of(api, options.key, options.run, home, commit)));
  return 0;
}

struct run_commits {
  std::string commit;
  bool has_uncommitted = false;
};

result<run_commits> write_commits(const run_change& change, const std::string& run,
                                  const workspace::repository& home) {
  if (change.after == change.before)
    return fail(errc::failed_precondition,
                "the run changed no file, so there is nothing to commit");
  std::vector<std::string> parents;
  if (const std::string& base = change.origin.source().commit(); !base.empty()) parents = {base};
  if (change.had_uncommitted)
    parents = {STET_TRY(home.write_commit(
        change.before, parents, cat("Add what was uncommitted when run ", run, " started\n")))};
  return run_commits{STET_TRY(home.write_commit(change.after, parents, change.message)),
                     change.had_uncommitted};
}

/// Gives the commit that the branch has, if that is the same work.
result<std::string> create_branch(const workspace::repository& home, const std::string& branch,
                                  const std::string& commit) {
  const workspace::git& git = home.git();
  const std::string ref = "refs/heads/" + branch;
  const auto content_of = [&](const std::string& id) {
    return git.run({"log", "--no-show-signature", "-1", "--format=%T %B", id, "--"});
  };
  if (result<std::string> there = home.commit_named(ref)) {
    if (STET_TRY(content_of(*there)) == STET_TRY(content_of(commit))) return there;
    return fail(errc::already_exists, "the branch `", plain_line(branch),
                "` exists; name a new one with --branch");
  }
  if (const auto current = git.line({"symbolic-ref", "--quiet", "HEAD"});
      current && *current == ref)
    return invalid("`", plain_line(branch), "` is checked out; name another with --branch");
  STET_TRY(git.run({"update-ref", "-m", "stet commit", ref, commit, ""}));
  return commit;
}

result<int> commit_command(const git_options& options) {
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(get_accepted_run(api, STET_TRY(resolve_run(api, options.run))));
  const workspace::repository home = STET_TRY(repository_for(api, run));
  const std::string branch = options.branch.empty() ? "stet/" + run.id() : options.branch;
  if (branch.starts_with('-') || branch == "HEAD" ||
      !home.git().run({"check-ref-format", "refs/heads/" + branch}))
    return invalid("git takes no branch called `", plain_line(branch),
                   "`; name another with --branch");
  const run_commits made =
      STET_TRY(write_commits(STET_TRY(change_reader(api, home).read(run)), run.id(), home));
  // Before the branch, so that a refusal leaves none.
  std::string note = options.attests
                         ? STET_TRY(attestation_of(api, options.key, run.id(), home, made.commit))
                         : "";
  const std::string commit = STET_TRY(create_branch(home, branch, made.commit));
  if (options.attests) {
    if (commit != made.commit)
      note = STET_TRY(attestation_of(api, options.key, run.id(), home, commit));
    STET_TRY(keep_as_note(home, commit, note));
  }
  const std::string uncommitted =
      !made.has_uncommitted ? "" : STET_TRY(home.commit_named(commit + "^"));
  return print_result(
      options,
      {{"id", run.id()},
       {"branch", valid_utf8(branch)},
       {"commit", commit},
       {"uncommitted", or_null(uncommitted)}},
      cat("Committed run ", run.id(), " as ", commit.substr(0, 12), " on ", plain_line(branch),
          uncommitted.empty() ? ""
                              : cat(", after ", uncommitted.substr(0, 12),
                                    " with what was uncommitted when it started")));
}

}  // namespace

void add_commit(const syntax& stet) {
  const auto commit = add_on_latest_run(
      stet, "commit", "Write an accepted run's changes as a commit on a new branch",
      commit_command);
  commit.text("--branch", "NAME", commit->branch, "The new branch (stet/RUN)");
  add_attest_flags(commit, *commit);
}

void add_attest(const syntax& stet) {
  const auto attest = add_on_run(
      stet, "attest", "Print a signed statement that a run proved a commit's tree", attest_command);
  attest.text("--commit", "REV", attest->commit, "The commit").required();
  attest.text("--key", "FILE", attest->key, "The Ed25519 private key to sign with (this home's)");
}

}  // namespace stet::cli
