// The commands that reach an agent from anywhere, through the API.

#include <unistd.h>

#include <cmath>

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/operations/agent_state.hpp"
#include "core/operations/track.hpp"
#include "os/system.hpp"
#include "services/cli/output/agent_records.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/narration.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"

namespace stet::cli {
namespace {

constexpr time_us longest_poll_ms = 30'000;

/// Zero for never.
result<time_us> deadline_of(const options& given) {
  const std::uint64_t length_ms = STET_TRY(milliseconds_in(given.timeout, "--timeout"));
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

std::string standing_of(const v1::Agent& agent) {
  return cat(agent.address(), " is ", word(agent.seen().state()),
             because(plain_line(agent.seen().detail())));
}

std::string percent(double share) { return cat(std::lround(100 * share), "%"); }

}  // namespace

result<int> agent_list_command(const options& given) {
  client::client api(STET_TRY(server_for_agent(given)));
  const std::vector<v1::Agent> agents = STET_TRY(list_agents(api, given.run, given.all));
  if (given.json) {
    for (const v1::Agent& each : agents) print_json(record_of(each));
  } else if (agents.empty()) {
    print_progress("No agents; start one with `stet agent start NAME -- COMMAND`.\n");
  } else {
    print(table_of(agent_rows(agents), palette(STDOUT_FILENO)));
  }
  return 0;
}

result<int> agent_wait_command(const options& given) {
  v1::WaitAgentRequest request;
  request.set_agent(valid_utf8(given.agent));
  request.set_turn(given.turn);
  request.set_incarnation(given.incarnation);
  for (const std::string& each : given.states) request.add_states(STET_TRY(state_named(each)));
  client::client api(STET_TRY(server_for_agent(given)));
  const v1::Agent agent = STET_TRY(await_agent(api, request, STET_TRY(deadline_of(given))));
  print_result(given, record_of(agent), standing_of(agent));
  return 0;
}

result<int> agent_prompt_command(const options& given) {
  using request_type = v1::PromptAgentRequest;
  const time_us deadline = STET_TRY(deadline_of(given));
  request_type request;
  request.set_request_id(os::random_hex());
  request.set_agent(valid_utf8(given.agent));
  request.set_text(STET_TRY(text_of(given)));
  request.set_keys(given.keys);
  if (given.when_idle) request.set_if_busy(request_type::IF_BUSY_QUEUE);
  if (given.force) request.set_if_busy(request_type::IF_BUSY_TYPE);
  // One that is neither busy nor at rest has a while to settle, as after its start.
  const bool is_patient = given.when_idle || !given.timeout.empty();
  request.set_timeout_ms(is_patient ? STET_TRY(milliseconds_in(given.timeout, "--timeout"))
                                    : longest_poll_ms);
  request.set_wait_ms(longest_poll_ms);
  client::client api = STET_TRY(connect_to(given));
  v1::Prompt prompt;
  do {
    prompt = STET_TRY(api.call<v1::PromptAgentResponse>(request)).prompt();
  } while (operations::is_open(prompt));
  if (prompt.status() != v1::Prompt::STATUS_SUBMITTED)
    return fail(errc::failed_precondition, "the prompt was not submitted",
                because(prompt.reason()));

  value::map record = {{"name", request.agent()},
                       {"submitted", true},
                       {"incarnation", prompt.incarnation()},
                       {"turn", prompt.turn()}};
  std::string text = given.keys
                         ? "Pressed in " + request.agent()
                         : cat("Submitted to ", request.agent(), ", as its turn ", prompt.turn());
  if (given.wait) {
    v1::WaitAgentRequest wait;
    wait.set_agent(request.agent());
    wait.set_incarnation(prompt.incarnation());
    wait.set_turn(prompt.turn());
    const v1::Agent agent = STET_TRY(await_agent(api, wait, deadline));
    record.merge(record_of(agent));
    text = standing_of(agent);
  }
  print_result(given, record, text);
  return 0;
}

result<int> agent_read_command(const options& given) {
  v1::ScreenRequest request;
  request.set_request_id(os::random_hex());
  request.set_agent(valid_utf8(given.agent));
  request.set_marks_seen(true);
  const std::string screen =
      plain(STET_TRY(STET_TRY(connect_to(given)).call<v1::ScreenResponse>(request)).text());
  print_result(given, {{"name", request.agent()}, {"text", screen}}, screen);
  return 0;
}

result<int> agent_brief_command(const options& given) {
  v1::BriefAgentRequest request;
  request.set_agent(valid_utf8(given.agent));
  client::client api(STET_TRY(server_for_agent(given)));
  const std::string text(trim(plain(STET_TRY(api.call<v1::BriefAgentResponse>(request)).text())));
  print_result(given, {{"text", text}}, text);
  return 0;
}

result<int> agent_record_command(const options& given) {
  const auto record =
      STET_TRY(STET_TRY(connect_to(given)).call<v1::TrackRecordResponse>(v1::TrackRecordRequest()));
  std::vector<row> rows = {
      heading({"AGENT", "MODEL", "CLAIMS", "ACCEPTED", "REJECTED", "REVIEWS", "SPENT"})};
  for (const v1::Track& each : record.tracks()) {
    if (!given.agent.empty() && each.agent() != given.agent) continue;
    const double chance = operations::review_chance(each, record.review_rate());
    std::vector<std::string> reviews;
    if (each.reviews_passed() > 0) reviews.push_back(cat(each.reviews_passed(), " passed"));
    if (each.reviews_failed() > 0) reviews.push_back(cat(each.reviews_failed(), " failed"));
    if (record.has_review_rate() && each.claims() > 0)
      reviews.push_back(percent(chance) + " drawn");
    rows.push_back({{each.agent(), tone::bold},
                    {each.model()},
                    {cat(each.claims())},
                    {cat(each.accepted())},
                    {cat(each.rejected())},
                    {join(reviews)},
                    {spend_of(each.spent())}});
    if (!given.json) continue;
    print_json(value::map{
        {"agent", each.agent()},
        {"model", or_null(each.model())},
        {"claims", each.claims()},
        {"accepted", each.accepted()},
        {"rejected", each.rejected()},
        {"reviews_passed", each.reviews_passed()},
        {"reviews_failed", each.reviews_failed()},
        {"spent", value::map{{"usd", each.spent().usd()}, {"tokens", each.spent().tokens()}}},
        {"review_chance", record.has_review_rate() ? value(chance) : value()}});
  }
  if (given.json) return 0;
  rows.size() > 1
      ? print(table_of(rows, palette(STDOUT_FILENO)))
      : print_progress("No record yet; an agent's work counts once its run has ended.\n");
  return 0;
}

result<int> agent_review_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  if (given.off || !given.rate.empty()) {
    v1::SetReviewsRequest request;
    request.set_request_id(os::random_hex());
    if (!given.off) request.mutable_reviews()->set_rate(number_in<double>(given.rate).value_or(-1));
    STET_TRY(api.call<v1::SetReviewsResponse>(request));
  }
  const auto record = STET_TRY(api.call<v1::TrackRecordResponse>(v1::TrackRecordRequest()));
  print_result(given, {{"rate", record.has_review_rate() ? value(record.review_rate()) : value()}},
               record.has_review_rate() ? cat("At least ", rounded(100 * record.review_rate()),
                                              "% of accepted work is drawn for a second review")
                                        : "No work is drawn for a second review");
  return 0;
}

}  // namespace stet::cli
