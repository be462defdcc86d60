// Workflows and trees, for clients that read neither YAML nor folders.

#include "actors/stored_trees.hpp"
#include "base/text.hpp"
#include "services/api/call_context.hpp"

namespace stet::api {
namespace {

using description = v1::DescribeResponse;

template <class Texts>
void fill(google::protobuf::RepeatedPtrField<std::string>* into, const Texts& texts) {
  into->Add(texts.begin(), texts.end());
}

void describe(const workflow::task& task, description::Task& into) {
  into.set_name(task.name);
  into.set_role(task.child.empty() ? task.role->name : "");
  fill(into.mutable_needs(), std::set(task.needs.begin(), task.needs.end()));
  into.set_optional(task.optional);
  into.set_edits(task.edits);
  if (task.condition) into.set_condition(task.condition->source);
  if (task.for_each) into.set_for_each(task.for_each->list.source);
  into.set_child(task.child);
  into.set_effect(task.effect);
}

void describe(const workflow::cell_route& route, description::Route& into) {
  into.set_event(std::string(route.event));
  into.set_to(route.way->to);
  if (route.way->guard) into.set_guard(route.way->guard->source);
  fill(into.mutable_by(), route.way->by);
  into.set_approves(route.way->approves);
  into.set_description(route.way->description);
}

void describe(const workflow::state& state, description::State& into) {
  into.set_name(state.name);
  if (state.parent != nullptr) into.set_parent(state.parent->name);
  if (state.initial != nullptr) into.set_initial(state.initial->name);
  for (const workflow::task* each : state.tasks) describe(*each, *into.add_tasks());
  into.set_judges(state.judges);
  if (state.decider) into.set_decider(state.decider->role->name);
  into.set_max_visits(state.max_visits.value_or(0));
  into.set_timeout_ms(state.timeout.value_or(duration()) / std::chrono::milliseconds(1));
  for (const workflow::cell_route& each : workflow::routes_of(state))
    describe(each, *into.add_routes());
}

void describe(const evidence::claim& claim, description::Claim& into) {
  into.set_name(claim.name);
  into.set_expression(claim.that.source);
  into.set_description(claim.description);
  into.set_optional(claim.optional);
  into.set_at(claim.at);
  fill(into.mutable_evidence(), claim.reads);
}

void describe(const evidence::source& source, description::Source& into) {
  into.set_name(source.name);
  into.set_format(source.format);
  fill(into.mutable_tasks(), source.tasks);
  into.set_optional(source.optional);
  if (source.compare) fill(into.mutable_higher_is_better(), source.compare->higher_is_better);
}

void describe(const subject::entry& entry, v1::ChangesResponse::Entry& into) {
  if (entry.type == subject::entry::kind::link) {
    into.set_link(valid_utf8(entry.content));
    return;
  }
  into.mutable_content()->set_digest(entry.content);
  into.mutable_content()->set_size(entry.size);
  into.set_executable(entry.type == subject::entry::kind::executable);
}

}  // namespace

result<v1::DescribeResponse> serve(const call& from, const v1::DescribeRequest& request) {
  const formats::workflow_ptr flow =
      STET_TRY(from.node().workflows.load(from.team, request.definition()));
  description response;
  response.set_name(flow->name);
  response.set_initial(flow->initial->name);
  for (const workflow::state* each : flow->all_states()) describe(*each, *response.add_states());
  for (const evidence::claim& each : flow->contract.claims) describe(each, *response.add_claims());
  for (const evidence::source& each : std::views::values(flow->contract.sources))
    describe(each, *response.add_evidence());
  return response;
}

result<v1::ChangesResponse> serve(const call& from, const v1::ChangesRequest& request) {
  constexpr std::uint64_t page_size = 1000;
  const std::vector<subject::change> all = STET_TRY(
      actors::stored_trees(from.node().artifacts, from.team).diff(request.from(), request.to()));
  v1::ChangesResponse response;
  response.set_total(all.size());
  for (const subject::change& each : all |
                                         std::views::drop(std::min(request.offset(), all.size())) |
                                         std::views::take(page_size)) {
    v1::ChangesResponse::File& file = *response.add_files();
    file.set_path(valid_utf8(each.path));
    if (each.before) describe(*each.before, *file.mutable_before());
    if (each.after) describe(*each.after, *file.mutable_after());
  }
  return response;
}

}  // namespace stet::api
