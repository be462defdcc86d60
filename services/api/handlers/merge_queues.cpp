#include "services/api/handlers/operations.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

result<stream::key> merge_queue_named(const call_context& call, const std::string& id) {
  if (stream::kind_of(id) != stream::kind::merge_queue)
    return invalid("a merge queue's id starts with `", stream::id_of_merge_queue(""), "`");
  STET_TRY(check_stream_id(id));
  return stream::key{call.team, id};
}

result<v1::ListQueuesResponse> list_merge_queues(const call_context& call,
                                                 const v1::ListQueuesRequest& request) {
  constexpr std::size_t size = 1000;
  const auto found = STET_TRY(call.node().views.merge_queues(call.team, request.page(), size));
  v1::ListQueuesResponse response;
  response.mutable_queues()->Add(found.entries.begin(), found.entries.end());
  response.set_next_page(found.next.value_or(""));
  return response;
}

result<v1::GetQueueResponse> get_merge_queue(const call_context& call,
                                             const v1::GetQueueRequest& request) {
  constexpr int most_runs = 1000;
  if (request.runs_size() > most_runs) return invalid("ask about at most ", most_runs, " runs");
  const stream::key key = STET_TRY(merge_queue_named(call, request.queue()));
  const auto state = STET_TRY(call.node().views.state_of<merge_queue::state>(key));
  v1::GetQueueResponse response;
  response.set_sequence(state.head->sequence());
  *response.mutable_state() = *state.queue;
  for (std::string& run : merge_queue::next_batch(*state.queue)) response.add_next(std::move(run));
  for (const std::string& run : request.runs()) {
    if (merge_queue::is_queued(*state.queue, run)) continue;
    if (const auto stored = STET_TRY(call.node().views.fact(key, merge_queue::landing_key(run))))
      response.add_landings()->ParseFromString(*stored);
  }
  return response;
}

/// The queue takes no client's word on a run.
result<v1::QueueStep> with_facts_of_runs(const call_context& call, v1::QueueStep step) {
  if (step.has_begin()) STET_TRY(check_own_id(step.begin().proof()));
  if (!step.has_add() && !step.has_judge()) return step;
  const std::string id = step.has_add() ? step.add().change().run() : step.judge().proof();
  STET_TRY(check_own_id(id));
  const run::state run = STET_TRY(call.node().views.state_of({call.team, id}));
  if (!run.exists()) return stream::no_such_stream(id);
  const v1::RunEnded& end = run.place->end();
  const bool is_accepted = end.outcome() == v1::OUTCOME_ACCEPTED;
  if (step.has_add() ? !is_accepted : !run.ended())
    return fail(errc::failed_precondition, "the run `", id, "` ",
                run.ended() ? "is not accepted" : "has not ended");
  if (step.has_add()) {
    // Under its first run's name the work lands once, however often it has been mended.
    v1::QueuedChange& named = *step.mutable_add()->mutable_change();
    named.set_run(run.origin->has_rework() ? run.origin->rework().root() : id);
    named.set_rework(run.origin->has_rework() ? id : "");
    return step;
  }
  step.mutable_judge()->set_is_proved(is_accepted);
  step.set_subject(run.place->subject().digest());
  return step;
}

status step_merge_queue(const call_context& call, v1::StepQueueRequest request,
                        reply<v1::StepQueueResponse>& done) {
  constexpr std::size_t largest_step = 64 * kib;
  STET_TRY(check_has_runs(call));
  STET_TRY(check_request_id(request.request_id()));
  if (request.ByteSizeLong() > largest_step)
    return invalid("a step is at most ", format_size(largest_step));
  const stream::key key = STET_TRY(merge_queue_named(call, request.queue()));
  auto take = [call, key, id = request.request_id()](v1::QueueStep step,
                                                     reply<actors::answer> next) {
    call.engine->change(key,
                        command_of(call, aggregates::action_for(key.kind, std::move(step)), id),
                        std::move(next));
  };
  call.node().offload(
      then<v1::QueueStep>(with_sequence(std::move(done)), std::move(take)),
      [call, step = std::move(*request.mutable_step())] { return with_facts_of_runs(call, step); });
  return {};
}

placement merge_queue_owner(const call_context& call, const v1::StepQueueRequest& request) {
  return owner_of(call, request.queue());
}

}  // namespace

STET_ROW(MergeQueues::ListQueues, list_merge_queues, who::viewers, tasks_may::not_call,
         served_by::any_node, consistency::caught_up, ordinary);
STET_ROW(MergeQueues::GetQueue, get_merge_queue, who::viewers, tasks_may::not_call,
         served_by::any_node, consistency::caught_up, ordinary);
STET_ROW(MergeQueues::StepQueue, step_merge_queue, who::operators, tasks_may::not_call,
         merge_queue_owner, consistency::caught_up, ordinary);

}  // namespace stet::api
