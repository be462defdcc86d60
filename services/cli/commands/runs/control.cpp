// `stet resume`, `wait`, `pause`, `cancel` and `signal`.

#include "services/cli/commands/command.hpp"
#include "services/cli/follow/follow.hpp"

namespace stet::cli {
namespace {

struct control_options : follow_options {
  std::string run;
  std::string reason;
};

struct signal_options : single_run_options {
  std::string event;
  std::string data;
  std::string subject;
};

result<int> print_standing(client::client& api, const common_options& options, const v1::Run& run) {
  if (options.json) return print_run(api, options, run);
  print(cat("Run ", run.id(), ": ", standing_of(run).text, " ", place_of(run),
            run.reason().empty() ? "" : ": ", plain_line(run.reason()), "\n"));
  return 0;
}

result<int> resume_command(const control_options& options) {
  if (options.background) os::set_process_name("stet");
  client::client api = STET_TRY(connect_to(options));
  v1::Run run = STET_TRY(get_run(api, options.run));
  const std::uint64_t seen = run.sequence();
  if (run.paused() && !options.background) {
    STET_TRY(change_run<v1::ResumeResponse>(api, options.run, v1::ResumeRequest()));
    run = STET_TRY(get_run(api, options.run));
  }
  return follow_or_detach(api, options, run, seen, involvement_of(api, options));
}

result<int> wait_command(const control_options& options) {
  client::client api = STET_TRY(connect_to(options));
  const v1::Run run = STET_TRY(get_run(api, options.run));
  return follow_or_detach(api, options, run, run.sequence(), involvement::watch);
}

result<int> pause_command(const control_options& options) {
  client::client api = STET_TRY(connect_to(options));
  STET_TRY(change_run<v1::PauseResponse>(api, options.run, v1::PauseRequest()));
  return print_standing(api, options, STET_TRY(get_run(api, options.run)));
}

result<int> cancel_command(const control_options& options) {
  client::client api = STET_TRY(connect_to(options));
  v1::CancelRequest request;
  request.set_reason(valid_utf8(options.reason));
  STET_TRY(change_run<v1::CancelResponse>(api, options.run, request));
  // If the run's worker is dead, taking its place is what confirms that its processes are gone.
  const v1::Run run = STET_TRY(get_run(api, options.run));
  // A child's worker would also take up the rest of its tree.
  const involvement mode = run.parent().empty() ? involvement_of(api, options) : involvement::watch;
  return print_standing(api, options,
                        STET_TRY(follow(api.server(), options, run, UINT64_MAX, mode)));
}

result<int> signal_command(const signal_options& options) {
  v1::SignalRequest request;
  request.set_event(valid_utf8(options.event));
  request.set_subject(valid_utf8(options.subject));
  request.set_data_json(STET_TRY(read_data_flag(options.data)));
  client::client api = STET_TRY(connect_to(options));
  const std::uint64_t sequence =
      STET_TRY(change_run<v1::SignalResponse>(api, options.run, request));
  // A task's token may have died with the state that the event left, so nothing more is asked.
  return print_result(options,
                      {{"id", options.run}, {"event", options.event}, {"sequence", sequence}},
                      cat("Run ", options.run, " took `", options.event, "`"));
}

}  // namespace

void add_run_control(const syntax& stet) {
  const auto resume =
      add_on_run(stet, "resume", "Carry on with a run, lifting any pause", resume_command);
  add_follow_flags(resume, *resume);
  resume.flag("--background", resume->background, "").hidden();

  add_on_run(stet, "wait", "Watch a run until it ends, without working on it", wait_command);
  add_on_run(stet, "pause", "Let running tasks finish, and begin nothing new", pause_command);
  add_reason(add_on_run(stet, "cancel", "End a run and stop its processes", cancel_command), false);
  const auto signal = add_on_run(stet, "signal", "Send a run a named event", signal_command);
  signal.text("EVENT", "", signal->event, "The event's name").required();
  signal.text("--data", "JSON", signal->data, "Its payload, which expressions read as `event`")
      .masked();
  signal.text("--subject", "DIGEST", signal->subject, "Only if the subject is still this one");
}

}  // namespace stet::cli
