#include <unistd.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/subject/glob.hpp"
#include "core/workflow/model.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/commands/changes/edits.hpp"
#include "services/cli/output/facts.hpp"
#include "services/cli/arguments/project.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/output/summary.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/workspace/patch.hpp"

namespace stet::cli {
namespace {

status check_free(const std::string& folder) {
  const auto present = os::list_folder(folder);
  if (!os::exists(folder) || (present && present->empty())) return {};
  return fail(errc::already_exists, folder, " is in the way; name a new or empty folder");
}

}  // namespace

result<int> artifacts_command(const options& given) {
  if (!given.folder.empty()) STET_TRY(check_free(given.folder));
  client::client api = STET_TRY(connect_to(given));
  const v1::Run run = STET_TRY(get_kept_run(api, given.run));
  std::vector<std::string> tasks;
  for (const v1::Run::Task& task : run.tasks()) tasks.push_back(task.name());
  if (workflow::index_in(given.task))
    return invalid("name the whole task `", workflow::task_name_in(given.task),
                   "`, which has a folder for each element");
  if (!given.task.empty() && std::ranges::count(tasks, given.task) == 0)
    return fail(errc::not_found, "the run has not begun a task `", given.task, "`",
                suggest(given.task, tasks));

  std::vector<subject::change> files;
  std::vector<row> rows;
  for (auto& [task, file] : STET_TRY(artifacts_of(api, run))) {
    if (!given.task.empty() && task != given.task) continue;
    if (given.json) {
      print_json(value::map{{"task", task},
                            {"path", valid_utf8(file.path)},
                            {"size", file.after->size},
                            {"digest", file.after->content}});
    }
    file.path = cat(task, "/", file.path);
    if (!subject::stays_inside(file.path))
      return invalid("a task called `", task, "` cannot name a folder");
    rows.push_back({{file.path}, {format_size(file.after->size), tone::dim}});
    files.push_back(std::move(file));
  }
  if (!given.folder.empty())
    STET_TRY(workspace::write_side(api, given.folder, files, &subject::change::after));
  if (given.json) return 0;
  files.empty() ? print_progress("No task has kept a file or made a report.\n")
                : print(table_of(rows, palette(STDOUT_FILENO)));
  return 0;
}

result<int> diff_command(const options& given) {
  using workspace::patch_style;
  client::client api = STET_TRY(connect_to(given));
  const v1::Run run = STET_TRY(get_kept_run(api, STET_TRY(run_meant_by(api, given))));
  const auto [base, subject] = STET_TRY(trees_meant_by(api, given, run));
  const auto changes = STET_TRY(client::remote_trees(api).diff(base, subject));
  if (changes.empty() && given.task.empty() && !given.json) STET_TRY(mention_kept_edits(api, run));
  const patch_style style = given.json                   ? patch_style::safe
                            : given.raw                  ? patch_style::raw
                            : is_terminal(STDOUT_FILENO) ? patch_style::readable
                                                         : patch_style::safe;
  const std::string patch = STET_TRY(workspace::make_patch(api, changes, style));
  if (!given.json) {
    print(style == patch_style::readable ? coloured_patch(patch, palette(STDOUT_FILENO)) : patch);
    return 0;
  }
  value::list files;
  for (const subject::change& each : changes) {
    files.emplace_back(value::map{{"path", valid_utf8(each.path)}, {"change", kind_of(each)}});
  }
  print_json(value::map{
      {"id", run.id()}, {"base", base}, {"subject", subject}, {"files", files}, {"patch", patch}});
  return 0;
}

result<int> checkout_command(const options& given) {
  STET_TRY(check_free(given.folder));
  client::client api = STET_TRY(connect_to(given));
  const v1::Run run = STET_TRY(get_kept_run(api, given.run));
  const std::string subject = STET_TRY(trees_meant_by(api, given, run)).second;
  const auto files = STET_TRY(client::remote_trees(api).diff(std::string(empty_digest), subject));
  if (const status written =
          workspace::write_side(api, given.folder, files, &subject::change::after);
      !written) {
    // Part of a subject must not pass for the whole.
    for (const std::string& name : STET_TRY(os::list_folder(given.folder)))
      best_effort(os::remove_tree(fs::path(given.folder) / name));
    ::rmdir(given.folder.c_str());
    return written.failure();
  }
  if (given.json) {
    print_json(value::map{{"id", run.id()},
                          {"subject", subject},
                          {"folder", valid_utf8(given.folder)},
                          {"files", files.size()}});
  } else {
    print(cat("Wrote ", counted(files.size(), "file"), " to ", plain_line(given.folder), "\n"));
  }
  return 0;
}

result<int> apply_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  const v1::Run run = STET_TRY(get_kept_run(api, STET_TRY(run_meant_by(api, given))));
  if (run.outcome() != v1::OUTCOME_ACCEPTED && !given.force) {
    if (!given.json) STET_TRY(mention_kept_edits(api, run));
    return fail(errc::failed_precondition, "the run `", run.id(), "` is not accepted (",
                standing_of(run).text,
                "), so nothing proves its changes; read them with `stet diff`, or pass --force");
  }
  if (!run.parent().empty() && !given.force) {
    return fail(errc::failed_precondition, "this is a child of `", run.parent(),
                "`, and its changes are to that run's work, not to your folder; apply that run, or "
                "pass --force");
  }
  // On a shared server the folder is whatever the run's starter said, on whatever machine.
  if (given.workspace.empty() && (run.folder().empty() || api.server().local() == nullptr)) {
    return invalid(run.folder().empty()
                       ? "the run did not start from a folder"
                       : "a shared server does not choose which of your folders changes",
                   "; name one with --workspace");
  }
  const fs::path folder =
      STET_TRY(os::full_path(given.workspace.empty() ? run.folder() : given.workspace));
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
  if (given.json) {
    print_json(value::map{{"id", run.id()},
                          {"folder", valid_utf8(folder.native())},
                          {"written", list_of(done.written)},
                          {"merged", list_of(done.merged)}});
    return 0;
  }
  std::string text = cat(count == 0 ? "Nothing to change" : "Changed " + counted(count, "file"),
                         " in ", plain_line(folder.native()), "\n");
  for (const std::string& path : done.written) text += cat("  ", path, "\n");
  for (const std::string& path : done.merged)
    text += cat("  ", path, " (merged with your changes, which the run did not test)\n");
  print(text);
  return 0;
}

}  // namespace stet::cli
