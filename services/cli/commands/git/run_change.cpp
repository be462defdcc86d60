#include "services/cli/commands/git/run_change.hpp"

#include "base/digest.hpp"
#include "core/value/pattern.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

/// Fills in how it started and went, and the latest message that an agent gave.
result<run_change> read_from_log(client::client& api, const std::string& run) {
  run_change found;
  STET_TRY(read_log(api, run, 0, [&](const v1::LogResponse::Entry& entry) {
    const v1::Event& event = entry.event();
    if (event.has_run_started()) found.origin = event.run_started();
    if (event.has_run_forked()) found.origin = event.run_forked().origin();
    if (event.has_transitioned()) found.states.push_back(event.transitioned().to());
    if (const std::string& given = event.task_finished().end().commit_message();
        !trim(given).empty())
      found.message = given;
  }));
  return found;
}

result<std::vector<std::string>> find_unresolved(client::client& api, const run_change& change,
                                                 const std::string& subject) {
  const v1::ReworkRequest& rework = change.origin.rework().asked();
  subject::forest trees = client::remote_trees(api);
  std::map<std::string, subject::entry> unchanged;
  std::vector<subject::entry> removed;
  for (const std::string& path : rework.conflicts()) {
    const std::string inside =
        path.substr(path.starts_with(change.prefix()) ? change.prefix().size() : 0);
    const std::optional<subject::entry> merged = STET_TRY(trees.find(rework.tree(), inside));
    const std::optional<subject::entry> now = STET_TRY(trees.find(subject, inside));
    if (merged && now == merged) unchanged[path] = *merged;
    if (merged && !now) removed.push_back(*merged);
  }
  std::vector<std::string> found;
  for (const auto& [path, entry] : unchanged) {
    // A file that each side has renamed is there twice, and to remove one settles the other.
    if (std::ranges::count(removed, entry) == 0) found.push_back(path);
  }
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

result<workspace::repository::merged> merge_change(const workspace::repository& home,
                                                   const run_change& change,
                                                   const std::string& onto) {
  auto merged = STET_TRY(home.merge(change.before, change.after, onto));
  if (!change.origin.has_rework()) return merged;
  std::set<std::string> all(merged.conflicts.begin(), merged.conflicts.end());
  all.insert(change.unresolved.begin(), change.unresolved.end());
  for (std::string& path : STET_TRY(home.marked_conflicts(onto, merged.tree)))
    all.insert(std::move(path));
  merged.conflicts.assign(all.begin(), all.end());
  return merged;
}

result<run_change> change_reader::read(const v1::Run& run) {
  run_change made = STET_TRY(read_from_log(api_, run.id()));
  const std::string& commit = made.origin.source().commit();
  if (commit.empty() ? static_cast<bool>(home_.commit_named("HEAD"))
                     : !workspace::is_commit_id(commit))
    return fail(errc::failed_precondition, "the run `", run.id(),
                "` did not start from a commit; take its changes with `stet apply`");
  const std::string base = cat(commit, " ", run.base(), " ", made.prefix());
  if (std::exchange(base_, "") != base) {
    if (!commit.empty() && !home_.commit_named(commit))
      return fail(errc::failed_precondition, "this repository lacks the commit that `", run.id(),
                  "` started from; go to its own, or run `git fetch origin ", commit, "`");
    editor_ = std::make_unique<workspace::tree_editor>(STET_TRY(workspace::tree_editor::open(
        STET_TRY(home_.at(made.prefix())), commit, client::reader_of(api_), true)));
  }
  made.before = STET_TRY(editor_->put(run.base(), true));
  made.had_uncommitted =
      commit.empty() ? run.base() != empty_digest : !STET_TRY(editor_->differences()).empty();
  made.after = STET_TRY(editor_->put(run.subject(), true));
  base_ = base;
  made.unresolved = STET_TRY(find_unresolved(api_, made, run.subject()));
  // What the agent wrote in a rework is about the mend, and the commit has the whole change.
  if (made.origin.has_rework()) made.message = made.origin.rework().asked().commit_message();
  if (made.message.empty())
    made.message = message_from_request(
        run.has_request() ? to_text(STET_TRY(client::download(api_, run.request()))) : "", run);
  made.message = STET_TRY(with_trailer(home_.git(), made.message, run.id()));
  return made;
}

}  // namespace stet::cli
