#include "services/cli/output/records.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "services/cli/output/summary.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

/// One value of a field; `index` is -1 unless the field is repeated.
value field_value(const Message& message, const FieldDescriptor* field, int index) {
  const auto& read = *message.GetReflection();
  const bool one = index < 0;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return record_by_schema(one ? read.GetMessage(message, field)
                                  : read.GetRepeatedMessage(message, field, index));
    case FieldDescriptor::CPPTYPE_STRING:
      return valid_utf8(one ? read.GetString(message, field)
                            : read.GetRepeatedString(message, field, index));
    case FieldDescriptor::CPPTYPE_UINT64:
      return one ? read.GetUInt64(message, field) : read.GetRepeatedUInt64(message, field, index);
    case FieldDescriptor::CPPTYPE_ENUM:
      return or_null(word(*field->enum_type(), read.GetEnumValue(message, field)));
    case FieldDescriptor::CPPTYPE_DOUBLE: return read.GetDouble(message, field);
    case FieldDescriptor::CPPTYPE_BOOL: return read.GetBool(message, field);
    case FieldDescriptor::CPPTYPE_INT32: return read.GetInt32(message, field);
    case FieldDescriptor::CPPTYPE_UINT32: return read.GetUInt32(message, field);
    case FieldDescriptor::CPPTYPE_INT64: return read.GetInt64(message, field);
    default: return {};
  }
}

value map_of(const google::protobuf::RepeatedPtrField<v1::Label>& labels) {
  value::map all;
  for (const v1::Label& each : labels) all[each.name()] = each.value();
  return all;
}

/// Facts that are too large to ride in the run are null for a task, which may fetch no artifact.
result<value> facts_in(client::client& api, const v1::Payload& payload) {
  result<value> facts = client::download(api, payload);
  return facts || facts.failure().code != errc::permission_denied ? std::move(facts) : value();
}

result<value> record_of_evidence(client::client& api, const v1::Evidence& made) {
  value::map record = {{"task", made.task()},
                       {"visit", made.visit()},
                       {"attempt", made.attempt()},
                       {"subject", made.subject()},
                       {"findings", list_of(made.findings(), record_by_schema)},
                       {"comparison", {}}};
  record["facts"] = STET_TRY(facts_in(api, made.facts()));
  record["change"] = STET_TRY(facts_in(api, made.proof().change()));
  if (!made.has_comparison()) return record;
  const v1::Comparison& compared = made.comparison();
  const value facts = STET_TRY(facts_in(api, compared.facts()));
  record["comparison"] = value::map{{"result", facts["result"]},
                                    {"reason", facts["reason"]},
                                    {"metrics", facts["metrics"].fields_or_none()},
                                    {"baseline", or_null(word(compared.baseline()))},
                                    {"run", or_null(compared.run())},
                                    {"cohort", map_of(made.cohort())},
                                    {"left_out", list_of(compared.left_out(), record_by_schema)}};
  return record;
}

/// Returns who caused an event: `engine`, or a kind and a name, such as `worker:3f2a`.
std::string name_of(const v1::Actor& actor) {
  return cat(word(actor.kind()), actor.name().empty() ? "" : ":", actor.name());
}

value record_of_waiver(const v1::Waiver& waiver) {
  return value::map{{"claim", waiver.claim()},
                    {"subject", waiver.subject()},
                    {"reason", waiver.reason()},
                    {"by", name_of(waiver.by())},
                    {"role", waiver.by().role()}};
}

value record_of_fan(const v1::Fan& fan) {
  return value::map{{"count", fan.count()},
                    {"succeeded", fan.succeeded()},
                    {"failed", fan.failed()},
                    {"skipped", fan.skipped()}};
}

value record_of_task(const v1::Run::Task& task) {
  return value::map{{"name", task.name()},
                    {"role", or_null(task.role())},
                    {"queue", or_null(task.queue())},
                    {"status", word(task.status())},
                    {"visit", task.visit()},
                    {"attempt", task.attempt()},
                    {"started", time_or_null(task.started_us())},
                    {"finished", time_or_null(task.finished_us())},
                    {"reason", or_null(task.reason())},
                    {"worker", or_null(task.worker())},
                    {"labels", map_of(task.labels())},
                    {"last_line", or_null(task.last_line())},
                    {"child", or_null(task.child())},
                    {"elements", task.has_fan() ? record_of_fan(task.fan()) : value()},
                    {"unattended", task.unattended()}};
}

value record_of_claim(const v1::JudgedClaim& claim) {
  return value::map{{"name", claim.name()},
                    {"result", word(claim.result())},
                    {"optional", claim.optional()},
                    {"stands", claim.stands()},
                    {"at", or_null(claim.at())},
                    {"note", or_null(claim.note())},
                    {"check", record_by_schema(claim.check())}};
}

value record_of_failure(const v1::Failure& failure) {
  return value::map{{"claim", failure.claim()}, {"subject", failure.subject()}};
}

const FieldDescriptor* type_field(const v1::Event& event) {
  return v1::Event::descriptor()->FindFieldByNumber(event.type_case());
}

}  // namespace

value record_by_schema(const Message& message) {
  value::map fields;
  const auto& read = *message.GetReflection();
  for (int number = 0; number < message.GetDescriptor()->field_count(); ++number) {
    const FieldDescriptor* field = message.GetDescriptor()->field(number);
    if (field->is_repeated()) {
      value::list items;
      for (int at = 0; at < read.FieldSize(message, field); ++at)
        items.push_back(field_value(message, field, at));
      fields[field->name()] = items;
    } else if (!field->has_presence() || read.HasField(message, field)) {
      fields[field->name()] = field_value(message, field, -1);
    }
  }
  return fields;
}

value::map record_of(const v1::Judgment& judged) {
  return {{"health", or_null(word(judged.health()))},
          {"verdict", or_null(word(judged.verdict()))},
          {"findings", list_of(judged.findings(), record_by_schema)},
          {"warnings", list_of(judged.warnings(), record_by_schema)},
          {"claims", list_of(judged.claims(), record_of_claim)}};
}

value::map record_of(const v1::Question& question) {
  return {{"id", question.id()},
          {"run", or_null(question.run())},
          {"workflow", or_null(question.workflow())},
          {"agent", or_null(question.agent())},
          {"mail", or_null(question.mail())},
          {"kind", word(question.kind())},
          {"role", or_null(question.role())},
          {"state", question.state()},
          {"visit", question.visit()},
          {"subject", question.subject()},
          {"task", or_null(question.task())},
          {"summary", question.summary()},
          {"events", list_of(events_of(question))},
          {"options", list_of(question.options(), record_by_schema)},
          {"closed", list_of(question.closed(), record_by_schema)},
          {"asked", time_or_null(question.asked_us())},
          {"deadline", time_or_null(question.deadline_us())}};
}

value::map record_of(const v1::Idea& idea) {
  const bool is_open = idea.status() == v1::Idea::STATUS_OPEN;
  const bool is_taken = idea.status() == v1::Idea::STATUS_TAKEN;
  return {{"id", idea.id()},
          {"title", idea.title()},
          {"body", idea.body()},
          {"priority", idea.priority()},
          {"status", word(idea.status())},
          {"run", or_null(idea.run())},
          {"task", or_null(idea.by().kind() == v1::Actor::KIND_TASK ? idea.by().name() : "")},
          {"by", name_of(idea.by())},
          {"offered", time_or_null(idea.offered_us())},
          {"votes", idea.votes()},
          {"holder", or_null(is_open ? idea.holder() : "")},
          {"taken_by", or_null(is_taken ? idea.holder() : "")},
          {"promoted_to", or_null(idea.promoted_to())},
          {"reason", or_null(idea.reason())}};
}

value record_of(const v1::Worker& worker) {
  return value::map{{"id", worker.id()},
                    {"queues", list_of(worker.queues())},
                    {"run", or_null(worker.run())},
                    {"offers", list_of(worker.offers())},
                    {"labels", map_of(worker.labels())}};
}

result<value::map> record_of(client::client& api, const v1::Run& run) {
  value::map evidence;
  for (const v1::Evidence& each : run.evidence())
    evidence[each.name()] = STET_TRY(record_of_evidence(api, each));
  const value output = STET_TRY(client::download(api, run.output()));
  const value request = STET_TRY(client::download(api, run.request()));
  value::map record = {
      {"id", run.id()},
      {"workflow", run.workflow()},
      {"parent", or_null(run.parent())},
      {"spent", record_by_schema(run.spent())},
      {"request", request},
      {"state", run.state()},
      {"outcome", or_null(word(run.outcome()))},
      {"reason", or_null(run.reason())},
      {"evidence", evidence},
      {"contract", or_null(run.contract())},
      {"amended", run.amended()},
      {"pinned", run.pinned()},
      {"priority", run.priority()},
      {"named", or_null(run.named())},
      {"editors", list_of(run.editors())},
      {"erased", run.erased()},
      {"fork", run.has_fork() ? record_by_schema(run.fork()) : value()},
      {"waivers", list_of(run.waivers(), record_of_waiver)},
      {"approvals", list_of(run.approvals())},
      {"gaps", list_of(run.gaps(), record_by_schema)},
      {"requests",
       list_of(run.questions(), [](const v1::Question& each) { return record_of(each); })},
      {"failures", list_of(run.failures(), record_of_failure)},
      {"flakiness", list_of(run.flakiness(), record_by_schema)},
      {"subject", run.subject()},
      {"base", run.base()},
      {"visits", value::map(run.visits().begin(), run.visits().end())},
      {"output", output},
      {"tasks", list_of(run.tasks(), record_of_task)},
      {"waits_for", list_of(run.waits_for())},
      {"paused", run.paused()},
      {"cancelling", run.cancelling()},
      {"unconfirmed", list_of(run.unconfirmed())},
      {"sequence", run.sequence()},
      {"started", time_or_null(run.started_us())},
      {"updated", time_or_null(run.updated_us())}};
  record.merge(record_of(run.judgment()));
  return record;
}

std::string type_of(const v1::Event& event) {
  return type_field(event) != nullptr ? type_field(event)->name() : "unknown";
}

value record_of(const v1::LogResponse::Entry& entry) {
  const v1::Event& event = entry.event();
  return value::map{
      {"sequence", event.sequence()},
      {"type", type_of(event)},
      {"time", format_time(event.time_us())},
      {"by", name_of(event.by())},
      {"role", or_null(event.by().role())},
      {"request_id", or_null(event.request_id())},
      {"inherited_from", or_null(event.inherited_from())},
      {"hash", entry.hash()},
      {"data", type_field(event) != nullptr ? field_value(event, type_field(event), -1) : value()}};
}

}  // namespace stet::cli
