#include "services/terminal/supervisor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.hpp"
#include "core/mail/address.hpp"
#include "os/system.hpp"
#include "services/terminal/program_monitor.hpp"

namespace stet::terminal::supervisor {
namespace {

using cause = program_monitor::cause;

constexpr int lock_descriptor = 3;
constexpr int report_descriptor = 4;

fs::path boot_file(const home& stet_home) { return stet_home.agents() / ".boot"; }

/// A supervisor that has just been stopped holds its lock a moment longer.
result<os::descriptor> take_lock(const state_folder& state_dir, const std::string& address) {
  STET_TRY(os::make_private_folder(state_dir.stet_home().root()));
  for (const time_us give_up = later(os::uptime(), 20s);
       os::uptime() < give_up && !state_dir.is_supervised();) {
    STET_TRY(os::make_private_folder(state_dir.folder()));
    if (auto lock = os::try_lock(state_dir.supervisor_lock());
        lock && *lock && os::exists(state_dir.supervisor_lock()))
      return std::move(**lock);
    std::this_thread::sleep_for(10ms);
  }
  return fail(errc::already_exists, "`", address,
              "` is running; choose another name, or `stet agent stop ", address, "`");
}

status spawn(const state_folder& state_dir, const std::string& address, bool resumes,
             os::descriptor lock) {
  STET_TRY(tmux::check_installed());
  if (!os::exists(boot_file(state_dir.stet_home())))
    STET_TRY(os::write_durably(boot_file(state_dir.stet_home()), os::boot_id()));
  const os::descriptor log =
      STET_TRY(os::open(state_dir.stet_home().worker_log(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  os::pipe_ends report = STET_TRY(os::make_pipe());
  os::launch process =
      os::own_program({std::string(argument), address, resumes ? "resume" : "fresh"});
  process.env["STET_HOME"] = state_dir.stet_home().root();
  process.folder = "/";
  process.descriptors = {-1, log.get(), log.get(), lock.get(), report.write.get()};
  os::wait_for(STET_TRY(os::spawn(process)));
  lock.close();
  report.write.close();
  const std::string reported = STET_TRY(os::read_to_end(report.read.get()));
  return reported.empty() ? status() : connect::decode_error(500, reported);
}

class restart_loop {
 public:
  restart_loop(state_folder state_dir, launch spec, client::endpoint server,
               const worker_callbacks& callbacks, os::descriptor& report)
      : state_dir_(std::move(state_dir)),
        spec_(std::move(spec)),
        server_(std::move(server)),
        callbacks_(callbacks),
        report_(report) {}

  status run(bool resumes) {
    STET_TRY(prepare_folder());
    const status outcome = [&]() -> status {
      for (std::optional<bool> next = resumes; next;) next = STET_TRY(run_once(*next));
      return {};
    }();
    best_effort(os::remove_tree(state_dir_.supervisor_pid()));
    if (!outcome && restarting_)
      report_end(*restarting_, "it could not be started again: " + outcome.failure().message,
                 state_dir_.has_launch());
    queues_.reset();
    return outcome;
  }

 private:
  status prepare_folder() const {
    const fs::path link = state_dir_.folder() / "bin" / "stet";
    for (const fs::path& stale : {link, state_dir_.abort_request(), state_dir_.exit_note()})
      STET_TRY(os::remove_tree(stale));
    STET_TRY(os::make_folders(link.parent_path()));
    STET_TRY(os::make_folders(state_dir_.workspace()));
    return ::symlink(os::own_path().c_str(), link.c_str()) == 0 ? status()
                                                                : os::system_error("write", link);
  }

  os::environment env_for(const v1::StartAgentResponse& started) const {
    os::environment env = spec_.env;
    // Its own use of tmux must not reach the other agents.
    for (const char* name : {"TMUX", "TMUX_PANE", "COLUMNS", "LINES", "STET_CONVERSATION"})
      env.erase(name);
    env["TERM"] = "screen-256color";
    env["PWD"] = spec_.terminal.folder();
    env["PATH"] = cat((state_dir_.folder() / "bin").native(), ":",
                      env.contains("PATH") ? env["PATH"] : "/usr/bin:/bin");
    env["STET_AGENT"] = spec_.address;
    env["STET_SERVER"] = server_.url_for_tasks();
    server_.with_token(started.token()).caller().write_to(env);
    env["STET_TERMINAL"] = state_dir_.folder();
    env["STET_WORKSPACE"] = state_dir_.workspace();
    if (!started.agent().conversation().empty())
      env["STET_CONVERSATION"] = started.agent().conversation();
    return env;
  }

  result<v1::StartAgentResponse> register_start(bool resumes) const {
    v1::StartAgentRequest request;
    request.set_request_id(os::random_hex());
    request.set_agent(spec_.address);
    request.set_resumes(resumes);
    *request.mutable_terminal() = spec_.terminal;
    request.mutable_terminal()->set_host(os::host_name());
    request.mutable_terminal()->set_home(valid_utf8(state_dir_.stet_home().root().native()));
    // Once its starter has gone there is nobody to try again.
    client::client api(server_, report_ ? client::client::persistence()
                                        : client::client::until(os::interruption()));
    auto started = api.call<v1::StartAgentResponse>(request);
    if (!started && !client::is_passing(started.failure().code)) state_dir_.forget_launch();
    return started;
  }

  /// Runs the program once. If it is to start again, returns whether it resumes its conversation.
  result<std::optional<bool>> run_once(bool resumes) {
    const program_profile profile = STET_TRY(program_for(spec_, state_dir_));
    const v1::StartAgentResponse started = STET_TRY(register_start(resumes));
    const client::endpoint own = server_.with_token(started.token());
    const std::string& conversation = started.agent().conversation();
    auto program = pane::start(state_dir_, spec_.terminal.folder(),
                               command_line(profile, spec_, state_dir_, conversation),
                               env_for(started), spec_.apart);
    if (const status ready = program ? announce_ready() : program.failure(); !ready) {
      report_end(own, ready.failure().message, resumes);
      return ready.failure();
    }
    const time_us began = os::uptime();
    const program_monitor::end end =
        program_monitor(state_dir_, profile, **program, own, callbacks_.mask_for(spec_.env)).run();
    (*program)->stop();
    const result<std::string> last = (*program)->session().history();
    best_effort(
        os::write_file(state_dir_.exit_note(), cat(end.reason, "\n", last ? *last : ""), 0600));
    program->reset();

    if (end.kind == cause::aborted && mail::role_in(spec_.address).empty()) {
      STET_TRY(os::remove_tree(state_dir_.abort_request()));
      restarting_ = own;
      return std::optional(true);
    }
    // A program that cannot find its conversation says so and exits.
    if (end.kind == cause::crashed && !conversation.empty() && !profile.resume.empty() &&
        os::uptime() < later(began, 10s)) {
      restarting_ = own;
      return std::optional(false);
    }
    const bool is_lost = end.kind == cause::crashed || end.kind == cause::interrupted;
    const bool has_home = state_dir_.has_launch();
    if (!is_lost) state_dir_.forget_launch();
    best_effort(os::remove_tree(state_dir_.supervisor_pid()));
    const std::string screen = callbacks_.mask_for(spec_.env)(last ? *last : "");
    const std::string last_line = end.kind == cause::crashed ? last_lines(screen, 1, 200) : "";
    if (has_home)
      report_end(own,
                 cat(end.reason, last_line.empty() ? "" : "; its last line: ", trim(last_line)),
                 is_lost);
    return std::optional<bool>();
  }

  status announce_ready() {
    STET_TRY(os::write_file(state_dir_.supervisor_pid(), cat(::getpid(), "\n")));
    if (!queues_ && !spec_.terminal.queues().empty())
      queues_ = STET_TRY(callbacks_.serve_queues(state_dir_, spec_, server_));
    report_.close();
    return {};
  }

  static void report_end(const client::endpoint& own, const std::string& reason, bool is_lost) {
    v1::WitnessRequest request;
    request.set_request_id(os::random_hex());
    request.mutable_ended()->set_reason(valid_utf8(reason));
    request.mutable_ended()->set_lost(is_lost);
    best_effort(client::client(own).call<v1::WitnessResponse>(request));
  }

  const state_folder state_dir_;
  const launch spec_;
  const client::endpoint server_;
  const worker_callbacks& callbacks_;
  os::descriptor& report_;
  std::shared_ptr<void> queues_;
  /// Has the token of the last start that was to be followed by another.
  std::optional<client::endpoint> restarting_;
};

}  // namespace

status start(const state_folder& state_dir, const launch& spec, bool resumes) {
  os::descriptor lock = STET_TRY(take_lock(state_dir, spec.address));
  STET_TRY(state_dir.save(spec));
  const status started = spawn(state_dir, spec.address, resumes, std::move(lock));
  if (!started) {
    state_dir.forget_launch();
    state_dir.remove_if_unused();
  }
  return started;
}

status resume(const state_folder& state_dir) {
  const std::string address = STET_TRY(state_dir.load()).address;
  const status started = spawn(state_dir, address, true, STET_TRY(take_lock(state_dir, address)));
  return started ? started
                 : fail(started.failure().code, "`", address,
                        "` cannot come back: ", started.failure().message);
}

std::vector<error> resume_after_boot(const home& stet_home) {
  std::vector<error> failures;
  const result<std::string> last = os::read_file(boot_file(stet_home));
  if (!last || *last == os::boot_id()) return failures;
  best_effort(os::write_durably(boot_file(stet_home), os::boot_id()));
  for (const state_folder& state_dir : state_folder::all_in(stet_home)) {
    const status back = state_dir.is_supervised() ? status() : resume(state_dir);
    if (!back && !state_dir.is_supervised()) failures.push_back(back.failure());
  }
  return failures;
}

int run(const std::string& address, bool resumes, const worker_callbacks& callbacks) {
  os::detach();
  os::set_process_name("stet-minder");
  os::interruption();
  os::descriptor lock(lock_descriptor);
  os::descriptor report(report_descriptor);
  const result<home> stet_home = home::find();
  if (!stet_home) return 1;
  const state_folder state_dir(*stet_home, address);
  const status served = [&]() -> status {
    launch spec = STET_TRY(state_dir.load());
    client::endpoint server = STET_TRY(client::endpoint::make(
        spec.server, STET_TRY(client::credentials::in(spec.env)), STET_TRY(configured_limits())));
    return restart_loop(state_dir, std::move(spec), std::move(server), callbacks, report)
        .run(resumes);
  }();
  lock.close();
  state_dir.remove_if_unused();
  if (served) return 0;
  os::log(cat(address, ": ", served.failure().message));
  best_effort(os::write_all(report.get(), connect::encode_error(served.failure())));
  return 1;
}

}  // namespace stet::terminal::supervisor
