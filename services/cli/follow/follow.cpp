#include "services/cli/follow/follow.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/state.hpp"
#include "os/system.hpp"
#include "services/cli/output/question_text.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/follow/live_view.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/remote/stalled_child.hpp"
#include "services/worker/worker.hpp"

namespace stet::cli {
namespace {

using namespace std::chrono_literals;

bool is_joining(const v1::Run::Task& task) { return task.status() == v1::TASK_STATUS_JOINING; }

class follower {
 public:
  follower(const client::endpoint& server, const options& given, v1::Run run, std::uint64_t after,
           involvement part)
      : given_(given),
        part_(part),
        api_(server, client::client::until(
                         os::interruption(),
                         [this](const error& why) { warn(why.message + "; still trying"); })),
        run_(std::move(run)),
        told_(after) {}

  result<v1::Run> until_end() && {
    const status followed = keep_up();
    worker_.reset();
    if (run_.outcome() != v1::OUTCOME_UNSPECIFIED) {
      if (part_ == involvement::work && run_.parent().empty()) clear_away();
      return std::move(run_);
    }
    if (!os::interruption().tripped()) return followed.failure();
    return fail(errc::unavailable, "interrupted; carry on with `stet ",
                part_ == involvement::work ? "resume " : "wait ", run_.id(),
                "`, or end the run with `stet cancel ", run_.id(), "`");
  }

 private:
  void warn(const std::string& text) { view_.tell({"stet: " + text, tone::wary}); }

  status keep_up() {
    while (true) {
      const bool ended = run_.outcome() != v1::OUTCOME_UNSPECIFIED;
      if (!ended && part_ == involvement::work && !worker_) STET_TRY(start_worker());
      if (worker_) STET_TRY(worker_->health());
      STET_TRY(tell_news());
      if (ended) return await_letters();
      look_below();
      if (!STET_TRY(asker_.attend(most_pressing())) && !given_.background) view_.draw(run_);
      tell_why_it_stands();

      v1::WatchRequest request;
      request.set_run(run_.id());
      request.set_after(run_.sequence());
      request.set_wait_ms(view_.is_redrawn() || (part_ == involvement::work && !worker_) ? 100
                                                                                         : 1000);
      const time_us asked = os::uptime();
      run_ = STET_TRY(api_.call<v1::WatchResponse>(request)).run();
      // A fleet moves thousands of times a second, and nobody reads that fast.
      if (std::ranges::any_of(run_.tasks(), is_joining))
        std::this_thread::sleep_for(50ms - duration(os::uptime() - asked));
    }
  }

  /// So that the caller's next look finds its ideas with the team, and its work in the track
  /// record.
  status await_letters() {
    for (const time_us give_up = later(os::uptime(), 2s);
         run_.has_letters() && os::uptime() < give_up;) {
      std::this_thread::sleep_for(2ms);
      run_ = STET_TRY(get_run(api_, run_.id()));
    }
    return {};
  }

  void look_below() {
    if (os::uptime() < next_look_ || given_.background) return;
    const time_us begun = os::uptime();
    stalled_child_ = find_stalled_child(api_, run_);
    // A look reads the team's whole inbox, so where that is long, looks are rare.
    next_look_ =
        later(os::uptime(), std::clamp<duration>(20 * duration(os::uptime() - begun), 500ms, 10s));
  }

  const v1::Run& most_pressing() const {
    return stalled_child_ && next_move(run_).empty() ? *stalled_child_ : run_;
  }

  /// No further than the run as it is shown.
  status tell_news() {
    v1::LogRequest request;
    request.set_run(run_.id());
    request.set_revealed(true);
    while (told_ < run_.sequence() && !given_.background) {
      request.set_after(told_);
      const auto page = STET_TRY(api_.call<v1::LogResponse>(request));
      if (page.entries().empty()) break;
      for (const auto& entry : std::views::take(page.entries(), run_.sequence() - told_)) {
        view_.tell(entry.event(), run_.started_us());
        told_ = entry.event().sequence();
      }
    }
    return {};
  }

  /// Only once it has lasted: workers need a moment to find a server that has just started.
  void tell_why_it_stands() {
    const v1::Run& run = most_pressing();
    const std::string lack =
        run.paused() || !run.questions().empty() ? next_move(run) : lack_of_workers(run);
    if (lack != lack_) lacking_since_ = os::uptime();
    lack_ = lack;
    if (lack.empty() || view_.is_redrawn() || os::uptime() < later(lacking_since_, 900ms)) return;
    warn(lack);
    lacking_since_ = later(os::uptime(), 24h);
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
    options own = given_;
    if (run_.own_worker() && own.offers.empty())
      own.offers.assign(run_.offers().begin(), run_.offers().end());
    for (const v1::Label& each : run_.labels()) {
      if (run_.own_worker() && given_.labels.empty())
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

  void clear_away() const {
    const result<fs::path> folder = work_folder(run_);
    if (!folder) return;
    if (const auto lock = os::try_lock(*folder / "lock"); lock && *lock)
      best_effort(os::remove_tree(*folder));
  }

  const options& given_;
  const involvement part_;
  live_view view_;
  client::client api_;
  asker asker_{api_, view_, given_};
  v1::Run run_;
  std::uint64_t told_;
  std::unique_ptr<worker::worker> worker_;
  std::optional<v1::Run> stalled_child_;
  time_us next_look_ = 0;
  std::string lack_;
  time_us lacking_since_ = 0;
};

}  // namespace

result<v1::Run> follow(const client::endpoint& server, const options& given, const v1::Run& run,
                       std::uint64_t after, involvement part) {
  return follower(server, given, run, after, part).until_end();
}

}  // namespace stet::cli
