#include "services/cli/output/summary.hpp"

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/state.hpp"
#include "core/workflow/model.hpp"
#include "os/system.hpp"

namespace stet::cli {
namespace {

std::string bar_of(const fan_progress& made) {
  constexpr std::uint64_t width = 20;
  std::string bar;
  for (std::uint64_t at = 0; at < width; ++at)
    bar += (at + 1) * made.goal <= made.done * width ? "█" : "░";
  return bar;
}

cell detail_of(const v1::Run::Task& task, time_us now) {
  const bool is_joining = task.status() == v1::TASK_STATUS_JOINING;
  if (task.has_fan() && is_joining)
    return {cat(bar_of(fan_progress_of(task.fan())), " ", progress_of(task, now))};
  if (task.status() == v1::TASK_STATUS_RUNNING) return {task.last_line(), tone::dim};
  if (task.has_fan())
    return {cat(narration::tally_of(task.fan()), task.reason().empty() ? "" : "; ", task.reason()),
            tone::dim};
  return {task.reason().empty() && !task.child().empty() ? "run " + task.child() : task.reason(),
          tone::dim};
}

}  // namespace

cell standing_of(const v1::Run& run) {
  if (run.outcome() != v1::OUTCOME_UNSPECIFIED)
    return {word(run.outcome()), narration::tone_of(run.outcome())};
  if (run.cancelling()) return {"cancelling", tone::wary};
  if (run.paused()) return {"paused", tone::wary};
  if (!run.waits_for().empty() || !run.questions().empty()) return {"waiting", tone::wary};
  return lack_of_workers(run).empty() ? cell{"open"} : cell{"no worker", tone::wary};
}

std::string place_of(const v1::Run& run) {
  return run.state().empty() ? "before its first state" : cat("in `", run.state(), "`");
}

std::vector<std::string> events_of(const v1::Question& question) {
  std::vector<std::string> names(question.options_size());
  std::ranges::transform(question.options(), names.begin(), &v1::Question::Option::name);
  return names;
}

std::string lack_of_workers(const v1::Run& run) {
  std::set<std::string> capabilities;
  std::set<std::string> queues;
  for (const v1::Run::Task& task : run.tasks()) {
    if (!task.unattended()) continue;
    if (run.own_worker() && !task.external())
      return cat("the run has tasks and no worker; carry on with `stet resume ",
                 run::root_of(run.id()), os::env("STET_SERVER") ? " --work`" : "`");
    queues.insert(task.queue());
    capabilities.insert(task.capabilities().begin(), task.capabilities().end());
  }
  if (queues.empty()) return "";
  const bool external = std::ranges::all_of(
      run.tasks(), [](const auto& task) { return !task.unattended() || task.external(); });
  return cat("no worker serves `", join(queues, "` or `"),
             capabilities.empty() ? "" : cat("` with `", join(capabilities, "` and `")), "`; ",
             external
                 ? "start the program that claims those tasks"
                 : cat("start one with `stet worker --queue ", join(queues, " "),
                       capabilities.empty() ? "" : " --offers ", join(capabilities, ","), "`"));
}

bool is_at_work(const v1::Run& run) {
  return run.outcome() == v1::OUTCOME_UNSPECIFIED && !run.paused() && run.questions().empty() &&
         run.waits_for().empty();
}

std::string next_move(const v1::Run& run) {
  const std::string& id = run.id();
  if (run.erased()) return "";
  if (run.outcome() == v1::OUTCOME_ACCEPTED) {
    if (run.subject() == run.base()) return "";
    if (!run.parent().empty() || run.is_verification())
      return cat("read the change with `stet diff ", id, "`");
    return cat("read the change with `stet diff ", id, "`, and take it with `stet ",
               run.folder().empty() ? cat("checkout ", id, " DIR`") : cat("apply ", id, "`"));
  }
  if (run.outcome() == v1::OUTCOME_CANCELLED || run.cancelling()) return "";
  if (run.outcome() != v1::OUTCOME_UNSPECIFIED) return cat("see why with `stet explain ", id, "`");
  if (run.paused()) return cat("lift the pause with `stet resume ", id, "`");
  if (!run.questions().empty()) {
    const v1::Question& asked = run.questions(0);
    if (asked.edits())
      return cat(
          "read the request with `stet inbox ", asked.id(), "`, edit the files of `stet checkout ",
          id, " DIR`, and hand them back with `stet decide ", asked.id(), " succeeded --from DIR`");
    return cat("read the request with `stet inbox ", asked.id(), "`, and ",
               asked.options().empty() ? "open an event with `stet waive` or `stet amend`"
                                       : cat("answer with `stet decide ", asked.id(), " ",
                                             join(events_of(asked), "` or `"), "`"));
  }
  if (!run.waits_for().empty())
    return cat("send an event, with `stet signal ", id, " ", join(run.waits_for(), "` or `"), "`");
  return lack_of_workers(run);
}

fan_progress fan_progress_of(const v1::Fan& fan) {
  if (fan.quorum() != 0) return {fan.succeeded(), fan.quorum()};
  return {fan.succeeded() + fan.failed() + fan.skipped(), fan.count()};
}

std::string progress_of(const v1::Run::Task& task, std::int64_t now) {
  const auto [done, goal] = fan_progress_of(task.fan());
  std::string text = narration::tally_of(task.fan());
  if (task.fan().quorum() != 0) text += cat(", ", goal, " needed");
  if (task.fan().succeeded() == 0 || done >= goal) return text;
  const std::chrono::duration<double> left =
      duration(now - task.started_us()) * (double(goal - done) / double(done));
  return cat(text, ", about ", format_duration(std::chrono::ceil<std::chrono::seconds>(left)),
             " left");
}

std::vector<row> task_rows(const std::vector<const v1::Run::Task*>& tasks, std::int64_t now) {
  std::vector<row> rows;
  for (const v1::Run::Task* task : tasks) {
    const bool running =
        task->status() == v1::TASK_STATUS_RUNNING || task->status() == v1::TASK_STATUS_JOINING;
    const time_us until = running ? now : task->finished_us();
    const bool timed = task->started_us() != 0 && until != 0;
    rows.push_back({{task->name()},
                    {narration::status_of(task->status(), task->reason()) +
                         (task->visit() == 0 ? " on the base" : "") +
                         (task->attempt() > 1 ? cat(" (attempt ", task->attempt(), ")") : ""),
                     narration::tone_of(task->status())},
                    {timed ? format_duration(duration(until - task->started_us())) : ""},
                    detail_of(*task, now)});
  }
  return rows;
}

std::string result_of(const v1::JudgedClaim& claim) {
  return cat(word(claim.result()),
             claim.note().empty()                         ? ""
             : claim.result() == v1::CLAIM_RESULT_SKIPPED ? " as "
                                                          : " ",
             claim.note());
}

std::vector<row> verdict_rows(const v1::Judgment& judged) {
  std::vector<row> rows;
  for (const v1::Finding& each : judged.findings())
    rows.push_back(
        {{each.code(), tone::wary},
         {each.evidence().empty() ? each.message() : cat(each.evidence(), ": ", each.message())}});
  for (const v1::JudgedClaim& claim : judged.claims()) {
    const bool is_set_aside = !claim.note().empty();
    const tone how = claim.result() == v1::CLAIM_RESULT_HOLDS ? tone::good
                     : claim.optional() || is_set_aside       ? tone::wary
                                                              : tone::bad;
    rows.push_back({{word(claim.result()), how},
                    {cat(claim.name(), claim.optional() ? " (optional)" : "",
                         claim.at().empty() ? "" : cat(" (at ", claim.at(), ")"),
                         narration::because(expression::explain(claim.check())),
                         claim.stands() ? ", on an earlier try of this subject" : "",
                         is_set_aside ? "; " + result_of(claim) : "")}});
  }
  for (const v1::Finding& each : judged.warnings())
    rows.push_back({{each.code(), tone::dim},
                    {cat(each.evidence(), " (optional): ", each.message()), tone::dim}});
  return rows;
}

std::vector<row> failure_rows(const v1::Run& run) {
  std::vector<row> rows;
  for (const v1::Failure& each : run.failures()) {
    const auto is_about_it = [&](const auto& seen) {
      return seen.claim() == each.claim() && seen.subject() == each.subject();
    };
    const auto shows_it = [&](const v1::JudgedClaim& claim) {
      return claim.name() == each.claim() && claim.result() == v1::CLAIM_RESULT_FAILS;
    };
    const bool flaky = std::ranges::any_of(run.flakiness(), is_about_it);
    if (each.subject() == run.judgment().subject() &&
        std::ranges::any_of(run.judgment().claims(), shows_it) && !flaky)
      continue;
    rows.push_back({{std::string(short_digest(each.subject())), tone::dim},
                    {cat(each.claim(), narration::because(expression::explain(each.check())),
                         flaky ? "; it passed on a rerun, so it is flaky" : "")}});
  }
  return rows;
}

std::string verdict_of(const v1::Run& run, const v1::Judgment& judged, const palette& paint) {
  std::string text;
  if (judged.verdict() != v1::VERDICT_UNSPECIFIED) {
    text = cat("Verdict: ", paint(narration::tone_of(judged.verdict()), word(judged.verdict())),
               ", on ", word(judged.health()), " evidence",
               judged.subject() == run.subject() ? "" : " about an earlier subject", "\n",
               table_of(verdict_rows(judged), paint, "  "));
  }
  const std::vector<row> earlier = failure_rows(run);
  return earlier.empty() ? text : cat(text, "Earlier failures\n", table_of(earlier, paint, "  "));
}

std::string summary_of(const v1::Run& run, const palette& paint, std::int64_t now) {
  const cell standing = standing_of(run);
  std::string text =
      cat(paint(tone::bold, "Run " + run.id()), " of ", plain_line(run.workflow()), ": ",
          paint(standing.how, standing.text), " ", place_of(run), ", on subject ",
          short_digest(run.subject()), run.amended() ? ", under an amended contract" : "", "\n",
          indent(plain_line(run.reason()), "  "));
  if (run.has_fork())
    text += cat("Forked from ", run.fork().run(), " after event ", run.fork().sequence(), "\n");
  if (run.erased()) text += "Erased: its files, reports and large values are gone\n";
  if (const std::string spent = narration::spend_of(run.spent()); !spent.empty())
    text += cat("Spent: ", spent, "\n");

  std::vector<const v1::Run::Task*> tasks;
  // A fan may have hundreds of elements under way, and its own row counts them.
  std::size_t elements = 0;
  for (const v1::Run::Task& task : run.tasks()) {
    if (!workflow::index_in(task.name()) || (task.started_us() != 0 && ++elements <= 10))
      tasks.push_back(&task);
  }
  std::ranges::sort(tasks, {}, [](const auto* task) {
    const time_us first = task->started_us() != 0 ? task->started_us() : task->finished_us();
    return std::pair(first != 0 ? first : INT64_MAX, task);
  });
  if (!tasks.empty()) text += "Tasks\n" + table_of(task_rows(tasks, now), paint, "  ");
  return text + verdict_of(run, run.judgment(), paint);
}

}  // namespace stet::cli
