// A program that lives on in tmux: the role's own, or the standing agent that this worker is for.

#include "core/mail/address.hpp"
#include "os/system.hpp"
#include "services/terminal/programs.hpp"
#include "services/terminal/supervisor.hpp"
#include "services/terminal/tmux.hpp"
#include "services/worker/adapters/models.hpp"
#include "services/worker/attempt/agent_lock.hpp"
#include "services/worker/isolation/isolation.hpp"
#include "services/worker/isolation/other_copies.hpp"

namespace stet::worker {
namespace {

namespace task_file = terminal::task_file;

/// These differ from task to task, and so are in a file and not in the program's environment.
const std::vector<std::string> task_variables = {
    "STET_RUN",   "STET_TASK",  "STET_VISIT",     "STET_ATTEMPT", "STET_KEY",
    "STET_NONCE", "STET_INPUT", "STET_ARTIFACTS", "STET_FILES",   "STET_TOKEN"};

terminal::launch launch_of(const task_context& task, const std::string& address,
                           const command& given) {
  const client::endpoint& server = task.server();
  terminal::launch spec{address,   server.local() != nullptr ? "" : server.url(),
                        {},        to_text(task.settings["like"]),
                        given.env, given.apart};
  *spec.terminal.mutable_command() = task.brief.command();
  spec.terminal.set_folder(valid_utf8(task.workspace.native()));
  spec.terminal.set_model(to_text(task.settings["model"]));
  for (const std::string& name : task_variables) spec.env.erase(name);
  // These are for the supervisor. The program gets a token of its own in their place.
  server.caller().write_to(spec.env);
  spec.env["STET_RUN"] = task.assignment.attempt().run();
  return spec;
}

/// Only a program that is known to be a model is told more than its prompt.
result<std::string> terminal_prompt(const task_context& task, const terminal::launch& spec,
                                    const terminal::state_folder& state_dir) {
  if (!STET_TRY(terminal::program_for(spec, state_dir)).hooks)
    return valid_utf8(STET_TRY(prompt_of(task)));
  return cat(STET_TRY(model_prompt(task)), "\n\nThe files of this task are in ",
             valid_utf8(task.workspace.native()),
             ". When it is finished, call Stet's tool `report` with the state `done`, and any "
             "answer as its text.");
}

status write_task(const fs::path& task_folder, const task_context& task, const os::environment& env,
                  const std::string& prompt) {
  const fs::path draft = task_folder.parent_path() / "draft";
  STET_TRY(os::make_private_folder(draft));
  std::string variables;
  for (const std::string& name : task_variables)
    variables += cat("export ", name, "=", shell_word(env.at(name)), "\n");
  for (const auto& each : task.brief.env())
    variables += cat("export ", shell_word(cat(each.name(), "=", each.value())), "\n");
  STET_TRY(os::write_file(draft / task_file::env, variables));
  STET_TRY(os::write_file(draft / task_file::token, task.assignment.token()));
  STET_TRY(os::write_file(draft / task_file::prompt, prompt));
  STET_TRY(
      os::write_file(draft / task_file::attempt, task.assignment.attempt().SerializeAsString()));
  return os::rename(draft, task_folder);
}

/// Whether the task's evidence could rest on what an earlier task, or an earlier `setup`, has
/// installed for the program.
bool has_stale_installs(const task_context& task, const terminal::state_folder& state_dir) {
  return task.assignment.checkout().witnessed() &&
         (!workspace::layer_store(state_dir.layers()).is_empty() ||
          !task.checkout.layers().is_empty());
}

/// Prompts the agent for one task, whose files are in place, and waits for its report.
class task_watcher {
 public:
  task_watcher(const adapter_context& context, const terminal::state_folder& state_dir,
               const std::string& address, std::string prompt)
      : context_(context),
        state_dir_(state_dir),
        api_(context.task.server(), {.retries_for = {}, .waits_for = 10s, .abort = &context.stop}) {
    request_.set_request_id(os::random_hex());
    request_.set_agent(address);
    request_.set_text(std::move(prompt));
    request_.set_if_busy(v1::PromptAgentRequest::IF_BUSY_QUEUE);
    request_.set_timeout_ms(context.task.assignment.timeout_ms());
    *request_.mutable_attempt() = context.task.assignment.attempt();
  }

  result<exit_report> await_end() {
    while (true) {
      // In this order, since a program may report and then exit.
      const bool is_there = state_dir_.is_supervised();
      if (auto reported = STET_TRY(take_report())) return *std::move(reported);
      if (context_.stop.tripped()) return exit_report{.ending = v1::ENDING_INTERRUPTED};
      if (!is_there) {
        const std::string note = exit_note();
        return exit_report{v1::ENDING_LOST, 0,
                           cat(split(note, '\n').front(), " before `stet report done`")};
      }
      if (os::uptime() >= context_.task.deadline)
        return exit_report{.ending = v1::ENDING_TIMED_OUT};
      if (!refusal_.empty() && os::uptime() >= give_up_)
        return exit_report{v1::ENDING_LOST, 0, "its prompt was not submitted: " + refusal_};
      if (!is_prompted_) STET_TRY(prompt());
      context_.stop.wait(is_prompted_ ? 25ms : 100ms);
    }
  }

  /// What its terminal has shown since the task was handed over, and then what it reported.
  std::string transcript() const {
    const result<std::string> shown = terminal::tmux(state_dir_).history();
    const std::string whole = shown ? *shown : exit_note();
    const std::string before = os::read_or_empty(state_dir_.task() / task_file::earlier);
    // Lines scroll away and are drawn again, so their number tells nothing.
    const std::vector<std::string_view> old = split(before, '\n');
    const std::set<std::string_view> known(old.begin(), old.end());
    std::vector<std::string_view> lines = split(whole, '\n');
    lines.erase(lines.begin(), std::ranges::find_if(lines, [&](std::string_view each) {
                  return !known.contains(each);
                }));
    if (!trim(reported_).empty()) lines.push_back(trim(reported_));
    return join(lines, "\n") + "\n";
  }

 private:
  std::string exit_note() const {
    const result<std::string> told = os::read_file(state_dir_.exit_note());
    return told ? *told : "its minder died";
  }

  result<std::optional<exit_report>> take_report() {
    for (const auto& [name, code] :
         {std::pair(task_file::done, 0), std::pair(task_file::failed, 1)}) {
      if (!os::exists(state_dir_.task() / name)) continue;
      reported_ = mask_for(context_.task).hide(STET_TRY(os::read_file(state_dir_.task() / name)));
      STET_TRY(context_.output.add(reported_));
      return exit_report{v1::ENDING_EXITED, code,
                         code == 0 ? ""
                                   : cat("it reported failure", reported_.empty() ? "" : ": ",
                                         plain_line(clip(reported_, 300)))};
    }
    return std::nullopt;
  }

  status prompt() {
    const auto sent = api_.call<v1::PromptAgentResponse>(request_);
    if (!sent && sent.failure().code == errc::invalid_argument) return sent.failure();
    if (!sent && client::is_passing(sent.failure().code)) return {};
    const v1::Prompt::Status status =
        sent ? sent->prompt().status() : v1::Prompt::STATUS_NOT_SUBMITTED;
    is_prompted_ = status != v1::Prompt::STATUS_QUEUED && status != v1::Prompt::STATUS_TYPING;
    if (status == v1::Prompt::STATUS_NOT_SUBMITTED)
      refusal_ = sent ? sent->prompt().reason() : sent.failure().message;
    // If its program has ended, that is the thing to tell.
    give_up_ = later(os::uptime(), 1s);
    return {};
  }

  const adapter_context& context_;
  const terminal::state_folder& state_dir_;
  client::client api_;
  v1::PromptAgentRequest request_;
  bool is_prompted_ = false;
  std::string refusal_;
  std::string reported_;
  time_us give_up_ = 0;
};

class in_terminal final : public adapter {
  status check(const value& /*settings*/, const os::environment& /*env*/) const override {
    return terminal::tmux::check_installed();
  }

  result<outcome> run(const adapter_context& context) const override {
    const task_context& task = context.task;
    const std::string address = terminal_agent(task.work_dir.config(), task.assignment);
    const bool is_role = !mail::role_in(address).empty();
    const terminal::state_folder state_dir(STET_TRY(home::find()), address);
    if (is_role && has_stale_installs(task, state_dir)) {
      cut_off(state_dir);
      if (state_dir.is_supervised())
        return fail(errc::unavailable, "`", address,
                    "` did not end, to start afresh for its evidence");
    }
    const bool starts = is_role && !state_dir.is_supervised();
    command given = STET_TRY(task_command(task));
    if (starts) given = STET_TRY(isolate_lasting(std::move(given), task, state_dir.layers()));
    const terminal::launch spec =
        is_role ? launch_of(task, address, given) : STET_TRY(state_dir.load());
    if (const v1::Checkout& plan = task.assignment.checkout();
        !is_role && plan.witnessed() && os::exists(plan.source().folder()))
      STET_TRY(check_imports_no_other_copy({.env = spec.env}, task));
    const std::string prompt = STET_TRY(terminal_prompt(task, spec, state_dir));
    // A program that starts for this task may set to work before it reads any prompt.
    STET_TRY(
        write_task(starts ? state_dir.task() : state_dir.next_task(), task, given.env, prompt));
    if (starts) STET_TRY(terminal::supervisor::start(state_dir, spec, true));

    task_watcher watcher(context, state_dir, address, prompt);
    outcome made{STET_TRY(watcher.await_end())};
    STET_TRY(context.transcript.add(mask_for(task).hide(watcher.transcript())));
    // Its next task starts it again, and until then its environment need not lie on the disk.
    if (is_role && !state_dir.is_supervised()) state_dir.forget_launch();
    return made;
  }
};

}  // namespace

const adapter& terminal_adapter() { return only_instance<in_terminal>(); }

}  // namespace stet::worker
