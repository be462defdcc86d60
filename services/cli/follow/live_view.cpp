#include "services/cli/follow/live_view.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/workflow/model.hpp"
#include "os/system.hpp"
#include "services/cli/output/summary.hpp"
#include "services/narration/narration.hpp"

namespace stet::cli {
namespace {

bool has_bar(const v1::Run::Task& task) {
  return task.has_fan() && task.status() == v1::TASK_STATUS_JOINING;
}

/// Bars first, then unfinished tasks, then the latest to finish.
std::vector<const v1::Run::Task*> most_current(const v1::Run& run, std::size_t most) {
  std::vector<const v1::Run::Task*> tasks;
  for (const v1::Run::Task& task : run.tasks()) {
    if (task.started_us() != 0 || !workflow::index_in(task.name())) tasks.push_back(&task);
  }
  std::ranges::sort(tasks, {}, [](const auto* task) {
    return std::tuple(!has_bar(*task), task->status() != v1::TASK_STATUS_RUNNING,
                      task->finished_us() != 0, -task->finished_us(), task);
  });
  tasks.resize(std::min(tasks.size(), most));
  return tasks;
}

std::vector<std::string> panel_for(const v1::Run& run, const palette& paint) {
  const screen_size screen = size_of_screen(STDERR_FILENO);
  const time_us now = os::now();
  std::vector<std::string> lines = {""};
  const auto add = [&](const std::vector<row>& rows, std::string_view margin) {
    for (const std::string& line :
         tabulate(rows, paint, screen.columns - std::min(screen.columns, margin.size() + 1))) {
      lines.push_back(cat(margin, line));
    }
  };
  const auto visit = run.visits().find(run.state());
  add({{{run.state().empty() ? "measuring the base" : run.state(), tone::bold},
        {visit != run.visits().end() ? cat("visit ", visit->second) : ""},
        standing_of(run),
        {format_duration(duration(now - run.started_us())), tone::dim},
        {narration::spend_of(run.spent())}}},
      "");
  const auto tasks = most_current(run, std::max<std::size_t>(screen.rows / 3, 1));
  add(task_rows(tasks, now), "  ");
  if (run.judgment().verdict() != v1::VERDICT_UNSPECIFIED) {
    add({{{"latest verdict: " + word(run.judgment().verdict())}}}, "");
    add(verdict_rows(run.judgment()), "  ");
  }
  std::string hint = next_move(run);
  const auto first = std::ranges::find_if(tasks, [](const auto* task) { return !task->has_fan(); });
  if (hint.empty() && first != tasks.end()) {
    hint = (*first)->child().empty() ? cat("full output: stet output ", run.id(), " ",
                                           shell_word((*first)->name()), " --follow")
                                     : "look closer: stet status " + (*first)->child();
  }
  add({{{hint, tone::dim}}}, "");
  lines.resize(std::min(lines.size(), screen.rows - 1));
  return lines;
}

/// `stet explain` shows them all. Here only one that is at fault is news.
v1::Event without_guards(v1::Event event) {
  auto& guards = *event.mutable_transitioned()->mutable_guards();
  const auto is_sound = [](const v1::Check& each) { return each.error().empty(); };
  guards.erase(std::remove_if(guards.begin(), guards.end(), is_sound), guards.end());
  return event;
}

}  // namespace

live_view::live_view() : redrawn_(is_terminal(STDERR_FILENO)), palette_(STDERR_FILENO) {}

live_view::~live_view() { say(""); }

void live_view::tell(const cell& line) {
  const std::lock_guard lock(mutex_);
  paint(palette_(line.how, plain_line(line.text)) + "\n");
}

void live_view::tell(const v1::Event& event, std::int64_t run_started_us) {
  const narration::line told =
      narration::narrate(event.has_transitioned() ? without_guards(event) : event);
  if (const v1::TaskQueued& queued = event.task_queued(); queued.has_pairing()) {
    if (std::exchange(pairings_[queued.task()], told.text) == told.text) return;
  } else if (event.has_task_queued()) {
    pairings_.erase(queued.task());
  }
  // With no panel to show what is running, a start is news.
  const std::string& task = event.attempt_started().task();
  const bool is_start =
      event.has_attempt_started() && !workflow::index_in(task) && !pairings_.contains(task);
  if (told.is_notable || (is_start && !redrawn_))
    tell_at(event.time_us() - run_started_us, event.has_transitioned() ? "" : "  ",
            {told.text, told.tone});
}

void live_view::tell_at(std::int64_t after_us, std::string_view margin, const cell& line) {
  const std::string time = format_duration(duration(after_us));
  const std::lock_guard lock(mutex_);
  paint(cat(palette_(tone::dim, std::string(7 - std::min<std::size_t>(time.size(), 7), ' ') + time),
            "  ", margin, palette_(line.how, plain_line(line.text)), "\n"));
}

void live_view::tell_tenths(const v1::Run& run) {
  const time_us now = run.updated_us();
  const std::string spent = narration::spend_of(run.spent());
  for (const v1::Run::Task& task : run.tasks()) {
    const auto [done, goal] = fan_progress_of(task.fan());
    if (!has_bar(task) || goal == 0) continue;
    const std::pair reached(task.fan().sequence(), done * 10 / goal);
    if (std::exchange(tenths_[task.name()], reached) == reached || reached.second == 0) continue;
    tell_at(
        now - run.started_us(), "  ",
        {cat(task.name(), ": ", progress_of(task, now), spent.empty() ? "" : "; spent ", spent)});
  }
}

void live_view::draw(const v1::Run& run) {
  if (!redrawn_) return tell_tenths(run);
  const std::lock_guard lock(mutex_);
  panel_ = panel_for(run, palette_);
  paint("");
}

void live_view::say(const std::string& text) {
  const std::lock_guard lock(mutex_);
  panel_.clear();
  const bool was_asking = !std::exchange(prompt_, "").empty();
  paint(was_asking ? "\n" + text : text);
}

void live_view::ask(const std::string& prompt) {
  say(prompt);
  const std::lock_guard lock(mutex_);
  prompt_ = prompt;
}

void live_view::note_answer() {
  const std::lock_guard lock(mutex_);
  prompt_.clear();
}

void live_view::paint(const std::string& lasting) {
  std::string text = lines_drawn_ > 0 ? cat("\r\x1B[", lines_drawn_, "A\x1B[J", lasting) : lasting;
  if (!prompt_.empty()) text = cat("\r\x1B[K", text, prompt_);
  // Wrapping is off for the panel: wide characters would otherwise take more lines than counted.
  if (!panel_.empty()) text += cat("\x1B[?7l", join(panel_, "\n"), "\x1B[?7h\n");
  lines_drawn_ = panel_.size();
  print_progress(text);
}

}  // namespace stet::cli
