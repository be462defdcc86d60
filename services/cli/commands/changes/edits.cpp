#include "services/cli/commands/changes/edits.hpp"

#include <set>

#include "base/text.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/cli/remote/queries.hpp"

namespace stet::cli {
namespace {

struct edit {
  std::string task;
  std::uint32_t visit = 0;
  std::uint32_t attempt = 0;
  std::string before;
  std::string after;
  bool is_only_kept = false;
};

/// One for each attempt, in the order in which they began.
result<std::vector<edit>> edits_of(client::client& api, const v1::Run& run) {
  std::vector<edit> all;
  std::map<std::string, std::vector<std::size_t>> of_task;
  STET_TRY(read_log(api, run.id(), 0, [&](const v1::LogResponse::Entry& entry) {
    const v1::Event& event = entry.event();
    if (const v1::AttemptStarted& started = event.attempt_started(); !started.task().empty()) {
      of_task[started.task()].push_back(all.size());
      all.push_back({started.task(), started.visit(), started.attempt(), started.subject(),
                     started.subject()});
    }
    if (const v1::SubjectChanged& taken = event.subject_changed(); !of_task[taken.task()].empty())
      all[of_task[taken.task()].back()].after = taken.subject().digest();
    const v1::EditKept& kept = event.edit_kept();
    for (const std::size_t at : of_task[kept.task()]) {
      if (all[at].visit != kept.visit() || all[at].attempt != kept.attempt()) continue;
      all[at].after = kept.tree();
      all[at].is_only_kept = true;
    }
  }));
  return all;
}

}  // namespace

void add_attempt_flags(const syntax& command, edit_options& options) {
  command.number("--visit", options.visit, INT32_MAX,
                 "With --task: its edit in this visit to its state");
  command.number("--attempt", options.attempt, INT32_MAX, "With --task: the edit of this attempt");
}

result<std::pair<std::string, std::string>> selected_trees(client::client& api,
                                                           const edit_options& options,
                                                           const v1::Run& run) {
  if (options.task.empty() && (options.visit != 0 || options.attempt != 0))
    return invalid("--visit and --attempt choose among a task's edits; name it with --task");
  if (options.task.empty()) return std::pair(run.base(), run.subject());
  std::set<std::string> tasks;
  std::optional<edit> meant;
  for (edit& each : STET_TRY(edits_of(api, run))) {
    tasks.insert(each.task);
    if (each.task == options.task && (options.visit == 0 || each.visit == options.visit) &&
        (options.attempt == 0 || each.attempt == options.attempt) &&
        (!meant || meant->after == meant->before || each.after != each.before))
      meant = std::move(each);
  }
  if (meant) return std::pair(meant->before, meant->after);
  if (tasks.contains(options.task))
    return fail(errc::not_found, "`", plain_line(options.task),
                "` has had no such attempt; `stet log ", run.id(), "` shows them");
  return fail(errc::not_found, "the run has not begun a task `", plain_line(options.task), "`",
              suggest(options.task, {tasks.begin(), tasks.end()}));
}

status mention_kept_edits(client::client& api, const v1::Run& run) {
  constexpr std::size_t most = 10;
  std::vector<edit> kept = STET_TRY(edits_of(api, run));
  std::erase_if(kept,
                [](const edit& each) { return !each.is_only_kept || each.after == each.before; });
  if (!kept.empty()) print_progress("Edits that are kept, and did not become the subject:\n");
  for (const edit& each : std::views::drop(kept, kept.size() - std::min(kept.size(), most))) {
    print_progress(cat("  stet diff ", run.id(), " --task ", shell_word(plain_line(each.task)),
                       " --visit ", each.visit, " --attempt ", each.attempt, "\n"));
  }
  return {};
}

}  // namespace stet::cli
