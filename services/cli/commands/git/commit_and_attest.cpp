// `stet commit` and `stet attest`, which take an accepted run into git.

#include "base/digest.hpp"
#include "core/value/pattern.hpp"
#include "services/cli/arguments/project.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/attestation.hpp"
#include "services/cli/commands/past_runs/export_and_import.hpp"
#include "services/workspace/tree_editor.hpp"

namespace stet::cli {
namespace {

struct git_options : single_run_options {
  std::string branch;
  std::string commit;
  std::string key;
  bool attests = false;
};

constexpr const char* notes_ref = "refs/notes/stet";

/// On a shared server the run's folder is whatever its starter said, on whatever machine.
result<workspace::repository> repository_for(const client::client& api, const v1::Run& run) {
  const bool is_here = api.server().local() != nullptr && os::exists(run.folder());
  return workspace::repository::find(STET_TRY(os::full_path(is_here ? run.folder() : ".")));
}

result<std::string> attestation_of(client::client& api, const git_options& options,
                                   const std::string& run, const workspace::repository& home,
                                   const std::string& commit) {
  const std::unique_ptr<audit::archive> past = audit::archive_of(api);
  const audit::findings found = STET_TRY(audit_for_signing(*past, api, run));
  if (const std::string why = STET_TRY(why_not_proved(*past, found, home, commit)); !why.empty())
    return fail(errc::failed_precondition, "the run `", run, "` does not prove that commit: ", why);
  return to_json(STET_TRY(attest(found, home, commit, STET_TRY(signer_for(options.key))))) + "\n";
}

result<int> attest_command(const git_options& options) {
  const auto home = STET_TRY(workspace::repository::find(STET_TRY(os::full_path("."))));
  const std::string commit = STET_TRY(home.commit_named(options.commit));
  client::client api = STET_TRY(connect_to(options));
  print(STET_TRY(attestation_of(api, options, options.run, home, commit)));
  return 0;
}

struct commit_origin {
  std::string base_commit;
  /// The latest that an agent gave.
  std::string message;
};

result<commit_origin> read_origin(client::client& api, const std::string& run) {
  commit_origin found;
  v1::LogRequest request;
  request.set_run(run);
  request.set_revealed(true);
  STET_TRY(read_log(api, request, [&](const v1::LogResponse::Entry& entry) {
    const v1::Event& event = entry.event();
    if (event.has_run_started()) found.base_commit = event.run_started().source().commit();
    if (const std::string& given = event.task_finished().end().commit_message();
        !trim(given).empty())
      found.message = given;
  }));
  return found;
}

std::string message_from_request(const std::string& request, const v1::Run& run) {
  constexpr std::size_t longest_title = 72;
  const std::string whole = plain(trim(request));
  if (whole.empty()) return cat("Apply the work of ", run.workflow());
  const std::string_view first = split(whole, '\n').front();
  if (first.size() > longest_title) return cat(clip(first, longest_title), "\n\n", whole);
  return cat(first, "\n\n", trim(std::string_view(whole).substr(first.size())));
}

/// No other run's trailer stays, since an agent or a ticket could name any.
result<std::string> with_trailer(const workspace::git& git, const std::string& message,
                                 const std::string& run) {
  static const pattern trailer(R"((?im)^Stet-Run\s*:.*\n?)");
  return git.run({"interpret-trailers", "--no-divider", "--trailer", "Stet-Run: " + run},
                 cat(trim(trailer.replace_all(message, "")), "\n"));
}

result<std::string> write_commit(const workspace::git& git, const std::string& tree,
                                 const std::string& parent, const std::string& message) {
  std::vector<std::string> words = {"commit-tree", tree};
  if (!parent.empty()) words.insert(words.end(), {"-p", parent});
  // Unlike `git commit`, it does not heed this setting.
  if (const auto signs = git.line({"config", "--type=bool", "commit.gpgSign"});
      signs && *signs == "true")
    words.emplace_back("-S");
  return std::string(trim(STET_TRY(git.run(std::move(words), message))));
}

struct run_commits {
  std::string commit;
  /// Of the changes that were uncommitted at the start, if there were any.
  std::string uncommitted;
};

result<run_commits> write_commits(client::client& api, const v1::Run& run,
                                  const workspace::repository& home) {
  auto [parent, message] = STET_TRY(read_origin(api, run.id()));
  const workspace::git& git = home.git();
  if (parent.empty() ? static_cast<bool>(home.commit_named("HEAD"))
                     : !workspace::is_commit_id(parent))
    return fail(errc::failed_precondition,
                "the run did not start from a commit; take its changes with `stet apply`");
  if (!parent.empty() && !home.commit_named(parent))
    return fail(
        errc::failed_precondition,
        "this repository lacks the commit that the run started from; run `git fetch origin ",
        parent, "`");
  auto editor = STET_TRY(workspace::tree_editor::open(home, parent, client::reader_of(api), true));
  run_commits made;
  const std::string before = STET_TRY(editor.put(run.base(), true));
  if (parent.empty() ? run.base() != empty_digest : !STET_TRY(editor.differences()).empty())
    parent = made.uncommitted = STET_TRY(write_commit(
        git, before, parent, cat("Add what was uncommitted when run ", run.id(), " started\n")));
  const std::string after = STET_TRY(editor.put(run.subject(), true));
  if (after == before)
    return fail(errc::failed_precondition,
                "the run changed no file, so there is nothing to commit");
  if (message.empty())
    message = message_from_request(
        run.has_request() ? to_text(STET_TRY(client::download(api, run.request()))) : "", run);
  made.commit =
      STET_TRY(write_commit(git, after, parent, STET_TRY(with_trailer(git, message, run.id()))));
  return made;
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
  const v1::Run run = STET_TRY(get_kept_run(api, STET_TRY(resolve_run(api, options.run))));
  if (run.outcome() != v1::OUTCOME_ACCEPTED)
    return fail(errc::failed_precondition, "the run `", run.id(), "` is not accepted (",
                standing_of(run).text,
                "), so nothing proves its changes; read them with `stet diff`");
  if (!run.parent().empty())
    return fail(errc::failed_precondition, "this is a child of `", run.parent(),
                "`, and its changes are to that run's work; commit that run");
  const workspace::repository home = STET_TRY(repository_for(api, run));
  const std::string branch = options.branch.empty() ? "stet/" + run.id() : options.branch;
  if (branch.starts_with('-') || branch == "HEAD" ||
      !home.git().run({"check-ref-format", "refs/heads/" + branch}))
    return invalid("git takes no branch called `", plain_line(branch),
                   "`; name another with --branch");
  const run_commits made = STET_TRY(write_commits(api, run, home));
  // Before the branch, so that a refusal leaves none.
  std::string note =
      options.attests ? STET_TRY(attestation_of(api, options, run.id(), home, made.commit)) : "";
  const std::string commit = STET_TRY(create_branch(home, branch, made.commit));
  if (options.attests) {
    if (commit != made.commit)
      note = STET_TRY(attestation_of(api, options, run.id(), home, commit));
    STET_TRY(
        home.git().run({"notes", "--ref", notes_ref, "add", "--force", "--file=-", commit}, note));
  }
  const std::string uncommitted =
      made.uncommitted.empty() ? "" : STET_TRY(home.commit_named(commit + "^"));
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
  const argument attests = commit.flag("--attest", commit->attests,
                                       "Keep an attestation as a git note, under refs/notes/stet");
  commit
      .text("--key", "FILE", commit->key, "The Ed25519 private key to sign that with (this home's)")
      .needs(attests);
}

void add_attest(const syntax& stet) {
  const auto attest = add_on_run(
      stet, "attest", "Print a signed statement that a run proved a commit's tree", attest_command);
  attest.text("--commit", "REV", attest->commit, "The commit").required();
  attest.text("--key", "FILE", attest->key, "The Ed25519 private key to sign with (this home's)");
}

}  // namespace stet::cli
