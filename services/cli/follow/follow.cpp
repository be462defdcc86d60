#include "services/cli/follow/follow.hpp"

#include <fcntl.h>

#include <thread>

#include "base/text.hpp"
#include "core/run/state.hpp"
#include "os/system.hpp"
#include "services/cli/follow/live_view.hpp"
#include "services/cli/follow/question_prompt.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/output/summary.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/worker/worker.hpp"

namespace stet::cli {
namespace {

bool is_joining(const v1::Run::Task& task) { return task.status() == v1::TASK_STATUS_JOINING; }

class follower {
 public:
  follower(const client::endpoint& server, const follow_options& options, v1::Run run,
           std::uint64_t after_sequence, involvement mode)
      : options_(options),
        mode_(mode),
        api_(server, client::client::until(os::interruption(),
                                           [this](const error& failure) {
                                             warn(failure.message + "; still trying");
                                           })),
        run_(std::move(run)),
        printed_(after_sequence) {}

  result<v1::Run> until_end() && {
    const status followed = watch_until_end();
    worker_.reset();
    if (run_.outcome() != v1::OUTCOME_UNSPECIFIED) {
      if (mode_ == involvement::work && run_.parent().empty()) remove_work_folder();
      return std::move(run_);
    }
    if (!os::interruption().tripped()) return followed.failure();
    return fail(errc::unavailable, "interrupted; carry on with `stet ",
                mode_ == involvement::work ? "resume " : "wait ", run_.id(),
                "`, or end the run with `stet cancel ", run_.id(), "`");
  }

 private:
  void warn(const std::string& text) { view_.tell({"stet: " + text, tone::wary}); }

  status watch_until_end() {
    while (true) {
      const bool ended = run_.outcome() != v1::OUTCOME_UNSPECIFIED;
      if (!ended && mode_ == involvement::work && !worker_) STET_TRY(start_worker());
      if (worker_) STET_TRY(worker_->health());
      STET_TRY(print_new_events());
      if (ended) return await_outbox();
      refresh_stalled_child();
      if (worker_ && (run_.paused() || !most_pressing().questions().empty()))
        worker_->expect_long_wait();
      if (!STET_TRY(prompt_.poll(most_pressing())) && !options_.background) view_.draw(run_);
      warn_if_stalled();

      v1::WatchRequest request;
      request.set_run(run_.id());
      request.set_after(run_.sequence());
      request.set_wait_ms(view_.is_redrawn() || (mode_ == involvement::work && !worker_) ? 100
                                                                                         : 1000);
      const time_us asked = os::uptime();
      run_ = STET_TRY(api_.call<v1::WatchResponse>(request)).run();
      // A fleet moves thousands of times a second, and nobody reads that fast.
      if (std::ranges::any_of(run_.tasks(), is_joining))
        std::this_thread::sleep_for(50ms - duration(os::uptime() - asked));
    }
  }

  /// Waits briefly until the ended run has delivered its letters, so that the caller's next command
  /// finds its ideas with the team, and its work in the track record.
  status await_outbox() {
    for (const time_us give_up = later(os::uptime(), 2s);
         run_.has_letters() && os::uptime() < give_up;) {
      std::this_thread::sleep_for(2ms);
      run_ = STET_TRY(get_run(api_, run_.id()));
    }
    return {};
  }

  void refresh_stalled_child() {
    if (os::uptime() < next_look_ || options_.background) return;
    const time_us begun = os::uptime();
    stalled_child_ = find_stalled_child(api_, run_);
    // A look reads the team's whole inbox, so where that is long, looks are rare.
    next_look_ =
        later(os::uptime(), std::clamp<duration>(20 * duration(os::uptime() - begun), 500ms, 10s));
  }

  const v1::Run& most_pressing() const {
    return stalled_child_ && next_move(run_).empty() ? *stalled_child_ : run_;
  }

  /// Stops at the last event of `run_`, so that the lines never run ahead of the panel.
  status print_new_events() {
    v1::LogRequest request;
    request.set_run(run_.id());
    request.set_revealed(true);
    while (printed_ < run_.sequence() && !options_.background) {
      request.set_after(printed_);
      const auto page = STET_TRY(api_.call<v1::LogResponse>(request));
      if (page.entries().empty()) break;
      for (const auto& entry : std::views::take(page.entries(), run_.sequence() - printed_)) {
        view_.tell(entry.event(), run_.started_us());
        printed_ = entry.event().sequence();
      }
    }
    return {};
  }

  /// Warns only of a stall that has lasted, since workers need a moment to find a new server.
  void warn_if_stalled() {
    const v1::Run& run = most_pressing();
    const std::string stall =
        run.paused() || !run.questions().empty() ? next_move(run) : lack_of_workers(run);
    if (stall != stall_) stalled_since_ = os::uptime();
    stall_ = stall;
    if (stall.empty() || view_.is_redrawn() || os::uptime() < later(stalled_since_, 900ms)) return;
    warn(stall);
    stalled_since_ = later(os::uptime(), 24h);
  }

  /// One for each run and server. The start's time tells a run from an earlier one with its id.
  result<fs::path> work_folder(const v1::Run& root) const {
    const std::string server = api_.server().local() != nullptr ? "" : api_.server().url();
    const home own = STET_TRY(home::find());
    STET_TRY(os::make_private_folder(own.root()));
    return own.work() /
           ("run-" + hex(sha256(cat(server, " ", root.id(), " ", root.started_us())).substr(0, 8)));
  }

  status start_worker() {
    // Unless it is told otherwise, it is the worker that the run began with.
    worker_options own = options_;
    if (run_.own_worker() && own.offers.empty())
      own.offers.assign(run_.offers().begin(), run_.offers().end());
    for (const v1::Label& each : run_.labels()) {
      if (run_.own_worker() && options_.labels.empty())
        own.labels.push_back(cat(each.name(), "=", each.value()));
    }
    worker::settings terms = STET_TRY(worker_settings(api_.server(), own));
    // One worker serves a whole tree.
    const v1::Run root = run_.parent().empty()
                             ? run_
                             : STET_TRY(get_run(api_, std::string(run::root_of(run_.id()))));
    terms.serves.set_run(root.id());
    terms.warn = os::warn;
    auto started = worker::worker::start(STET_TRY(work_folder(root)), std::move(terms));
    // The last worker of a run that has just ended removes the folder.
    if (!started && started.failure().code == errc::not_found) return {};
    worker_ = STET_TRY(std::move(started));
    return {};
  }

  void remove_work_folder() const {
    const result<fs::path> folder = work_folder(run_);
    if (!folder) return;
    if (const auto lock = os::try_lock(*folder / "lock"); lock && *lock)
      best_effort(os::remove_tree(*folder));
  }

  const follow_options& options_;
  const involvement mode_;
  live_view view_;
  client::client api_;
  question_prompt prompt_{api_, view_, options_};
  v1::Run run_;
  std::uint64_t printed_;
  std::unique_ptr<worker::worker> worker_;
  std::optional<v1::Run> stalled_child_;
  time_us next_look_ = 0;
  std::string stall_;
  time_us stalled_since_ = 0;
};

result<int> detach(client::client& api, const follow_options& options, v1::Run run) {
  if (involvement_of(api, options) == involvement::work &&
      run.outcome() == v1::OUTCOME_UNSPECIFIED) {
    STET_TRY(spawn_background_worker(options, run.id()));
    // So that what is printed, and the caller's next look, do not say that there is no worker.
    const auto lacks_worker = [](const v1::Run::Task& task) {
      return task.unattended() && !task.external();
    };
    for (int looks = 0; looks < 200 && std::ranges::any_of(run.tasks(), lacks_worker); ++looks) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      run = STET_TRY(get_run(api, run.id()));
    }
  }
  if (options.json) return print_run(api, options, run);
  print_progress(cat("Watch it with `stet wait ", run.id(), "`.\n"));
  print(run.id() + "\n");
  return 0;
}

}  // namespace

int exit_code_of(v1::Outcome outcome) {
  switch (outcome) {
    case v1::OUTCOME_ACCEPTED: return 0;
    case v1::OUTCOME_REJECTED: return 10;
    case v1::OUTCOME_BLOCKED: return 11;
    case v1::OUTCOME_EXHAUSTED: return 12;
    case v1::OUTCOME_ESCALATED: return 13;
    case v1::OUTCOME_CANCELLED: return 14;
    default: return 1;
  }
}

status spawn_background_worker(const follow_options& options, const std::string& run) {
  const home own = STET_TRY(home::find());
  STET_TRY(os::make_private_folder(own.root()));
  const os::descriptor log =
      STET_TRY(os::open(own.worker_log(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  os::launch worker =
      os::own_program({"resume", run, "--background", "--work", "--slots", cat(options.slots)});
  if (!options.team.empty()) worker.arguments.push_back("--team=" + options.team);
  if (!options.server.empty()) worker.arguments.push_back("--server=" + options.server);
  for (const std::string& name : options.passed_env)
    worker.arguments.push_back("--pass-env=" + name);
  for (const std::string& name : options.secrets) worker.arguments.push_back("--secret=" + name);
  for (const std::string& name : options.offers) worker.arguments.push_back("--offers=" + name);
  for (const std::string& label : options.labels) worker.arguments.push_back("--label=" + label);
  worker.env["STET_HOME"] = own.root();
  worker.descriptors = {-1, -1, log.get()};
  STET_TRY(os::spawn(worker));
  return {};
}

void add_follow_flags(const syntax& command, follow_options& options) {
  command.flag("--detach", options.detach, "Leave it running in the background");
  command.flag("--work", options.work, "On a shared server, also be the run's worker");
  add_worker_flags(command, options);
}

involvement involvement_of(const client::client& api, const follow_options& options) {
  return api.server().local() != nullptr || options.work ? involvement::work : involvement::watch;
}

result<v1::Run> follow(const client::endpoint& server, const follow_options& options,
                       const v1::Run& run, std::uint64_t after_sequence, involvement mode) {
  return follower(server, options, run, after_sequence, mode).until_end();
}

result<int> follow_or_detach(client::client& api, const follow_options& options, const v1::Run& run,
                             std::uint64_t after_sequence, involvement mode) {
  if (options.detach) return detach(api, options, run);
  if (run.outcome() == v1::OUTCOME_UNSPECIFIED && !options.background) {
    print_progress(cat(palette(STDERR_FILENO)(tone::bold, "Run " + run.id()), " of ",
                       plain_line(run.workflow()), "\n"));
  }
  const v1::Run ended = STET_TRY(follow(api.server(), options, run, after_sequence, mode));
  if (!options.json && !options.background && ended.sequence() > after_sequence)
    print_progress("\n");
  STET_TRY(print_run(api, options, ended));
  return exit_code_of(ended.outcome());
}

}  // namespace stet::cli
