#include "actors/streams/editor.hpp"

#include "actors/attempts/stored_trees.hpp"
#include "core/run/attempts/assignment.hpp"

namespace stet::actors {

void editor::handle(request_ptr job) {
  const v1::Result* brought = job->unexamined.get();
  const run::state& run = stored_->state.run();
  if (brought != nullptr && run::awaits_result(run, brought->attempt()))
    return examine(std::move(job));
  if (brought != nullptr && !brought->subject().empty() && run.exists())
    return check_late_edit(std::move(job));
  if (brought != nullptr && brought->has_usage())
    job->command.find<run::finish>()->usage = brought->usage();
  decide(std::move(job));
}

void editor::examine(request_ptr job) {
  const run::state& state = stored_->state.run();
  const std::string& task = job->unexamined->attempt().task();
  delivery input{.team = key_.team,
                 .flow = flow_,
                 .task = &flow_->task_for(task),
                 .run = state,
                 .result = std::move(job->unexamined)};
  begin_preparation();
  examiners_.hand_over(std::move(input), address_of(this).reply_to<run::finish>(
                                             &editor::on_examined, std::move(job)));
}

void editor::check_late_edit(request_ptr job) {
  const v1::Result late = *std::exchange(job->unexamined, nullptr);
  auto check = [&host = node_, team = key_.team,
                known = stored_->state.run().place->subject().digest(),
                late]() -> result<run::finish> {
    run::finish made{late.attempt()};
    made.end.set_ending(v1::ENDING_INTERRUPTED);
    if (late.has_usage()) made.usage = late.usage();
    if (late.subject() != known && check_edit(host.artifacts, team, known, late.subject()))
      made.left = late.subject();
    return made;
  };
  begin_preparation();
  node_.offload(address_of(this).reply_to<run::finish>(&editor::on_examined, std::move(job)),
                std::move(check));
}

void editor::on_examined(request_ptr job, result<run::finish> examined) {
  if (examined) *job->command.find<run::finish>() = std::move(*examined);
  end_preparation(std::move(job), examined ? status() : examined.failure());
}

}  // namespace stet::actors
