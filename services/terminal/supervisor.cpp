#include "services/terminal/supervisor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.hpp"
#include "core/operations/address.hpp"
#include "os/system.hpp"
#include "services/terminal/program_monitor.hpp"

namespace stet::terminal::minder {
namespace {

using namespace std::chrono_literals;
using cause = incarnation::cause;

constexpr int lock_descriptor = 3;
constexpr int report_descriptor = 4;

std::string boot_id() {
  const result<std::string> id = os::read_file("/proc/sys/kernel/random/boot_id");
  return id ? *id : "";
}

fs::path boot_file(const home& at) { return at.agents() / ".boot"; }

/// A minder that has just been stopped holds its lock a moment longer.
result<os::descriptor> take_lock(const berth& place, const std::string& address) {
  STET_TRY(os::make_private_folder(place.at().root()));
  for (const time_us give_up = later(os::uptime(), 20s);
       os::uptime() < give_up && !place.is_minded();) {
    STET_TRY(os::make_private_folder(place.folder()));
    if (auto lock = os::try_lock(place.minder_lock());
        lock && *lock && os::exists(place.minder_lock()))
      return std::move(**lock);
    std::this_thread::sleep_for(10ms);
  }
  return fail(errc::already_exists, "`", address,
              "` is running; choose another name, or `stet agent stop ", address, "`");
}

status spawn(const berth& place, const std::string& address, bool resumes, os::descriptor lock) {
  STET_TRY(tmux::check_installed());
  if (!os::exists(boot_file(place.at())))
    STET_TRY(os::write_durably(boot_file(place.at()), boot_id()));
  const os::descriptor log =
      STET_TRY(os::open(place.at().worker_log(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  os::pipe_ends report = STET_TRY(os::make_pipe());
  os::launch process =
      os::own_program({std::string(argument), address, resumes ? "resume" : "fresh"});
  process.env["STET_HOME"] = place.at().root();
  process.folder = "/";
  process.descriptors = {-1, log.get(), log.get(), lock.get(), report.write.get()};
  os::wait_for(STET_TRY(os::spawn(process)));
  lock.close();
  report.write.close();
  const std::string said = STET_TRY(os::read_to_end(report.read.get()));
  return said.empty() ? status() : connect::decode_error(500, said);
}

class service {
 public:
  service(berth place, launch how, client::endpoint server, const helpers& with,
          os::descriptor& report)
      : place_(std::move(place)),
        how_(std::move(how)),
        server_(std::move(server)),
        with_(with),
        report_(report) {}

  status run(bool resumes) {
    STET_TRY(furnish());
    const status lived = [&]() -> status {
      for (std::optional<bool> next = resumes; next;) next = STET_TRY(live_once(*next));
      return {};
    }();
    best_effort(os::remove_tree(place_.minder_pid()));
    if (!lived && restarting_)
      tell_end(*restarting_, "it could not be started again: " + lived.failure().message,
               place_.has_launch());
    queues_.reset();
    return lived;
  }

 private:
  status furnish() const {
    const fs::path link = place_.folder() / "bin" / "stet";
    for (const fs::path& stale : {link, place_.cut_off(), place_.ending()})
      STET_TRY(os::remove_tree(stale));
    STET_TRY(os::make_folders(link.parent_path()));
    STET_TRY(os::make_folders(place_.workspace()));
    return ::symlink(os::own_path().c_str(), link.c_str()) == 0 ? status()
                                                                : os::system_error("write", link);
  }

  os::environment env_for(const v1::StartAgentResponse& started) const {
    os::environment env = how_.env;
    // Its own use of tmux must not reach the other agents.
    for (const char* name : {"TMUX", "TMUX_PANE", "COLUMNS", "LINES", "STET_CONVERSATION"})
      env.erase(name);
    env["TERM"] = "screen-256color";
    env["PWD"] = how_.terminal.folder();
    env["PATH"] = cat((place_.folder() / "bin").native(), ":",
                      env.contains("PATH") ? env["PATH"] : "/usr/bin:/bin");
    env["STET_AGENT"] = how_.address;
    env["STET_SERVER"] = server_.url_for_tasks();
    server_.with_token(started.token()).caller().write_to(env);
    env["STET_TERMINAL"] = place_.folder();
    env["STET_WORKSPACE"] = place_.workspace();
    if (!started.agent().conversation().empty())
      env["STET_CONVERSATION"] = started.agent().conversation();
    return env;
  }

  result<v1::StartAgentResponse> enrol(bool resumes) const {
    v1::StartAgentRequest request;
    request.set_request_id(os::random_hex());
    request.set_agent(how_.address);
    request.set_resumes(resumes);
    *request.mutable_terminal() = how_.terminal;
    request.mutable_terminal()->set_host(os::host_name());
    request.mutable_terminal()->set_home(valid_utf8(place_.at().root().native()));
    // Once its starter has gone there is nobody to try again.
    client::client api(server_, report_ ? client::client::persistence()
                                        : client::client::until(os::interruption()));
    auto started = api.call<v1::StartAgentResponse>(request);
    if (!started && !client::is_passing(started.failure().code)) place_.forget_launch();
    return started;
  }

  /// Gives whether it goes on with its conversation, if it is to be started again.
  result<std::optional<bool>> live_once(bool resumes) {
    const program known = STET_TRY(program_for(how_, place_));
    const v1::StartAgentResponse started = STET_TRY(enrol(resumes));
    const client::endpoint own = server_.with_token(started.token());
    const std::string& conversation = started.agent().conversation();
    auto program = pane::start(place_, how_.terminal.folder(),
                               command_line(known, how_, place_, conversation), env_for(started));
    if (const status ready = program ? open_for_work() : program.failure(); !ready) {
      tell_end(own, ready.failure().message, resumes);
      return ready.failure();
    }
    const time_us began = os::uptime();
    const incarnation::end end =
        incarnation(place_, known, **program, own, with_.mask_for(how_.env)).mind();
    (*program)->stop();
    const result<std::string> last = (*program)->session().history();
    best_effort(os::write_file(place_.ending(), cat(end.reason, "\n", last ? *last : ""), 0600));
    program->reset();

    if (end.why == cause::cut_off && operations::role_in(how_.address).empty()) {
      STET_TRY(os::remove_tree(place_.cut_off()));
      restarting_ = own;
      return std::optional(true);
    }
    // A program that cannot find its conversation says so and exits.
    if (end.why == cause::crashed && !conversation.empty() && !known.resume.empty() &&
        os::uptime() < later(began, 10s)) {
      restarting_ = own;
      return std::optional(false);
    }
    const bool is_lost = end.why == cause::crashed || end.why == cause::interrupted;
    const bool has_home = place_.has_launch();
    if (!is_lost) place_.forget_launch();
    best_effort(os::remove_tree(place_.minder_pid()));
    const std::string screen = with_.mask_for(how_.env)(last ? *last : "");
    const std::string last_words = end.why == cause::crashed ? last_lines(screen, 1, 200) : "";
    if (has_home)
      tell_end(own,
               cat(end.reason, last_words.empty() ? "" : "; its last line: ", trim(last_words)),
               is_lost);
    return std::optional<bool>();
  }

  status open_for_work() {
    STET_TRY(os::write_file(place_.minder_pid(), cat(::getpid(), "\n")));
    if (!queues_ && !how_.terminal.queues().empty())
      queues_ = STET_TRY(with_.serve_queues(place_, how_, server_));
    report_.close();
    return {};
  }

  static void tell_end(const client::endpoint& own, const std::string& reason, bool is_lost) {
    v1::WitnessRequest told;
    told.set_request_id(os::random_hex());
    told.mutable_ended()->set_reason(valid_utf8(reason));
    told.mutable_ended()->set_lost(is_lost);
    best_effort(client::client(own).call<v1::WitnessResponse>(told));
  }

  const berth place_;
  const launch how_;
  const client::endpoint server_;
  const helpers& with_;
  os::descriptor& report_;
  std::shared_ptr<void> queues_;
  /// With the token of the last incarnation that was to be followed by another.
  std::optional<client::endpoint> restarting_;
};

}  // namespace

status start(const berth& place, const launch& how, bool resumes) {
  os::descriptor lock = STET_TRY(take_lock(place, how.address));
  STET_TRY(place.save(how));
  const status started = spawn(place, how.address, resumes, std::move(lock));
  if (!started) {
    place.forget_launch();
    place.tidy();
  }
  return started;
}

status resume(const berth& place) {
  const std::string address = STET_TRY(place.load()).address;
  const status started = spawn(place, address, true, STET_TRY(take_lock(place, address)));
  return started ? started
                 : fail(started.failure().code, "`", address,
                        "` cannot come back: ", started.failure().message);
}

std::vector<error> resume_after_boot(const home& at) {
  std::vector<error> failures;
  const result<std::string> last = os::read_file(boot_file(at));
  if (!last || *last == boot_id()) return failures;
  best_effort(os::write_durably(boot_file(at), boot_id()));
  for (const berth& place : berth::all_in(at)) {
    const status back = place.is_minded() ? status() : resume(place);
    if (!back && !place.is_minded()) failures.push_back(back.failure());
  }
  return failures;
}

int run(const std::string& address, bool resumes, const helpers& with) {
  os::detach();
  os::set_process_name("stet-minder");
  os::interruption();
  os::descriptor lock(lock_descriptor);
  os::descriptor report(report_descriptor);
  const result<home> at = home::find();
  if (!at) return 1;
  const berth place(*at, address);
  const status served = [&]() -> status {
    launch how = STET_TRY(place.load());
    client::endpoint server = STET_TRY(client::endpoint::make(
        how.server, STET_TRY(client::credentials::in(how.env)), STET_TRY(configured_limits())));
    return service(place, std::move(how), std::move(server), with, report).run(resumes);
  }();
  lock.close();
  place.tidy();
  if (served) return 0;
  os::log(cat(address, ": ", served.failure().message));
  best_effort(os::write_all(report.get(), connect::encode_error(served.failure())));
  return 1;
}

}  // namespace stet::terminal::minder
