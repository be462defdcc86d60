// `stet checkout` and `stet artifacts`, which write a run's files into a new folder.

#include <unistd.h>

#include "base/digest.hpp"
#include "core/subject/glob.hpp"
#include "services/cli/commands/changes/edits.hpp"
#include "services/cli/commands/changes/working_folder.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/past_runs/export_and_import.hpp"
#include "services/cli/output/facts.hpp"
#include "services/workspace/patch.hpp"

namespace stet::cli {
namespace {

struct checkout_options : edit_options {
  std::string folder;
};

status check_new_or_empty(const std::string& folder) {
  const auto present = os::list_folder(folder);
  if (!os::exists(folder) || (present && present->empty())) return {};
  return fail(errc::already_exists, folder, " is in the way; name a new or empty folder");
}

result<int> write_subject(const checkout_options& options, const std::string& run,
                          const std::string& subject, const client::artifact_reader& read,
                          const std::string& edited_from) {
  const bool is_new = !os::exists(options.folder);
  const auto files = STET_TRY(client::trees_from(read).diff(std::string(empty_digest), subject));
  STET_TRY(os::make_folders(options.folder));
  if (const status written = client::write_files(read, options.folder, files); !written) {
    // Part of a subject must not pass for the whole.
    for (const std::string& name : STET_TRY(os::list_folder(options.folder)))
      best_effort(os::remove_tree(fs::path(options.folder) / name));
    if (is_new) ::rmdir(options.folder.c_str());
    return written.failure();
  }
  // Without a home to write in, the folder is still of use for all but `decide --from`.
  best_effort(note_taken(options.folder, run, edited_from));
  return print_result(
      options,
      {{"id", run},
       {"subject", subject},
       {"folder", valid_utf8(options.folder)},
       {"files", files.size()}},
      cat("Wrote ", counted(files.size(), "file"), " to ", plain_line(options.folder)));
}

result<int> check_out_bundle(const checkout_options& options) {
  if (!options.task.empty())
    return invalid("--task is for a run; take the bundle in with `stet import` first");
  const auto [file, found, key] = STET_TRY(open_sound_bundle(options.run));
  const std::string& subject = found.state.place->subject().digest();
  return write_subject(options, file->first_run(), subject, file->reader(), subject);
}

result<int> checkout_command(const checkout_options& options) {
  STET_TRY(check_new_or_empty(options.folder));
  if (names_bundle(options.run)) return check_out_bundle(options);
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(get_kept_run(api, options.run));
  const auto [before, after] = STET_TRY(selected_trees(api, options, run));
  // An attempt's edit is not in the subject unless whoever takes it over hands it in.
  return write_subject(options, run.id(), after, client::reader_of(api),
                       options.task.empty() ? after : before);
}

result<int> artifacts_command(const checkout_options& options) {
  if (!options.folder.empty()) STET_TRY(check_new_or_empty(options.folder));
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(get_kept_run(api, options.run));
  std::vector<std::string> tasks;
  for (const v1::Run::Task& task : run.tasks()) tasks.push_back(task.name());
  if (workflow::index_in(options.task))
    return invalid("name the whole task `", workflow::task_name_in(options.task),
                   "`, which has a folder for each element");
  if (!options.task.empty() && std::ranges::count(tasks, options.task) == 0)
    return fail(errc::not_found, "the run has not begun a task `", options.task, "`",
                suggest(options.task, tasks));

  std::vector<subject::change> files;
  std::vector<row> rows;
  for (auto& [task, file] : STET_TRY(artifacts_of(client::reader_of(api), run))) {
    if (!options.task.empty() && task != options.task) continue;
    if (options.json) {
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
  if (!options.folder.empty())
    STET_TRY(workspace::write_side(api, options.folder, files, &subject::change::after));
  if (options.json) return 0;
  files.empty() ? print_progress("No task has kept a file or made a report.\n")
                : print(table_of(rows, palette(STDOUT_FILENO)));
  return 0;
}

}  // namespace

void add_checkout_and_artifacts(const syntax& stet) {
  const auto checkout =
      add_on_run(stet, "checkout", "Write the subject of a run or a bundle into a new folder",
                 checkout_command);
  checkout.text("DIR", "", checkout->folder, "A new or empty folder").required();
  checkout.text("--task", "NAME", checkout->task,
                "The files as this task last left them, even if its attempt failed");
  add_attempt_flags(checkout, *checkout);

  const auto artifacts =
      add_on_run(stet, "artifacts", "List, or write out, the files that tasks kept and reported",
                 artifacts_command);
  artifacts.text("TASK", "", artifacts->task, "Only this task's");
  artifacts.text("-o,--output", "DIR", artifacts->folder,
                 "A new or empty folder to write them into, a folder for each task");
}

}  // namespace stet::cli
