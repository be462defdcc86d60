#include "services/audit/event_comparison.hpp"

#include <google/protobuf/text_format.h>

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/stream/event_body.hpp"
#include "core/value/json.hpp"
#include "core/value/payload.hpp"

namespace stet::audit {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using found_difference = result<std::optional<std::string>>;

std::string contrast(const std::string& name, const std::string& recorded,
                     const std::string& derived) {
  const auto quoted = [](const std::string& text) {
    return text.empty() ? "none" : cat("`", clip(text, 200), "`");
  };
  return cat(name, ": recorded ", quoted(recorded), ", derived ", quoted(derived));
}

/// Goes down to the first field that differs.
std::string contrast_values(std::string name, value recorded, value derived) {
  while (recorded.fields() != nullptr && derived.fields() != nullptr) {
    const value::map ours = *recorded.fields();
    const auto other = std::ranges::find_if(
        ours, [&](const auto& each) { return each.second != derived[each.first]; });
    if (other == ours.end()) break;
    name += "." + other->first;
    recorded = other->second;
    derived = value(derived[other->first]);
  }
  return contrast(name, show(recorded), show(derived));
}

int count_of(const Message& whole, const FieldDescriptor& field) {
  const auto& read = *whole.GetReflection();
  if (field.is_repeated()) return read.FieldSize(whole, &field);
  return !field.has_presence() || read.HasField(whole, &field) ? 1 : 0;
}

const Message& part_at(const Message& whole, const FieldDescriptor& field, int place) {
  const auto& read = *whole.GetReflection();
  return field.is_repeated() ? read.GetRepeatedMessage(whole, &field, place)
                             : read.GetMessage(whole, &field);
}

/// A field's value as text. A message goes by its first field, which names it.
std::string text_at(const Message& whole, const FieldDescriptor& field, int place) {
  const auto& read = *whole.GetReflection();
  if (place >= count_of(whole, field)) return "";
  if (const auto* type = field.message_type()) {
    const std::string name =
        type->field_count() == 0 ? "" : text_at(part_at(whole, field, place), *type->field(0), 0);
    return name.empty() ? "one" : name;
  }

  if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING)
    return field.is_repeated() ? read.GetRepeatedString(whole, &field, place)
                               : read.GetString(whole, &field);
  if (field.enum_type() != nullptr && !field.is_repeated())
    return word(*field.enum_type(), read.GetEnumValue(whole, &field));
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(whole, &field,
                                                        field.is_repeated() ? place : -1, &text);
  return text;
}

std::vector<std::string> texts_of(const Message& whole, const FieldDescriptor& field) {
  std::vector<std::string> all;
  for (int place = 0; place < count_of(whole, field); ++place)
    all.push_back(text_at(whole, field, place));
  return all;
}

class comparison {
 public:
  explicit comparison(const stream::artifact_fetcher& fetch) : fetch_(fetch) {}

  found_difference of_messages(const std::string& path, const Message& recorded,
                               const Message& derived) const {
    const auto& type = *recorded.GetDescriptor();
    if (recorded.SerializeAsString() == derived.SerializeAsString()) return std::nullopt;
    if (&type == v1::TaskQueued::descriptor())
      return of_tasks(static_cast<const v1::TaskQueued&>(recorded),
                      static_cast<const v1::TaskQueued&>(derived));
    return of_fields(path, recorded, derived);
  }

 private:
  found_difference of_fields(const std::string& path, const Message& recorded,
                             const Message& derived) const {
    const auto& type = *recorded.GetDescriptor();
    for (int number = 0; number < type.field_count(); ++number) {
      const FieldDescriptor& field = *type.field(number);
      if (field.options().GetExtension(v1::wording)) continue;
      if (auto other = STET_TRY(
              of_field(cat(path, path.empty() ? "" : ".", field.name()), recorded, derived, field)))
        return other;
    }
    return std::nullopt;
  }

  found_difference of_field(const std::string& path, const Message& recorded,
                            const Message& derived, const FieldDescriptor& field) const {
    if (field.message_type() == v1::Payload::descriptor())
      return of_payloads(path, static_cast<const v1::Payload&>(part_at(recorded, field, 0)),
                         static_cast<const v1::Payload&>(part_at(derived, field, 0)));
    const int count = count_of(recorded, field);
    if (count != count_of(derived, field) ||
        (field.message_type() == nullptr && texts_of(recorded, field) != texts_of(derived, field)))
      return contrast(path, join(texts_of(recorded, field), " "),
                      join(texts_of(derived, field), " "));
    for (int place = 0; field.message_type() != nullptr && place < count; ++place) {
      const std::string own = field.is_repeated() ? cat(path, "[", place, "]") : path;
      if (auto other = STET_TRY(
              of_messages(own, part_at(recorded, field, place), part_at(derived, field, place))))
        return other;
    }
    return std::nullopt;
  }

  /// A value is the same whether it is in place or an artifact.
  found_difference of_payloads(const std::string& path, const v1::Payload& recorded,
                               const v1::Payload& derived) const {
    if (recorded.SerializeAsString() == derived.SerializeAsString()) return std::nullopt;
    const value ours = STET_TRY(open_payload(recorded, fetch_));
    const value theirs = STET_TRY(open_payload(derived, fetch_));
    if (ours != theirs) return contrast_values(path, ours, theirs);
    if (recorded.form_case() != derived.form_case() || artifact_of(recorded) == nullptr)
      return std::nullopt;
    return of_fields(path, recorded, derived);
  }

  /// A brief that is an artifact has wording in it too.
  found_difference of_tasks(v1::TaskQueued recorded, v1::TaskQueued derived) const {
    if (recorded.brief_artifact().digest() != derived.brief_artifact().digest()) {
      for (v1::TaskQueued* queued : {&recorded, &derived}) {
        if (!queued->has_brief_artifact()) continue;
        const std::string stored = STET_TRY(fetch_(queued->brief_artifact().digest()));
        if (!queued->mutable_brief()->ParseFromString(stored))
          return invalid("its brief cannot be decoded");
      }
    }
    return of_fields("", recorded, derived);
  }

  const stream::artifact_fetcher& fetch_;
};

/// The task, the claim or the evidence that an event's body is about.
std::string name_in(const Message& body, bool looks_deeper = true) {
  const auto& type = *body.GetDescriptor();
  for (const char* name : {"name", "claim", "task"}) {
    if (const FieldDescriptor* field = type.FindFieldByName(name)) return text_at(body, *field, 0);
  }
  const bool is_wrapper =
      looks_deeper && type.field_count() > 0 && type.field(0)->message_type() != nullptr;
  return is_wrapper ? name_in(part_at(body, *type.field(0), 0), false) : "";
}

}  // namespace

void take_servers_facts(v1::Event& derived, const v1::Event& recorded) {
  if (derived.has_attempt_started())
    derived.mutable_attempt_started()->set_nonce(recorded.attempt_started().nonce());
  if (derived.has_task_queued())
    *derived.mutable_task_queued()->mutable_team_ideas() = recorded.task_queued().team_ideas();
  if (derived.has_run_started())
    *derived.mutable_run_started()->mutable_gaps() = origin_in(recorded).gaps();
  if (derived.has_run_forked())
    *derived.mutable_run_forked()->mutable_origin()->mutable_gaps() = origin_in(recorded).gaps();
}

found_difference difference(const v1::Event& recorded, const v1::Event& derived,
                            const stream::artifact_fetcher& fetch) {
  if (recorded.type_case() != derived.type_case())
    return cat("the rules give ", title_of(derived), " here");
  const comparison fields(fetch);
  if (auto other =
          STET_TRY(fields.of_messages("", stream::body_of(recorded), stream::body_of(derived))))
    return other;
  if (auto other = STET_TRY(fields.of_messages("by", recorded.by(), derived.by()))) return other;
  // The rest of the envelope is the chain's to check.
  if (recorded.time_us() != derived.time_us() || recorded.team() != derived.team())
    return "its time or its team is not that of its commit";
  if (recorded.request_id() != derived.request_id() ||
      recorded.request_digest() != derived.request_digest())
    return contrast("request_id", recorded.request_id(), derived.request_id());
  return std::nullopt;
}

void adopt_wording(v1::Event& derived, const v1::Event& recorded,
                   const stream::artifact_fetcher& fetch) {
  if (derived.type_case() != recorded.type_case()) return;
  take_servers_facts(derived, recorded);
  if (const found_difference other = difference(recorded, derived, fetch); other && !*other)
    v1::Event::GetReflection()
        ->MutableMessage(&derived, stream::body_field(derived))
        ->CopyFrom(stream::body_of(recorded));
}

std::string title_of(const v1::Event& event) {
  const v1::Transitioned& move = event.transitioned();
  if (event.has_transitioned())
    return cat(move.event().empty() ? "the start" : cat("`", move.event(), "`"), " leading to `",
               move.to(), "`");
  if (event.has_judged())
    return cat("the verdict `", word(event.judged().judgment().verdict()), "`");
  if (event.has_run_ended()) return cat("the end `", word(event.run_ended().outcome()), "`");
  const std::string name = name_in(stream::body_of(event));
  return cat("`", stream::body_field(event)->name(), "`",
             name.empty() ? "" : cat(" of `", name, "`"));
}

}  // namespace stet::audit
