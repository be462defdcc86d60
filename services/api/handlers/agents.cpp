#include "actors/streams/run_workflow.hpp"
#include "core/agent/evolve_terminal.hpp"
#include "core/agent/sightings.hpp"
#include "core/team/policy.hpp"
#include "services/api/handlers/operations.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

result<v1::StartAgentResponse> describe_start(const call_context& call, const stream::key& stream,
                                              const std::string& address, std::uint64_t sequence) {
  const auto stored = STET_TRY(call.node().views.fact(stream, agent::incarnation_key(sequence)));
  v1::AgentId id;
  id.set_address(address);
  id.set_incarnation(number_in<std::uint32_t>(stored.value_or("")).value_or(0));
  v1::StartAgentResponse response;
  *response.mutable_agent() =
      agent::describe_agent(STET_TRY(call.node().views.load(stream)).state.host(), address);
  response.set_token(call.server->signing().issue(call.team, id));
  return response;
}

v1::WaitAgentResponse weigh(const v1::WaitAgentRequest& wait, const aggregates::any_state& state) {
  return agent::weigh_wait(
      wait, agent::describe_agent(state.host(), wait.agent()),
      std::ranges::any_of(state.as<mail::state>().agents[wait.agent()].prompts(), agent::is_open),
      state.run().ended());
}

bool is_decided(const v1::WaitAgentResponse& wait) {
  return wait.met() || !wait.hopeless().empty();
}

v1::Prompt find_prompt(const aggregates::any_state& state, const std::string& address,
                       std::uint64_t id) {
  const auto& prompts = state.as<mail::state>().agents[address].prompts();
  const auto found = std::ranges::find(prompts, id, &v1::Prompt::id);
  return found != prompts.end() ? *found : v1::Prompt();
}

result<v1::AttendResponse> describe_news(const call_context& call,
                                         const aggregates::any_state& state) {
  STET_TRY(state.host().address_of_token(call.caller()));
  v1::AttendResponse response;
  *response.mutable_agent() = agent::describe_agent(state.host(), call.address);
  response.set_sequence(state->head->sequence());
  if (const v1::Prompt* next = agent::next_prompt(state.as<mail::state>().agents[call.address])) {
    *response.mutable_prompt() = *next;
    STET_TRY(open_text(call, *response.mutable_prompt()->mutable_text()));
  }
  return response;
}

/// Adds those of a stream's agents for which `wants(state, agent)` holds.
template <class Test>
status add_agents(const call_context& call, const std::string& id, v1::ListAgentsResponse& response,
                  Test wants) {
  const stream::key stream{call.team, id};
  const aggregates::any_state state = STET_TRY(call.node().views.load(stream)).state;
  const formats::workflow_ptr flow =
      STET_TRY(actors::workflow_of(call.node(), call.team, state.run()));
  if (!flow && stream.kind == stream::kind::run) return stream::no_such_stream(id);
  for (const std::string& address : agent::agents_in(state.host(flow.get()))) {
    if (v1::Agent agent = agent::describe_agent(state.host(), address); wants(state, agent))
      *response.add_agents() = std::move(agent);
  }
  return {};
}

error only_for_minders() {
  return fail(errc::permission_denied, "this is for an agent's minder, with that agent's token");
}

status start_agent(const call_context& call, const v1::StartAgentRequest& request,
                   reply<v1::StartAgentResponse>& done) {
  STET_TRY(mail::check_address(request.agent()));
  return operate(
      call, request, done,
      [call, address = request.agent()](const stream::key& stream, std::uint64_t sequence,
                                        reply<v1::StartAgentResponse> next) {
        call.node().offload(std::move(next),
                            [=] { return describe_start(call, stream, address, sequence); });
      });
}

status stop_agent(const call_context& call, const v1::StopAgentRequest& request,
                  reply<v1::StopAgentResponse>& done) {
  STET_TRY(mail::check_address(request.agent()));
  auto await = [call, request](const stream::key& stream, std::uint64_t sequence,
                               reply<v1::StopAgentResponse> next) {
    const auto is_gone = [sequence, address = request.agent()](const aggregates::any_state& now) {
      return now->head->sequence() >= sequence && !now.as<mail::state>().agents[address].stopping();
    };
    const auto describe = [is_gone](const aggregates::any_state& state) {
      v1::StopAgentResponse response;
      response.set_confirmed(is_gone(state));
      return response;
    };
    call.engine->await(stream, is_gone, request.wait_ms(),
                       then_answer<aggregates::any_state>(std::move(next), describe));
  };
  return operate(call, request, done, std::move(await));
}

status wait_for_agent(const call_context& call, const v1::WaitAgentRequest& request,
                      reply<v1::WaitAgentResponse>& done) {
  v1::WaitAgentRequest wait = request;
  wait.set_agent(STET_TRY(address_to_read(call, request.agent(), true)));
  auto await = [call, wait](const mailbox_stream& found,
                            reply<v1::WaitAgentResponse> next) mutable {
    const v1::WaitAgentResponse first = weigh(wait, found.state);
    if (is_decided(first)) return next(first);
    wait.set_incarnation(first.incarnation());
    wait.set_turn(first.turn());
    const std::uint64_t seen = found.state->head->sequence();
    const auto is_settled = [wait, seen](const aggregates::any_state& now) {
      return now->head->sequence() > seen && is_decided(weigh(wait, now));
    };
    call.engine->await(
        {call.team, mail::stream_for(wait.agent())}, is_settled, wait.wait_ms(),
        then_answer<aggregates::any_state>(std::move(next), std::bind_front(weigh, wait)));
  };
  call.node().offload(then<mailbox_stream>(std::move(done), std::move(await)),
                      [call, address = wait.agent()] { return find_mailbox(call, address); });
  return {};
}

status report_agent(const call_context& call, const v1::ReportAgentRequest& request,
                    reply<v1::ReportAgentResponse>& done) {
  if (call.caller().is_person())
    return fail(errc::failed_precondition,
                "an agent reports on itself, from its task or its terminal, and this call has no "
                "STET_TOKEN of one");
  return operate(call, request, done, empty_response);
}

status prompt_agent(const call_context& call, const v1::PromptAgentRequest& request,
                    reply<v1::PromptAgentResponse>& done) {
  STET_TRY(mail::check_address(request.agent()));
  return operate(
      call, request, done,
      [call, address = request.agent(), wait_ms = request.wait_ms()](
          const stream::key& stream, std::uint64_t id, reply<v1::PromptAgentResponse> next) {
        const auto is_settled = [address, id](const aggregates::any_state& now) {
          return now->head->sequence() >= id && !agent::is_open(find_prompt(now, address, id));
        };
        const auto describe = [address, id](const aggregates::any_state& state) {
          v1::PromptAgentResponse response;
          *response.mutable_prompt() = find_prompt(state, address, id);
          response.mutable_prompt()->clear_text();
          return response;
        };
        call.engine->await(stream, is_settled, wait_ms,
                           then_answer<aggregates::any_state>(std::move(next), describe));
      });
}

status read_screen(const call_context& call, const v1::ScreenRequest& request,
                   reply<v1::ScreenResponse>& done) {
  STET_TRY(mail::check_address(request.agent()));
  // Whoever may only look changes nothing by it.
  v1::ScreenRequest look = request;
  if (!rights_of(call).operates()) look.clear_marks_seen();
  return operate(
      call, look, done,
      [call, address = request.agent()](const stream::key& /*stream*/, std::uint64_t /*sequence*/,
                                        reply<v1::ScreenResponse> next) {
        const std::optional<std::string> screen =
            call.engine->presence().screen(call.team, address);
        v1::ScreenResponse response;
        response.set_text(screen.value_or(""));
        next(screen ? result<v1::ScreenResponse>(std::move(response))
                    : fail(errc::unavailable,
                           "its minder has yet to show its screen; try again shortly"));
      });
}

status attend_agent(const call_context& call, const v1::AttendRequest& request,
                    reply<v1::AttendResponse>& done) {
  if (!call.agent) return only_for_minders();
  call.engine->presence().hear(call.team, *call.agent, request, call.node().env.now());
  const std::int64_t longest_ms = call.node().bounds.lease / 3 / std::chrono::milliseconds(1);
  const auto has_news = [after = request.after()](const aggregates::any_state& now) {
    return now->head->sequence() > after;
  };
  call.engine->await({call.team, own_stream(call)}, has_news,
                     std::min<std::int64_t>(request.wait_ms(), longest_ms),
                     then_offload<aggregates::any_state>(call, std::move(done),
                                                         std::bind_front(describe_news, call)));
  return {};
}

status witness_agent(const call_context& call, const v1::WitnessRequest& request,
                     reply<v1::WitnessResponse>& done) {
  return call.agent ? operate(call, request, done, empty_response) : only_for_minders();
}

status set_reviews(const call_context& call, const v1::SetReviewsRequest& request,
                   reply<v1::SetReviewsResponse>& done) {
  return operate(call, request, done, empty_response);
}

// A page's first letter says which of two indexes it is in: that of terminals, or of open runs.
result<v1::ListAgentsResponse> list_agents(const call_context& call,
                                           const v1::ListAgentsRequest& request) {
  constexpr std::size_t size = 100;
  const std::string own_run = mail::run_in(call.address);
  v1::ListAgentsResponse response;
  if (const std::string& run = request.run().empty() ? own_run : request.run(); !run.empty()) {
    STET_TRY(check_run_id(run));
    STET_TRY(address_to_read(call, mail::address_of(run, "roles"), true));
    STET_TRY(add_agents(call, run, response, [](const auto&... /*any*/) { return true; }));
    return response;
  }
  const bool of_runs = request.page().starts_with('r');
  const std::string at = request.page().empty() ? "" : request.page().substr(1);
  const auto ids = STET_TRY(of_runs ? call.node().views.open_runs(call.team, at, size)
                                    : call.node().views.agents(call.team, at, size));
  const auto wants = [&](const aggregates::any_state& state, const v1::Agent& agent) {
    if (state.run().exists()) return of_runs || (state.run().ended() && agent.alive());
    return request.all() || agent.alive() || agent.lane() != v1::Agent::LANE_INITIAL;
  };
  for (const std::string& id : ids.entries) STET_TRY(add_agents(call, id, response, wants));
  if (ids.next || !of_runs)
    response.set_next_page(cat(of_runs || !ids.next ? "r" : "t", ids.next.value_or("")));
  return response;
}

result<v1::BriefAgentResponse> brief_agent(const call_context& call,
                                           const v1::BriefAgentRequest& request) {
  constexpr std::size_t most_contacts = 1000;
  const std::string address = STET_TRY(address_to_read(call, request.agent()));
  const mailbox_stream found = STET_TRY(find_mailbox(call, address));
  std::vector<std::string> contacts = found.state.host(found.flow.get()).contacts_of(address);
  const auto declared = STET_TRY(call.node().views.edges_to(call.team, address, most_contacts));
  for (const std::string& other : lacking(declared.entries, contacts)) contacts.push_back(other);
  const team::settings settings = call.node().teams.of(call.team);
  for (const std::string& other :
       lacking(team::contacts_under(team::policy_in(settings), address), contacts))
    contacts.push_back(other);
  v1::BriefAgentResponse response;
  response.set_text(agent::briefing(agent::describe_agent(found.state.host(), address), contacts));
  response.set_bare(response.text().empty());
  if (response.bare())
    response.set_text(cat("`", address, "` has no instructions, contacts or open obligations.\n"));
  return response;
}

result<v1::TrackRecordResponse> get_track_record(const call_context& call,
                                                 const v1::TrackRecordRequest& /*request*/) {
  const auto state = STET_TRY(
      call.node().views.state_of<track_record::state>({call.team, stream::track_record_id}));
  v1::TrackRecordResponse response;
  for (const auto& row : state.tracks) *response.add_tracks() = row->track();
  if (state.reviews->has_rate()) response.set_review_rate(state.reviews->rate());
  return response;
}

}  // namespace

STET_ROW(Agents::Start, start_agent, who::operators | who::workers, tasks_may::not_call,
         served_by::stream_owner, consistency::local, ordinary);
STET_ROW(Agents::Stop, stop_agent, who::operators, tasks_may::not_call, served_by::stream_owner,
         consistency::local, ordinary);
STET_ROW(Agents::Wait, wait_for_agent, who::viewers, tasks_may::read, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Agents::Report, report_agent, who::nobody, tasks_may::change, served_by::stream_owner,
         consistency::local, ordinary);
STET_ROW(Agents::Prompt, prompt_agent, who::operators | who::workers, tasks_may::not_call,
         served_by::stream_owner, consistency::local, {.may_wait_when_large = true});
STET_ROW(Agents::Screen, read_screen, who::viewers, tasks_may::not_call, served_by::stream_owner,
         consistency::local, ordinary);
STET_ROW(Agents::Attend, attend_agent, who::nobody, tasks_may::read, served_by::stream_owner,
         consistency::local, {.may_wait_when_large = true});
STET_ROW(Agents::Witness, witness_agent, who::nobody, tasks_may::change, served_by::stream_owner,
         consistency::local, ordinary);
STET_ROW(Agents::SetReviews, set_reviews, who::administrators, tasks_may::not_call,
         served_by::stream_owner, consistency::local, ordinary);
STET_ROW(Agents::List, list_agents, who::viewers, tasks_may::read, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Agents::Brief, brief_agent, who::viewers, tasks_may::read, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Agents::Record, get_track_record, who::viewers, tasks_may::not_call, served_by::any_node,
         consistency::caught_up, ordinary);

}  // namespace stet::api
