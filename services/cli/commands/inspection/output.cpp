#include <thread>

#include "services/cli/arguments/project.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct output_options : single_run_options {
  std::string task;
  std::uint32_t visit = 0;
  bool base = false;
  std::uint32_t attempt = 0;
  bool follow = false;
  bool raw = false;
};

/// Prints the first `count` bytes of `held`, and takes them out of it.
void print_held(const output_options& options, std::string& held, std::size_t count) {
  if (count == 0) return;
  const std::string_view part = std::string_view(held).substr(0, count);
  const std::string text = options.raw ? std::string(part) : plain(part);
  options.json ? print_json(value::map{{"text", valid_utf8(text)}}) : print(text);
  held.erase(0, count);
}

/// One name alone is a run, or else a task of the latest run. With no task it is the last to begin.
result<v1::AttemptId> resolve_task(client::client& api, const output_options& options) {
  v1::AttemptId meant;
  meant.set_run(options.run);
  meant.set_task(options.task);
  if (!options.task.empty()) return meant;
  const result<v1::Run> run = get_run(api, STET_TRY(resolve_run(api, options.run)));
  if (!run && run.failure().code == errc::not_found) {
    const result<std::string> latest = resolve_run(api, "");
    if (!latest) return run.failure();
    meant.set_run(*latest);
    meant.set_task(options.run);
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

result<int> output_command(const output_options& options) {
  client::client api = STET_TRY(connect_to(options));
  v1::OutputRequest request;
  *request.mutable_attempt() = STET_TRY(resolve_task(api, options));
  request.mutable_attempt()->set_visit(options.visit);
  request.mutable_attempt()->set_attempt(options.attempt);
  request.set_base(options.base);
  std::string held;
  while (true) {
    const auto piece = STET_TRY(api.call<v1::OutputResponse>(request));
    if (piece.has_attempt()) *request.mutable_attempt() = piece.attempt();
    request.set_offset(request.offset() + piece.data().size());
    held += piece.data();
    // A line that has not ended waits, so that no character or escape sequence is cut in two.
    const bool prints_all = options.raw || held.size() > mib;
    print_held(options, held, prints_all ? held.size() : held.rfind('\n') + 1);
    if (!piece.data().empty()) continue;
    if (!piece.running() || !options.follow) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  print_held(options, held, held.size());
  return 0;
}

}  // namespace

void add_output(const syntax& stet) {
  const auto output = add_on_latest_run(
      stet, "output", "Print all that a task printed, or has so far", output_command);
  output.text("TASK", "", output->task, "The task's name (the last to begin)");
  output.number("--visit", output->visit, INT32_MAX, "An earlier visit to its state");
  output.flag("--base", output->base, "Its attempt on the base, before the first state")
      .excludes("--visit");
  output.number("--attempt", output->attempt, INT32_MAX, "An earlier attempt");
  output.flag("-f,--follow", output->follow, "Go on until the attempt ends");
  output.flag("--raw", output->raw, "Keep control sequences and invalid UTF-8");
}

}  // namespace stet::cli
