// Workflows and trees, for clients that read neither YAML nor folders.

#include "actors/attempts/stored_trees.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

using description = v1::DescribeResponse;

template <class Texts>
void fill(google::protobuf::RepeatedPtrField<std::string>* field, const Texts& texts) {
  field->Add(texts.begin(), texts.end());
}

void describe_part(const workflow::task& task, description::Task& message) {
  message.set_name(task.name);
  message.set_role(task.child.empty() ? task.role->name : "");
  fill(message.mutable_needs(), std::set(task.needs.begin(), task.needs.end()));
  message.set_optional(task.optional);
  message.set_edits(task.edits);
  if (task.condition) message.set_condition(task.condition->source);
  if (task.for_each) message.set_for_each(task.for_each->list.source);
  message.set_child(task.child);
  message.set_effect(task.effect);
}

void describe_part(const workflow::cell_route& route, description::Route& message) {
  message.set_event(std::string(route.event));
  message.set_to(route.way->to);
  if (route.way->guard) message.set_guard(route.way->guard->source);
  fill(message.mutable_by(), route.way->by);
  message.set_approves(route.way->approves);
  message.set_description(route.way->description);
}

void describe_part(const workflow::state& state, description::State& message) {
  message.set_name(state.name);
  if (state.parent != nullptr) message.set_parent(state.parent->name);
  if (state.initial != nullptr) message.set_initial(state.initial->name);
  for (const workflow::task* each : state.tasks) describe_part(*each, *message.add_tasks());
  message.set_judges(state.judges);
  if (state.decider) message.set_decider(state.decider->role->name);
  message.set_max_visits(state.max_visits.value_or(0));
  message.set_timeout_ms(state.timeout.value_or(duration()) / std::chrono::milliseconds(1));
  for (const workflow::cell_route& each : workflow::routes_of(state))
    describe_part(each, *message.add_routes());
}

void describe_part(const evidence::claim& claim, description::Claim& message) {
  message.set_name(claim.name);
  message.set_expression(claim.that.source);
  message.set_description(claim.description);
  message.set_optional(claim.optional);
  message.set_at(claim.at);
  fill(message.mutable_evidence(), claim.reads);
}

void describe_part(const evidence::source& source, description::Source& message) {
  message.set_name(source.name);
  message.set_format(source.format);
  fill(message.mutable_tasks(), source.tasks);
  message.set_optional(source.optional);
  if (source.compare) fill(message.mutable_higher_is_better(), source.compare->higher_is_better);
}

void describe_part(const subject::entry& entry, v1::ChangesResponse::Entry& message) {
  if (entry.type == subject::entry::kind::link) {
    message.set_link(valid_utf8(entry.content));
    return;
  }
  message.mutable_content()->set_digest(entry.content);
  message.mutable_content()->set_size(entry.size);
  message.set_executable(entry.type == subject::entry::kind::executable);
}

result<v1::DescribeResponse> describe_workflow(const call_context& call,
                                               const v1::DescribeRequest& request) {
  const formats::workflow_ptr flow =
      STET_TRY(call.node().workflows.load_stored(call.team, request.definition()));
  description response;
  response.set_name(flow->name);
  response.set_initial(flow->initial->name);
  for (const workflow::state* each : flow->all_states())
    describe_part(*each, *response.add_states());
  for (const evidence::claim& each : flow->contract.claims)
    describe_part(each, *response.add_claims());
  for (const evidence::source& each : std::views::values(flow->contract.sources))
    describe_part(each, *response.add_evidence());
  return response;
}

result<v1::ChangesResponse> list_changes(const call_context& call,
                                         const v1::ChangesRequest& request) {
  constexpr std::uint64_t page_size = 1000;
  const std::vector<subject::change> all = STET_TRY(
      actors::stored_trees(call.node().artifacts, call.team).diff(request.from(), request.to()));
  v1::ChangesResponse response;
  response.set_total(all.size());
  for (const subject::change& each : all |
                                         std::views::drop(std::min(request.offset(), all.size())) |
                                         std::views::take(page_size)) {
    v1::ChangesResponse::File& file = *response.add_files();
    file.set_path(valid_utf8(each.path));
    if (each.before) describe_part(*each.before, *file.mutable_before());
    if (each.after) describe_part(*each.after, *file.mutable_after());
  }
  return response;
}

}  // namespace

STET_ROW(Workflows::Describe, describe_workflow, who::viewers, tasks_may::not_call,
         served_by::any_node, consistency::local, ordinary);
STET_ROW(History::Changes, list_changes, who::viewers, tasks_may::not_call, served_by::any_node,
         consistency::local, ordinary);

}  // namespace stet::api
