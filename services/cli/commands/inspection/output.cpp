#include <unistd.h>

#include <thread>

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/workflow/model.hpp"
#include "os/system.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/arguments/project.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/output/summary.hpp"
#include "services/cli/output/terminal.hpp"

namespace stet::cli {
namespace {

result<int> print_runs(const options& given, v1::ListRequest request) {
  client::client api = STET_TRY(connect_to(given));
  if (!request.parent().empty()) STET_TRY(get_run(api, request.parent()));
  // A fleet's children would bury the rest of a table.
  request.set_without_children(!given.json && request.parent().empty() &&
                               request.workflow().empty() && request.search().empty());
  std::vector<row> rows = {heading({"RUN", "WORKFLOW", "STATUS", "STATE", "STARTED", "REASON"})};
  STET_TRY(each_run(api, request, given.limit, [&](const v1::Run& run) -> status {
    if (given.json) {
      value::map record = STET_TRY(record_of(api, run));
      for (const char* key : {"tasks", "evidence"}) record.erase(key);
      print_json(record);
    } else {
      rows.push_back({{run.id()},
                      {run.workflow()},
                      standing_of(run),
                      {run.state()},
                      {format_duration(duration(os::now() - run.started_us())) + " ago"},
                      {clip(run.reason(), 100), tone::dim}});
    }
    return {};
  }));
  if (!given.json)
    rows.size() > 1 ? print(table_of(rows, palette(STDOUT_FILENO))) : print_progress("No runs.\n");
  return 0;
}

void print_event(const v1::LogResponse::Entry& entry, const options& given) {
  if (given.json) {
    print_json(record_of(entry));
    return;
  }
  const v1::Event& event = entry.event();
  const auto padded = [](const std::string& text, std::size_t width) {
    return text + std::string(width - std::min(width - 1, text.size()), ' ');
  };
  static const palette paint(STDOUT_FILENO);
  const cell line = narrate(event).line;
  print(cat(paint(tone::dim, cat(padded(cat(event.sequence()), 5),
                                 format_time(event.time_us()).substr(0, 23), "Z  ")),
            padded(type_of(event), 19), padded(word(event.by().kind()), 8),
            paint(line.how, plain_line(line.text)),
            event.inherited_from().empty()
                ? ""
                : paint(tone::dim, cat(" (in ", event.inherited_from(), ")")),
            "\n"));
}

/// Prints a transcript that comes in pieces. Unless it is wanted raw, it holds back a line that has
/// not ended, so that no character or escape sequence is cut in two.
class transcript_printer {
 public:
  explicit transcript_printer(const options& given) : given_(given) {}

  void add(std::string_view piece) {
    held_ += piece;
    const bool all = given_.raw || held_.size() > mib;
    release(all ? held_.size() : held_.rfind('\n') + 1);
  }

  void finish() { release(held_.size()); }

 private:
  void release(std::size_t count) {
    if (count == 0) return;
    const std::string_view part = std::string_view(held_).substr(0, count);
    const std::string text = given_.raw ? std::string(part) : plain(part);
    given_.json ? print_json(value::map{{"text", valid_utf8(text)}}) : print(text);
    held_.erase(0, count);
  }

  const options& given_;
  std::string held_;
};

/// One name alone is a run, or else a task of the latest run. With no task it is the last to begin.
result<v1::AttemptId> task_meant_by(client::client& api, const options& given) {
  v1::AttemptId meant;
  meant.set_run(given.run);
  meant.set_task(given.task);
  if (!given.task.empty()) return meant;
  const result<v1::Run> run = get_run(api, STET_TRY(run_meant_by(api, given)));
  if (!run && run.failure().code == errc::not_found) {
    const result<std::string> latest = run_meant_by(api, {});
    if (!latest) return run.failure();
    meant.set_run(*latest);
    meant.set_task(given.run);
    return meant;
  }
  const auto tasks = STET_TRY(result(run)).tasks();
  const auto last = std::ranges::max_element(tasks, {}, &v1::Run::Task::started_us);
  if (last == tasks.end())
    return fail(errc::not_found, "the run `", run->id(), "` has begun no task");
  meant.set_run(run->id());
  meant.set_task(last->name());
  return meant;
}

}  // namespace

result<int> list_command(const options& given) {
  v1::ListRequest request = STET_TRY(runs_asked_for(given));
  request.set_open(given.open);
  request.set_parent(valid_utf8(given.run));
  request.set_outcome(outcome_named(given.outcome));
  if (!given.outcome.empty() && request.outcome() == v1::OUTCOME_UNSPECIFIED) {
    std::vector<std::string> outcomes = workflow::ends();
    outcomes.emplace_back("cancelled");
    return invalid("there is no outcome `", given.outcome, "`", suggest(given.outcome, outcomes));
  }
  return print_runs(given, request);
}

result<int> log_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  v1::WatchRequest more;
  more.set_run(given.run);
  more.set_wait_ms(30'000);
  bool ended = false;
  while (true) {
    v1::LogRequest request;
    request.set_run(given.run);
    request.set_after(more.after());
    // The JSON is the events as they are stored.
    request.set_revealed(!given.json);
    STET_TRY(read_log(api, request, [&](const v1::LogResponse::Entry& entry) {
      print_event(entry, given);
      more.set_after(entry.event().sequence());
      ended = ended || entry.event().has_run_ended();
    }));
    if (ended || !given.follow) return 0;
    STET_TRY(api.call<v1::WatchResponse>(more));
  }
}

result<int> replay_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  v1::ReplayRequest request;
  request.set_run(given.run);
  request.set_to(given.sequence);
  const v1::Run run = STET_TRY(api.call<v1::ReplayResponse>(request)).run();
  if (given.json) {
    print_json(STET_TRY(record_of(api, run)));
    return 0;
  }
  v1::LogRequest last;
  last.set_run(given.run);
  last.set_revealed(true);
  last.set_after(run.sequence() - 1);
  print_event(STET_TRY(api.call<v1::LogResponse>(last)).entries(0), given);
  print(summary_of(run, palette(STDOUT_FILENO), run.updated_us()));
  return 0;
}

result<int> output_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  v1::OutputRequest request;
  *request.mutable_attempt() = STET_TRY(task_meant_by(api, given));
  request.mutable_attempt()->set_visit(given.visit);
  request.mutable_attempt()->set_attempt(given.attempt);
  request.set_base(given.base);
  transcript_printer printer(given);
  while (true) {
    const auto piece = STET_TRY(api.call<v1::OutputResponse>(request));
    if (piece.has_attempt()) *request.mutable_attempt() = piece.attempt();
    request.set_offset(request.offset() + piece.data().size());
    printer.add(piece.data());
    if (!piece.data().empty()) continue;
    if (!piece.running() || !given.follow) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  printer.finish();
  return 0;
}

}  // namespace stet::cli
