// `stet agent prompt`, `wait`, `read` and `brief`, which reach an agent from anywhere, by the API.

#include "core/agent/sightings.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/output/agent_records.hpp"

namespace stet::cli {
namespace {

struct agent_options : common_options {
  std::string agent;
  std::string timeout;
};

struct prompt_options : agent_options {
  std::string text;
  bool when_idle = false;
  bool force = false;
  bool keys = false;
  bool wait = false;
};

struct wait_options : agent_options {
  std::vector<std::string> states;
  std::uint32_t turn = 0;
  std::uint32_t incarnation = 0;
};

constexpr time_us longest_poll_ms = 30'000;

/// Zero for never.
result<time_us> deadline_of(const agent_options& options) {
  const std::uint64_t length_ms = STET_TRY(read_duration_flag("--timeout", options.timeout));
  return length_ms == 0 ? 0 : later(os::uptime(), std::chrono::milliseconds(length_ms));
}

result<v1::Agent> await_agent(client::client& api, v1::WaitAgentRequest request, time_us deadline) {
  while (true) {
    request.set_wait_ms(
        deadline == 0 ? longest_poll_ms
                      : std::clamp<time_us>((deadline - os::uptime()) / 1000, 0, longest_poll_ms));
    const auto stands = STET_TRY(api.call<v1::WaitAgentResponse>(request));
    const v1::Agent& agent = stands.agent();
    if (stands.met()) return agent;
    if (!stands.hopeless().empty())
      return fail(errc::failed_precondition, "the wait for `", agent.address(),
                  "` cannot be met: ", stands.hopeless());
    if (request.wait_ms() == 0)
      return fail(errc::unavailable, "the time is up, and `", agent.address(), "` is ",
                  word(agent.seen().state()));
    request.set_incarnation(stands.incarnation());
    request.set_turn(stands.turn());
  }
}

std::string describe_state(const v1::Agent& agent) {
  return cat(agent.address(), " is ", word(agent.seen().state()),
             narration::because(plain_line(agent.seen().detail())));
}

result<int> agent_prompt_command(const prompt_options& options) {
  using request_type = v1::PromptAgentRequest;
  const time_us deadline = STET_TRY(deadline_of(options));
  auto request = new_request<request_type>();
  request.set_agent(valid_utf8(options.agent));
  request.set_text(STET_TRY(read_text_argument(options.text)));
  request.set_keys(options.keys);
  if (options.when_idle) request.set_if_busy(request_type::IF_BUSY_QUEUE);
  if (options.force) request.set_if_busy(request_type::IF_BUSY_TYPE);
  // One that is neither busy nor at rest has a while to settle, as after its start.
  const bool is_patient = options.when_idle || !options.timeout.empty();
  request.set_timeout_ms(is_patient ? STET_TRY(read_duration_flag("--timeout", options.timeout))
                                    : longest_poll_ms);
  request.set_wait_ms(longest_poll_ms);
  client::client api = STET_TRY(connect_to(options));
  v1::Prompt prompt;
  do {
    prompt = STET_TRY(api.call<v1::PromptAgentResponse>(request)).prompt();
  } while (agent::is_open(prompt));
  if (prompt.status() != v1::Prompt::STATUS_SUBMITTED)
    return fail(errc::failed_precondition, "the prompt was not submitted",
                narration::because(prompt.reason()));

  value::map record = {{"name", request.agent()},
                       {"submitted", true},
                       {"incarnation", prompt.incarnation()},
                       {"turn", prompt.turn()}};
  std::string text = options.keys
                         ? "Pressed in " + request.agent()
                         : cat("Submitted to ", request.agent(), ", as its turn ", prompt.turn());
  if (options.wait) {
    v1::WaitAgentRequest wait;
    wait.set_agent(request.agent());
    wait.set_incarnation(prompt.incarnation());
    wait.set_turn(prompt.turn());
    const v1::Agent agent = STET_TRY(await_agent(api, wait, deadline));
    record.merge(record_of(agent));
    text = describe_state(agent);
  }
  return print_result(options, record, text);
}

result<int> agent_wait_command(const wait_options& options) {
  v1::WaitAgentRequest request;
  request.set_agent(valid_utf8(options.agent));
  request.set_turn(options.turn);
  request.set_incarnation(options.incarnation);
  for (const std::string& each : options.states)
    request.add_states(STET_TRY(enum_named<v1::Sighting::State>("state", each)));
  client::client api = STET_TRY(connect_as_agent(options));
  const v1::Agent agent = STET_TRY(await_agent(api, request, STET_TRY(deadline_of(options))));
  return print_result(options, record_of(agent), describe_state(agent));
}

result<int> agent_read_command(const agent_options& options) {
  auto request = new_request<v1::ScreenRequest>();
  request.set_agent(valid_utf8(options.agent));
  request.set_marks_seen(true);
  const std::string screen =
      plain(STET_TRY(call_server<v1::ScreenResponse>(options, request)).text());
  return print_result(options, {{"name", request.agent()}, {"text", screen}}, screen);
}

result<int> agent_brief_command(const agent_options& options) {
  v1::BriefAgentRequest request;
  request.set_agent(valid_utf8(options.agent));
  client::client api = STET_TRY(connect_as_agent(options));
  const std::string text(trim(plain(STET_TRY(api.call<v1::BriefAgentResponse>(request)).text())));
  return print_result(options, {{"text", text}}, text);
}

}  // namespace

void add_agent_prompt(const syntax& agent) {
  const auto prompt = add_on_agent(agent, "prompt", "Type a prompt, and confirm that it went in",
                                   agent_prompt_command);
  prompt.text("TEXT", "", prompt->text, "The prompt, or - for standard input").required();
  prompt.flag("--when-idle", prompt->when_idle, "If it is busy, wait until it is not");
  prompt.flag("--force", prompt->force, "Type it even if it is busy").excludes("--when-idle");
  prompt.flag("--keys", prompt->keys, "Press these keys now, by tmux's names, such as 'Down Enter'")
      .excludes("--when-idle");
  prompt.flag("--wait", prompt->wait, "Then wait until that turn is over, or blocked");
  prompt.text("--timeout", "TIME", prompt->timeout,
              "How long all that may take (to type it: 30s, or with --when-idle 1h)");

  const auto wait = add_on_agent(
      agent, "wait", "Wait for a state of this incarnation, in this turn", agent_wait_command);
  wait.words("--for", "STATE", wait->states,
             "working, blocked, idle, done or unknown (the middle three)");
  wait.number("--turn", wait->turn, INT32_MAX, "Another turn");
  wait.number("--incarnation", wait->incarnation, INT32_MAX, "Only if it is still this one");
  wait.text("--timeout", "TIME", wait->timeout, "Give up after this long");

  add_on_agent(agent, "read", "Print its screen", agent_read_command);
  add_on_agent(agent, "brief", "Print its role, contacts and open obligations", agent_brief_command,
               false);
}

}  // namespace stet::cli
