#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "services/api/auth/authentication.hpp"
#include "services/api/call_context.hpp"
#include "services/api/handlers/operations.hpp"
#include "services/api/handlers/run_view.hpp"
#include "services/api/handlers/teams.hpp"
#include "services/protocol/workers.hpp"

namespace stet::api {
namespace {

constexpr std::uint64_t only_the_end = UINT64_MAX;

result<value> json_field(const call& from, std::string_view name, const std::string& text) {
  if (text.empty()) return value();
  result<value> parsed = parse_json(text, from.node().bounds.nesting);
  if (!parsed) return invalid("`", name, "` is not JSON: ", parsed.failure().message);
  return parsed;
}

/// Answers with the run, once it has moved past `after` or the wait is over.
template <class Response>
void answer_with_run(const call& from, const std::string& id, std::uint64_t after,
                     std::uint32_t wait_ms, reply<Response> done) {
  auto wrapped = then<v1::Run>(std::move(done), [](v1::Run run, reply<Response> next) {
    Response response;
    response.mutable_run()->Swap(&run);
    next(std::move(response));
  });
  auto described =
      then<run::state>(std::move(wrapped), [from](const run::state& state, reply<v1::Run> next) {
        describe(from, state, std::move(next));
      });
  from.engine->watch({from.team, id}, after, wait_ms, std::move(described));
}

template <class Response>
reply<actors::answer> with_sequence(reply<Response> done) {
  return then<actors::answer>(std::move(done),
                              [](const actors::answer& given, reply<Response> next) {
                                Response response;
                                response.set_sequence(given.sequence);
                                next(std::move(response));
                              });
}

template <class Request, class Response>
status change(const call& from, const Request& request, run::action what, reply<Response>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(check_run_id(request.run()));
  from.engine->change({from.team, request.run()},
                      command_of(from, std::move(what), request.request_id()),
                      with_sequence(std::move(done)));
  return {};
}

status check_event(const std::string& name) {
  if (workflow::is_name(name)) return {};
  return invalid(
      "`", plain_line(clip(name, 140)),
      "` cannot be the name of an event, which is one word; `stet status RUN` lists them");
}

template <class Request>
std::string id_for(const call& from, const Request& request) {
  if (!request.id().empty()) return request.id();
  const std::string sender = from.badge ? cat(from.badge->principal, '\0') : "";
  return hex(sha256(cat(from.team, "/", sender), request.request_id()).substr(0, 8));
}

/// A start, with only what the request says of the run's worker.
template <class Request>
result<run::start> start_for_worker(const call& from, const Request& request) {
  STET_TRY(check_has_runs(from));
  run::start asked{.own_worker = request.own_worker(),
                   .tended = request.own_worker() || request.works()};
  if (!asked.tended) return asked;
  STET_TRY(check_serves(from, team::every_queue));
  v1::Worker& caller = asked.caller.emplace();
  *caller.mutable_offers() = request.offers();
  *caller.mutable_labels() = request.labels();
  STET_TRY(check_offer(caller));
  return asked;
}

std::string tree_or_empty(const std::string& digest) {
  return digest.empty() ? std::string(empty_digest) : digest;
}

}  // namespace

v1::Actor actor_of(const call& from) {
  if (from.agent) return run::actor(v1::Actor::KIND_AGENT, from.agent->address());
  if (from.task) return run::actor(v1::Actor::KIND_TASK, from.task->task());
  if (!from.badge)
    return run::actor(v1::Actor::KIND_USER,
                      from.on_behalf_of.empty() ? "local" : from.on_behalf_of);
  v1::Actor user = run::actor(v1::Actor::KIND_USER, from.badge->principal);
  *user.mutable_rights() = from.badge->rights;
  return user;
}

run::command command_of(const call& from, run::action what, const std::string& request_id) {
  run::command made{std::move(what), actor_of(from), request_id, from.request_digest};
  if (!from.badge) return made;
  v1::Sponsor sponsor;
  sponsor.set_token(from.badge->token_hash.substr(0, team::token_id_digits));
  sponsor.mutable_names()->Add(from.badge->names.begin(), from.badge->names.end());
  if (!sponsor.token().empty() && from.badge->rights.views())
    sponsor.add_names(from.badge->principal);
  made.sponsor = std::make_shared<const v1::Sponsor>(std::move(sponsor));
  return made;
}

std::string run_id_for(const call& from, const v1::StartRequest& request) {
  return id_for(from, request);
}
std::string run_id_for(const call& from, const v1::ForkRequest& request) {
  return id_for(from, request);
}

status serve(const call& from, v1::StartRequest request, reply<v1::StartResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  if (request.workflow_case() == v1::StartRequest::WORKFLOW_NOT_SET) {
    return invalid("give the workflow, as `definition`, `definition_digest` or `named`");
  }
  const std::string id = run_id_for(from, request);
  STET_TRY(check_own_id(id));

  run::start asked = STET_TRY(start_for_worker(from, request));
  asked.terms.set_priority(request.priority());
  asked.definition = request.definition_digest();
  asked.input = STET_TRY(json_field(from, "input_json", request.input_json()));
  asked.base = tree_or_empty(request.base());
  asked.files = tree_or_empty(request.files());
  asked.source = request.source();
  std::optional<v1::Definition> definition;
  if (request.has_definition()) definition = std::move(*request.mutable_definition());
  auto await = [from, id, wait_ms = request.wait_ms()](const actors::answer&,
                                                       reply<v1::StartResponse> next) {
    from.give_way();
    answer_with_run(from, id, only_the_end, wait_ms, std::move(next));
  };
  auto start = [from, id, request_id = request.request_id()](run::start ready,
                                                             std::optional<v1::Definition> given,
                                                             reply<actors::answer> next) {
    from.engine->start_run({from.team, id}, command_of(from, std::move(ready), request_id),
                           std::move(given), std::move(next), std::bind_front(find_workers, from));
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
  find_in_catalog(from, request.named(),
                  then<v1::NamedWorkflow>(std::move(started), std::move(start_named)));
  return {};
}

status serve(const call& from, const v1::ForkRequest& request, reply<v1::ForkResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(check_run_id(request.source()));
  const std::string id = run_id_for(from, request);
  STET_TRY(check_own_id(id));
  run::command asked =
      command_of(from, STET_TRY(start_for_worker(from, request)), request.request_id());
  auto describe = [from, id](const actors::answer& /*given*/, reply<v1::ForkResponse> next) {
    answer_with_run(from, id, 0, 0, std::move(next));
  };
  from.engine->fork({from.team, id}, request, std::move(asked),
                    then<actors::answer>(std::move(done), std::move(describe)));
  return {};
}

status serve(const call& from, const v1::EraseRequest& request, reply<v1::EraseResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(check_run_id(request.run()));
  const run::key run{from.team, request.run()};
  auto erase = [from, run, request](const run::state& /*now*/, reply<v1::EraseResponse> next) {
    run::erase asked{request.reason(), request.with_descendants()};
    from.engine->change(run, command_of(from, std::move(asked), request.request_id()),
                        with_sequence(std::move(next)));
  };
  // A run that has only just ended still has letters to send.
  constexpr std::uint32_t patience_ms = 5000;
  from.engine->await(
      run, [](const run::state& now) { return !now.ended() || now.outbox.size() == 0; },
      patience_ms, then<run::state>(std::move(done), std::move(erase)));
  return {};
}

status serve(const call& from, const v1::SweepRequest& /*request*/,
             reply<v1::SweepResponse>& done) {
  auto drop_live_output = [from](v1::SweepResponse swept, reply<v1::SweepResponse> next) {
    from.server->live().tidy([&](const run::key& root) {
      const auto loaded = from.node().views.load(root);
      return loaded && loaded->state.place->erased();
    });
    next(std::move(swept));
  };
  from.engine->sweep(from.team,
                     then<v1::SweepResponse>(std::move(done), std::move(drop_live_output)));
  return {};
}

status serve(const call& from, const v1::GetRequest& request, reply<v1::GetResponse>& done) {
  STET_TRY(check_run_id(request.run()));
  answer_with_run(from, request.run(), 0, 0, std::move(done));
  return {};
}

status serve(const call& from, const v1::WatchRequest& request, reply<v1::WatchResponse>& done) {
  STET_TRY(check_stream_id(request.run()));
  answer_with_run(from, request.run(), request.until_end() ? only_the_end : request.after(),
                  request.wait_ms(), std::move(done));
  return {};
}

status serve(const call& from, const v1::SignalRequest& request, reply<v1::SignalResponse>& done) {
  value data = STET_TRY(json_field(from, "data_json", request.data_json()));
  STET_TRY(check_event(request.event()));
  return change(from, request,
                run::signal{request.event(), std::move(data), from.task, request.subject()}, done);
}

status serve(const call& from, const v1::PauseRequest& request, reply<v1::PauseResponse>& done) {
  return change(from, request, run::pause(), done);
}

status serve(const call& from, const v1::ResumeRequest& request, reply<v1::ResumeResponse>& done) {
  return change(from, request, run::resume(), done);
}

status serve(const call& from, const v1::CancelRequest& request, reply<v1::CancelResponse>& done) {
  return change(from, request, run::cancel{request.reason()}, done);
}

status serve(const call& from, const v1::WaiveRequest& request, reply<v1::WaiveResponse>& done) {
  return change(from, request,
                run::waive{request.claim(), request.reason(), request.subject(), from.task}, done);
}

status serve(const call& from, const v1::AmendRequest& request, reply<v1::AmendResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(check_run_id(request.run()));
  if (request.files().empty()) return invalid("give the new contract, as the first of `files`");
  v1::Definition amendment;
  *amendment.mutable_files() = request.files();
  from.engine->amend({from.team, request.run()},
                     command_of(from, run::amend{.reason = request.reason(), .sender = from.task},
                                request.request_id()),
                     std::move(amendment), with_sequence(std::move(done)));
  return {};
}

status serve(const call& from, const v1::PinRequest& request, reply<v1::PinResponse>& done) {
  return change(from, request, run::pin{!request.unpin(), request.reason()}, done);
}

status serve(const call& from, const v1::DecideRequest& request, reply<v1::DecideResponse>& done) {
  const run::key stream{from.team, std::string(run::run_asking(request.question()))};
  if (!check_stream_id(stream.id))
    return fail(errc::not_found, "there is no request `", plain_line(clip(request.question(), 140)),
                "`; `stet inbox` shows their ids, such as RUN:12");
  STET_TRY(check_event(request.event()));
  value data = STET_TRY(json_field(from, "data_json", request.data_json()));
  STET_TRY(check_request_id(request.request_id()));
  run::respond asked{request.question(), request.event(),
                     request.reason(),   request.brief(),
                     std::move(data),    {request.take().begin(), request.take().end()}};
  // An answer that is a reply to mail leaves the inbox once it has arrived.
  auto await = [from, stream](const actors::answer& given, reply<actors::answer> next) {
    await_letters(from, stream, given.sequence,
                  [given, next = std::move(next)](const result<run::state>& /*after*/) mutable {
                    next(given);
                  });
  };
  from.engine->change(stream, command_of(from, std::move(asked), request.request_id()),
                      then<actors::answer>(with_sequence(std::move(done)), std::move(await)));
  return {};
}

}  // namespace stet::api
