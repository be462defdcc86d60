#include "services/cli/arguments/project.hpp"
#include "services/cli/commands/changes/edits.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/output/facts.hpp"
#include "services/workspace/patch.hpp"

namespace stet::cli {
namespace {

struct diff_options : edit_options {
  bool raw = false;
};

result<int> diff_command(const diff_options& options) {
  using workspace::patch_style;
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(get_kept_run(api, STET_TRY(resolve_run(api, options.run))));
  const auto [base, subject] = STET_TRY(selected_trees(api, options, run));
  const auto changes = STET_TRY(client::remote_trees(api).diff(base, subject));
  if (changes.empty() && options.task.empty() && !options.json)
    STET_TRY(mention_kept_edits(api, run));
  const patch_style style = options.json                 ? patch_style::safe
                            : options.raw                ? patch_style::raw
                            : is_terminal(STDOUT_FILENO) ? patch_style::readable
                                                         : patch_style::safe;
  const std::string patch = STET_TRY(workspace::make_patch(api, changes, style));
  if (!options.json) {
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

}  // namespace

void add_diff(const syntax& stet) {
  const auto diff =
      add_on_latest_run(stet, "diff", "Print the run's changes as a patch", diff_command);
  diff.flag("--raw", diff->raw, "Keep control sequences as they are");
  diff.text("--task", "NAME", diff->task,
            "Only this task's latest edit, even if its attempt failed");
  add_attempt_flags(diff, *diff);
}

}  // namespace stet::cli
