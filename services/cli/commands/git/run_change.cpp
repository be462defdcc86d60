#include "services/cli/commands/git/run_change.hpp"

#include "base/digest.hpp"
#include "core/value/pattern.hpp"
#include "services/cli/commands/command.hpp"
#include "services/workspace/tree_editor.hpp"

namespace stet::cli {
namespace {

/// Fills in where it started, and the latest message that an agent gave.
result<run_change> read_from_log(client::client& api, const std::string& run) {
  run_change found;
  v1::LogRequest request;
  request.set_run(run);
  request.set_revealed(true);
  STET_TRY(read_log(api, request, [&](const v1::LogResponse::Entry& entry) {
    const v1::Event& event = entry.event();
    if (event.has_run_started()) {
      found.base_commit = event.run_started().source().commit();
      found.prefix = event.run_started().source().prefix();
    }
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

}  // namespace

result<v1::Run> get_accepted_run(client::client& api, const std::string& id) {
  v1::Run run = STET_TRY(get_kept_run(api, id));
  if (run.outcome() != v1::OUTCOME_ACCEPTED)
    return fail(errc::failed_precondition, "the run `", run.id(), "` is not accepted (",
                standing_of(run).text,
                "), so nothing proves its changes; read them with `stet diff`");
  if (run.parent().empty()) return run;
  return fail(errc::failed_precondition, "`", run.id(), "` is a child of `", run.parent(),
              "`, and its changes are to that run's work; name that run");
}

result<workspace::repository> repository_for(const client::client& api, const v1::Run& run) {
  result<workspace::repository> here = workspace::repository::find(STET_TRY(os::full_path(".")));
  // On a shared server the run's folder is whatever its starter said, on whatever machine.
  if (here || api.server().local() == nullptr || !os::exists(run.folder())) return here;
  return workspace::repository::find(run.folder());
}

result<run_change> change_of(client::client& api, const v1::Run& run,
                             const workspace::repository& home) {
  run_change made = STET_TRY(read_from_log(api, run.id()));
  const std::string& commit = made.base_commit;
  if (commit.empty() ? static_cast<bool>(home.commit_named("HEAD"))
                     : !workspace::is_commit_id(commit))
    return fail(errc::failed_precondition, "the run `", run.id(),
                "` did not start from a commit; take its changes with `stet apply`");
  if (!commit.empty() && !home.commit_named(commit))
    return fail(errc::failed_precondition, "this repository lacks the commit that `", run.id(),
                "` started from; go to its own, or run `git fetch origin ", commit, "`");
  const workspace::repository folder = STET_TRY(home.at(made.prefix));
  auto editor =
      STET_TRY(workspace::tree_editor::open(folder, commit, client::reader_of(api), true));
  made.before = STET_TRY(editor.put(run.base(), true));
  made.had_uncommitted =
      commit.empty() ? run.base() != empty_digest : !STET_TRY(editor.differences()).empty();
  made.after = STET_TRY(editor.put(run.subject(), true));
  if (made.message.empty())
    made.message = message_from_request(
        run.has_request() ? to_text(STET_TRY(client::download(api, run.request()))) : "", run);
  made.message = STET_TRY(with_trailer(home.git(), made.message, run.id()));
  return made;
}

}  // namespace stet::cli
