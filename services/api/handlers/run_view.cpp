#include "services/api/handlers/run_view.hpp"

#include "core/run/attempts/assignment.hpp"

namespace stet::api {
namespace {

/// Only the node that hears from the workers knows which are about, and what they last printed. If
/// it cannot say, the run is shown without that.
void ask_dispatching_node(const call_context& call, v1::Run run, reply<v1::Run> done) {
  result<actors::route> way = call.node().owned.route_to(call.node().owned.dispatch_partition());
  if (!way || call.forwarded) {
    done(std::move(run));
    return;
  }
  v1::GetRequest request;
  request.set_run(run.id());
  auto merge = [run = std::move(run),
                done = std::move(done)](result<v1::GetResponse> there) mutable {
    // That node has caught up too, so its whole answer is as good.
    done(there && there->run().sequence() >= run.sequence() ? std::move(*there->mutable_run())
                                                            : std::move(run));
  };
  call.server->peers().call<v1::GetResponse>(*std::move(way), call.team, request,
                                             std::chrono::seconds(1), std::move(merge));
}

}  // namespace

void describe(const call_context& call, const run::state& state, reply<v1::Run> done) {
  v1::Run run = run_view::describe(state);
  bool has_unfinished = false;
  for (v1::Run::Task& task : *run.mutable_tasks()) {
    const v1::TaskRow* row = state.tasks.find(task.name());
    has_unfinished = has_unfinished || run::is_unfinished(*row);
    if (row->status() == v1::TASK_STATUS_RUNNING) {
      task.set_last_line(call.server->live().last_line(call.team, run::attempt_of(state, *row)));
    }
  }
  if (!has_unfinished) {
    done(std::move(run));
    return;
  }
  if (!call.node().owned.dispatches()) {
    ask_dispatching_node(call, std::move(run), std::move(done));
    return;
  }
  auto mark = [run = std::move(run)](const std::vector<std::string>& names,
                                     reply<v1::Run> next) mutable {
    for (v1::Run::Task& task : *run.mutable_tasks()) {
      task.set_unattended(std::ranges::binary_search(names, task.name()));
    }
    next(std::move(run));
  };
  call.engine->find_unattended(state,
                               then<std::vector<std::string>>(std::move(done), std::move(mark)));
}

}  // namespace stet::api
