#include "actors/attempts/stored_trees.hpp"
#include "services/api/handlers/operations.hpp"
#include "services/api/handlers/run_view.hpp"
#include "services/api/handlers/teams.hpp"
#include "services/api/routing/method_row.hpp"
#include "services/protocol/workers.hpp"

namespace stet::api {
namespace {

constexpr std::uint64_t only_the_end = UINT64_MAX;

/// Answers with the run, once it has moved past `cursor` or the wait is over.
template <class Response>
void answer_with_run(const call_context& call, const std::string& id, std::uint64_t cursor,
                     std::uint32_t wait_ms, reply<Response> done) {
  auto wrapped = then_answer<v1::Run>(std::move(done), [](v1::Run run) {
    Response response;
    response.mutable_run()->Swap(&run);
    return response;
  });
  auto described = then<aggregates::any_state>(
      std::move(wrapped), [call](const aggregates::any_state& state, reply<v1::Run> next) {
        if (!state.run().exists()) return next(run_view::describe_head(state.as<stream::state>()));
        describe(call, state.run(), std::move(next));
      });
  call.engine->watch({call.team, id}, cursor, wait_ms, std::move(described));
}

template <class Request, class Response>
status change(const call_context& call, const Request& request, run::action action,
              reply<Response>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(check_run_id(request.run()));
  call.engine->change({call.team, request.run()},
                      command_of(call, std::move(action), request.request_id()),
                      with_sequence(std::move(done)));
  return {};
}

/// The id that the request names, or else one that follows from its request id.
template <class Request>
std::string run_id_for(const call_context& call, const Request& request) {
  if (!request.id().empty()) return request.id();
  const std::string sender = call.principal ? cat(call.principal->name, '\0') : "";
  return hex(sha256(cat(call.team, "/", sender), request.request_id()).substr(0, 8));
}

/// A start, with only what the request says of the run's worker.
template <class Request>
result<run::start> start_for_worker(const call_context& call, const Request& request) {
  STET_TRY(check_has_runs(call));
  run::start asked{.own_worker = request.own_worker(),
                   .tended = request.own_worker() || request.works()};
  if (!asked.tended) return asked;
  STET_TRY(check_serves(call, team::every_queue));
  v1::Worker& caller = asked.caller.emplace();
  *caller.mutable_offers() = request.offers();
  *caller.mutable_labels() = request.labels();
  STET_TRY(check_offer(caller));
  return asked;
}

status start_run(const call_context& call, v1::StartRequest request,
                 reply<v1::StartResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  if (request.workflow_case() == v1::StartRequest::WORKFLOW_NOT_SET) {
    return invalid("give the workflow, as `definition`, `definition_digest` or `named`");
  }
  const std::string id = run_id_for(call, request);
  STET_TRY(check_own_id(id));

  run::start asked = STET_TRY(start_for_worker(call, request));
  asked.terms.set_priority(request.priority());
  asked.definition = request.definition_digest();
  asked.input = STET_TRY(json_field(call, "input_json", request.input_json()));
  asked.base = actors::tree_or_empty(request.base());
  asked.files = actors::tree_or_empty(request.files());
  asked.proposal = request.proposal();
  asked.asks_people = request.asks_people();
  if (request.has_rework() && !request.proposal().empty())
    return invalid("a verification has no agent, so give `proposal` or `rework`");
  if (request.has_rework()) {
    STET_TRY(check_own_id(request.rework().run()));
    *asked.rework.emplace().mutable_asked() = request.rework();
  }
  asked.source = request.source();
  std::optional<v1::Definition> definition;
  if (request.has_definition()) definition = std::move(*request.mutable_definition());
  auto await = [call, id, wait_ms = request.wait_ms()](const actors::answer&,
                                                       reply<v1::StartResponse> next) {
    call.end_turn();
    answer_with_run(call, id, only_the_end, wait_ms, std::move(next));
  };
  auto start = [call, id, request_id = request.request_id()](run::start ready,
                                                             std::optional<v1::Definition> source,
                                                             reply<actors::answer> next) {
    call.engine->start_run({call.team, id}, command_of(call, std::move(ready), request_id),
                           std::move(source), std::move(next), std::bind_front(find_workers, call));
  };
  reply<actors::answer> started = then<actors::answer>(std::move(done), std::move(await));
  if (!request.has_named()) {
    start(std::move(asked), std::move(definition), std::move(started));
    return {};
  }
  auto start_named = [start, asked = std::move(asked)](const v1::NamedWorkflow& found,
                                                       reply<actors::answer> next) mutable {
    asked.definition = found.definition();
    asked.files = found.files();
    asked.named = cat(found.name(), "@", found.version());
    start(std::move(asked), std::nullopt, std::move(next));
  };
  find_in_catalog(call, request.named(),
                  then<v1::NamedWorkflow>(std::move(started), std::move(start_named)));
  return {};
}

status fork_run(const call_context& call, const v1::ForkRequest& request,
                reply<v1::ForkResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(check_run_id(request.source()));
  const std::string id = run_id_for(call, request);
  STET_TRY(check_own_id(id));
  aggregates::command asked =
      command_of(call, STET_TRY(start_for_worker(call, request)), request.request_id());
  auto describe = [call, id](const actors::answer& /*outcome*/, reply<v1::ForkResponse> next) {
    answer_with_run(call, id, 0, 0, std::move(next));
  };
  call.engine->fork({call.team, id}, request, std::move(asked),
                    then<actors::answer>(std::move(done), std::move(describe)));
  return {};
}

status erase_run(const call_context& call, const v1::EraseRequest& request,
                 reply<v1::EraseResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(check_run_id(request.run()));
  const stream::key run{call.team, request.run()};
  auto erase = [call, run, request](const aggregates::any_state& /*now*/,
                                    reply<v1::EraseResponse> next) {
    run::erase asked{request.reason(), request.with_descendants()};
    call.engine->change(run, command_of(call, std::move(asked), request.request_id()),
                        with_sequence(std::move(next)));
  };
  // A run that has only just ended still has letters to send.
  constexpr std::uint32_t patience_ms = 5000;
  call.engine->await(
      run,
      [](const aggregates::any_state& now) {
        return !now.run().ended() || now->outbox.size() == 0;
      },
      patience_ms, then<aggregates::any_state>(std::move(done), std::move(erase)));
  return {};
}

status sweep_artifacts(const call_context& call, const v1::SweepRequest& /*request*/,
                       reply<v1::SweepResponse>& done) {
  auto drop_copies = [call](v1::SweepResponse swept, reply<v1::SweepResponse> next) {
    call.server->live().tidy([&](const stream::key& root) {
      const auto loaded = call.node().views.load(root);
      return loaded && loaded->state.run().place->erased();
    });
    next(std::move(swept));
  };
  call.engine->sweep(call.team, then<v1::SweepResponse>(std::move(done), std::move(drop_copies)));
  return {};
}

status get_run(const call_context& call, const v1::GetRequest& request,
               reply<v1::GetResponse>& done) {
  STET_TRY(check_run_id(request.run()));
  answer_with_run(call, request.run(), 0, 0, std::move(done));
  return {};
}

status watch_run(const call_context& call, const v1::WatchRequest& request,
                 reply<v1::WatchResponse>& done) {
  STET_TRY(check_stream_id(request.run()));
  answer_with_run(call, request.run(), request.until_end() ? only_the_end : request.after(),
                  request.wait_ms(), std::move(done));
  return {};
}

status signal_run(const call_context& call, const v1::SignalRequest& request,
                  reply<v1::SignalResponse>& done) {
  value data = STET_TRY(json_field(call, "data_json", request.data_json()));
  STET_TRY(check_event(request.event()));
  return change(call, request,
                run::signal{request.event(), std::move(data), call.task, request.subject()}, done);
}

status pause_run(const call_context& call, const v1::PauseRequest& request,
                 reply<v1::PauseResponse>& done) {
  return change(call, request, run::pause(), done);
}

status resume_run(const call_context& call, const v1::ResumeRequest& request,
                  reply<v1::ResumeResponse>& done) {
  return change(call, request, run::resume(), done);
}

status cancel_run(const call_context& call, const v1::CancelRequest& request,
                  reply<v1::CancelResponse>& done) {
  return change(call, request, run::cancel{request.reason()}, done);
}

status waive_claim(const call_context& call, const v1::WaiveRequest& request,
                   reply<v1::WaiveResponse>& done) {
  return change(call, request,
                run::waive{request.claim(), request.reason(), request.subject(), call.task}, done);
}

status amend_contract(const call_context& call, const v1::AmendRequest& request,
                      reply<v1::AmendResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(check_run_id(request.run()));
  if (request.files().empty()) return invalid("give the new contract, as the first of `files`");
  v1::Definition amendment;
  *amendment.mutable_files() = request.files();
  call.engine->amend({call.team, request.run()},
                     command_of(call, run::amend{.reason = request.reason(), .sender = call.task},
                                request.request_id()),
                     std::move(amendment), with_sequence(std::move(done)));
  return {};
}

status pin_run(const call_context& call, const v1::PinRequest& request,
               reply<v1::PinResponse>& done) {
  return change(call, request, run::pin{!request.unpin(), request.reason()}, done);
}

template <class Request>
placement owner_of_new_run(const call_context& call, const Request& request) {
  return owner_of(call, run_id_for(call, request));
}

}  // namespace

STET_ROW(Runs::Start, start_run, who::operators, tasks_may::not_call, owner_of_new_run,
         consistency::local, {.works_before_waiting = true, .may_wait_when_large = true});
STET_ROW(History::Fork, fork_run, who::operators, tasks_may::not_call, owner_of_new_run,
         consistency::caught_up, ordinary);
STET_ROW(History::Erase, erase_run, who::administrators, tasks_may::not_call, served_by::run_owner,
         consistency::local, ordinary);
STET_ROW(History::Sweep, sweep_artifacts, who::administrators, tasks_may::not_call,
         served_by::any_node, consistency::local, ordinary);
STET_ROW(Runs::Get, get_run, who::viewers, tasks_may::read_own_run, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Runs::Watch, watch_run, who::viewers, tasks_may::read_own_run, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Runs::Signal, signal_run, who::operators | who::approvers, tasks_may::change_own_run,
         served_by::run_owner, consistency::local, ordinary);
STET_ROW(Runs::Pause, pause_run, who::operators, tasks_may::not_call, served_by::run_owner,
         consistency::local, ordinary);
STET_ROW(Runs::Resume, resume_run, who::operators, tasks_may::not_call, served_by::run_owner,
         consistency::local, ordinary);
STET_ROW(Runs::Cancel, cancel_run, who::operators, tasks_may::not_call, served_by::run_owner,
         consistency::local, ordinary);
STET_ROW(Runs::Waive, waive_claim, who::waivers, tasks_may::change_own_run, served_by::run_owner,
         consistency::local, ordinary);
STET_ROW(Runs::Amend, amend_contract, who::amenders, tasks_may::change_own_run,
         served_by::run_owner, consistency::local, ordinary);
STET_ROW(Runs::Pin, pin_run, who::approvers, tasks_may::not_call, served_by::run_owner,
         consistency::local, ordinary);

}  // namespace stet::api
