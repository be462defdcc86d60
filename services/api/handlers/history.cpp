#include "core/run/attempts/assignment.hpp"
#include "services/api/handlers/run_view.hpp"
#include "services/api/routing/method_row.hpp"
#include "services/narration/narration.hpp"

namespace stet::api {
namespace {

constexpr std::size_t page_bytes = mib;

result<run::state> load(const call_context& call, const std::string& id) {
  STET_TRY(check_stream_id(id));
  const aggregates::any_state state = STET_TRY(call.node().views.load({call.team, id})).state;
  if (!state->exists()) return stream::no_such_stream(id);
  return state.run();
}

/// Looks for the attempt that an `OutputRequest` means, and for how it ended.
class attempt_search {
 public:
  explicit attempt_search(const v1::AttemptId& wanted) : wanted_(wanted) {}

  std::optional<v1::AttemptId> found;
  v1::Blob transcript;

  template <class Event>
  void consider(const Event& event, const v1::AttemptEnd& end) {
    if (event.task() != wanted_.task() || end.attempt() == 0) return;
    if (wanted_.visit() != event.visit()) return;
    if (wanted_.attempt() != 0 && wanted_.attempt() != end.attempt()) return;
    found = wanted_;
    found->set_attempt(end.attempt());
    transcript = end.transcript();
  }

  void consider(const v1::AttemptStarted& started) {
    v1::AttemptEnd not_yet;
    not_yet.set_attempt(started.attempt());
    consider(started, not_yet);
  }

 private:
  const v1::AttemptId& wanted_;
};

result<v1::LogResponse> read_log(const call_context& call, const v1::LogRequest& request) {
  if (request.run() == stream::team_id) STET_TRY(check_permission(call, who::administrators));
  STET_TRY(check_stream_id(request.run()));
  const stream::key stream{call.team, request.run()};
  v1::LogResponse response;
  std::size_t bytes = 0;
  const auto add_commits = [&](std::string_view commits) {
    response.mutable_commits()->append(commits);
    return (bytes += commits.size()) < page_bytes;
  };
  const auto add_entry = [&](events::stored_event& stored) {
    v1::LogResponse::Entry& entry = *response.add_entries();
    entry.mutable_event()->Swap(&stored.event);
    // It is for the audit, which reads the stored bytes.
    entry.mutable_event()->clear_cause();
    entry.set_hash(hex(stored.hash));
    bytes += stored.bytes.size();
    if (request.with_stored()) entry.set_stored(std::move(stored.bytes));
    return bytes < page_bytes;
  };
  projections::views& views = call.node().views;
  STET_TRY(request.as_commits() ? views.read_commits(stream, request.after(), add_commits)
                                : views.read_events(stream, request.after(), add_entry));
  if (bytes == 0) STET_TRY(load(call, request.run()));
  response.set_is_last(bytes < page_bytes);
  if (request.with_narration()) narration::add_narrations(response);
  return response;
}

result<v1::ReplayResponse> replay_run(const call_context& call, const v1::ReplayRequest& request) {
  STET_TRY(check_run_id(request.run()));
  const run::state now = STET_TRY(load(call, request.run()));
  if (request.to() > now.head->sequence())
    return invalid("the run has only ", counted(now.head->sequence(), "event"), "; `stet log ",
                   request.run(), "` shows them");
  run::state then;
  stream::index_entries unused;
  STET_TRY(call.node().views.read_events({call.team, request.run()}, 0, [&](const auto& stored) {
    run::evolve(then, stored.event, unused);
    unused.clear();
    return stored.event.sequence() != request.to();
  }));
  v1::ReplayResponse response;
  v1::Run& run = *response.mutable_run() = run_view::describe(then);
  run.set_erased(now.place->erased());
  if (run.erased()) run_view::drop_artifacts(run);
  return response;
}

result<v1::OutputResponse> read_output(const call_context& call, const v1::OutputRequest& request) {
  v1::AttemptId wanted = request.attempt();
  const run::state state = STET_TRY(load(call, wanted.run()));
  if (state.place->erased()) return stream::refusal_of_erased(wanted.run());
  const v1::TaskRow* row = state.tasks.find(wanted.task());
  // An element that has finished is only in the log.
  const bool is_folded = row == nullptr && workflow::index_in(wanted.task());
  if (is_folded) row = state.tasks.find(workflow::task_name_in(wanted.task()));
  if (row == nullptr) {
    std::vector<std::string> begun;
    for (const auto& each : state.tasks) begun.push_back(each->name());
    return fail(errc::not_found, "the run has not begun a task `", clip(wanted.task(), 140), "`",
                suggest(wanted.task(), begun));
  }
  std::string child = row->child().run();
  const auto is_a_run = [&] {
    return fail(errc::not_found, "`", wanted.task(), "` is the run `", child,
                "`; see `stet status ", child, "`");
  };
  if (!child.empty()) return is_a_run();
  if (row->has_fan() && !is_folded)
    return fail(errc::not_found, "each element of `", row->name(),
                "` has its own output; name one, such as '", row->name(), "[0]'");
  if (request.base() || wanted.visit() == 0) wanted.set_visit(request.base() ? 0 : row->visit());

  attempt_search search(wanted);
  // Once its pairings are over, the task's result is that of its first attempt.
  const bool shows_first =
      row->queued().has_pairing() && row->status() == v1::TASK_STATUS_SUCCEEDED;
  if (!shows_first) search.consider(row->attempt());
  if (!shows_first && row->abandoned().end().attempt() == row->attempt().attempt()) {
    search.consider(row->abandoned(), row->abandoned().end());
  }
  if (!run::is_unfinished(*row)) search.consider(row->result(), row->result().end());

  if (row->status() == v1::TASK_STATUS_JOINING)
    search.consider(row->plan().result(), row->plan().result().end());

  v1::OutputResponse response;
  const bool is_current = !is_folded && wanted.visit() == row->visit() && wanted.attempt() == 0;
  if (!search.found && is_current) {
    response.set_running(run::is_unfinished(*row));
    return response;
  }
  if (!search.found) {
    STET_TRY(call.node().views.read_events({call.team, wanted.run()}, 0, [&](const auto& stored) {
      const v1::Event& event = stored.event;
      if (event.child_started().task() == wanted.task()) child = event.child_started().run();
      const v1::TaskQueued& queued = event.task_queued();
      if (wanted.attempt() == 0 && queued.has_pairing() && queued.task() == wanted.task() &&
          queued.visit() == wanted.visit())
        return false;
      search.consider(event.attempt_started());
      search.consider(event.attempt_abandoned(), event.attempt_abandoned().end());
      search.consider(event.task_finished(), event.task_finished().end());
      return true;
    }));
  }
  if (!child.empty()) return is_a_run();
  if (!search.found) {
    return fail(errc::not_found, "`", wanted.task(), "` had no such attempt in visit ",
                wanted.visit(), "; `stet log ", wanted.run(), "` shows them");
  }

  const v1::AttemptId& attempt = *response.mutable_attempt() = *search.found;
  const v1::Blob& transcript = search.transcript;
  response.set_running(run::is_running(state, attempt));
  if (transcript.has_artifact()) {
    response.set_data(STET_TRY(call.node().artifacts.read(call.team, transcript.artifact().digest(),
                                                          request.offset(), page_bytes)));
  } else if (size_of(transcript) > 0) {
    response.set_data(
        std::string(bytes_of(transcript).substr(std::min(request.offset(), size_of(transcript)))));
  } else {
    response.set_data(
        STET_TRY(call.server->live().read(call.team, attempt, request.offset(), page_bytes)));
  }
  return response;
}

result<token_check> tasks_may_read_own_output(const call_context& call,
                                              const v1::OutputRequest& request) {
  return if_own_run(call, request.attempt().run(), token_check::alive_and_nothing_hidden);
}

}  // namespace

STET_ROW(Runs::Log, read_log, who::viewers, tasks_may::read_own_run, served_by::any_node,
         consistency::caught_up, {.keeps_stand_ins = true});
STET_ROW(History::Replay, replay_run, who::viewers, tasks_may::not_call, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Runs::Output, read_output, who::viewers, tasks_may_read_own_output, served_by::dispatcher,
         consistency::caught_up, {.keeps_stand_ins = true});

}  // namespace stet::api
