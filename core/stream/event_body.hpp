#pragma once

#include "stet/v1/events.inc"
#include "stet/v1/events.pb.h"

namespace stet::stream {

/// The field of an event's `type` that is set, or null.
inline const google::protobuf::FieldDescriptor* body_field(const v1::Event& event) {
  return v1::Event::descriptor()->FindFieldByNumber(event.type_case());
}

inline const google::protobuf::Message& body_of(const v1::Event& event) {
  return v1::Event::GetReflection()->GetMessage(event, body_field(event));
}

inline v1::Part part_of(const v1::Event& event) {
  return body_field(event)->options().GetExtension(v1::part);
}

#define STET_WRAP(Type, field)                   \
  inline v1::Event event_with(v1::Type&& body) { \
    v1::Event event;                             \
    event.mutable_##field()->Swap(&body);        \
    return event;                                \
  }
STET_EVENTS(STET_WRAP)
#undef STET_WRAP

}  // namespace stet::stream
