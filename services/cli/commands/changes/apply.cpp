#include "base/digest.hpp"
#include "services/cli/arguments/project.hpp"
#include "services/cli/commands/changes/edits.hpp"
#include "services/cli/commands/changes/working_folder.hpp"
#include "services/cli/commands/command.hpp"
#include "services/workspace/patch.hpp"

namespace stet::cli {
namespace {

struct apply_options : single_run_options {
  std::string workspace;
  bool force = false;
};

/// Whether a run on the folder would now start from the accepted subject.
bool holds_subject(client::client& api, const v1::Run& run, const fs::path& folder) {
  const result<workspace::snapshot> seen = scan_for_run(api, run, run.subject(), folder);
  return seen && seen->digest == run.subject();
}

result<int> apply_command(const apply_options& options) {
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(get_kept_run(api, STET_TRY(resolve_run(api, options.run))));
  if (run.outcome() != v1::OUTCOME_ACCEPTED && !options.force) {
    if (!options.json) STET_TRY(mention_kept_edits(api, run));
    return fail(errc::failed_precondition, "the run `", run.id(), "` is not accepted (",
                standing_of(run).text,
                "), so nothing proves its changes; read them with `stet diff`, or pass --force");
  }
  if (!run.parent().empty() && !options.force) {
    return fail(errc::failed_precondition, "this is a child of `", run.parent(),
                "`, and its changes are to that run's work, not to your folder; apply that run, or "
                "pass --force");
  }
  // On a shared server the folder is whatever the run's starter said, on whatever machine.
  if (options.workspace.empty() && (run.folder().empty() || api.server().local() == nullptr)) {
    return invalid(run.folder().empty()
                       ? "the run did not start from a folder"
                       : "a shared server does not choose which of your folders changes",
                   "; name one with --workspace");
  }
  const fs::path folder =
      STET_TRY(os::full_path(options.workspace.empty() ? run.folder() : options.workspace));
  const auto changes = STET_TRY(client::remote_trees(api).diff(run.base(), run.subject()));
  const workspace::applied done = STET_TRY(workspace::apply_changes(api, folder, changes));
  const std::size_t count = done.written.size() + done.merged.size();
  if (!done.conflicts.empty()) {
    return fail(errc::failed_precondition,
                count == 0
                    ? "nothing was applied, since your own changes conflict with the run's in "
                    : cat("it changed ", counted(count, "file"),
                          ", and left what you have meanwhile saved in "),
                clip(join(done.conflicts), 600), "; set them aside, or merge `stet diff` by hand");
  }
  if (!done.busy.empty()) {
    return fail(errc::failed_precondition, "it changed ", counted(count, "file"), ", and left ",
                clip(join(done.busy), 600),
                ", to which a program is writing; let that finish, and apply again");
  }
  std::string text = cat(count == 0 ? "Nothing to change" : "Changed " + counted(count, "file"),
                         " in ", plain_line(folder.native()), "\n");
  for (const std::string& path : done.written) text += cat("  ", plain_line(path), "\n");
  for (const std::string& path : done.merged)
    text +=
        cat("  ", plain_line(path), " (merged with your changes, which the run did not test)\n");
  const bool is_accepted = run.outcome() == v1::OUTCOME_ACCEPTED;
  const bool is_proved = is_accepted && holds_subject(api, run, folder);
  if (is_accepted && !is_proved)
    text +=
        "The folder has other changes too, so it is not the tree that was proved. Prove it with "
        "`stet verify --base HEAD`, or merge runs with `stet land`.\n";
  return print_document(options,
                        {{"id", run.id()},
                         {"folder", valid_utf8(folder.native())},
                         {"written", list_of(done.written)},
                         {"merged", list_of(done.merged)},
                         {"proved", is_proved}},
                        text);
}

}  // namespace

void add_apply(const syntax& stet) {
  const auto apply = add_on_latest_run(
      stet, "apply", "Make an accepted run's changes in the folder that it started from",
      apply_command);
  apply.text("--workspace", "DIR", apply->workspace, "Another folder");
  apply.flag("--force", apply->force, "Even if the run was not accepted");
}

}  // namespace stet::cli
