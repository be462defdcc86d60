#pragma once

#include "core/value/value.hpp"
#include "services/client/client.hpp"

/// What `--json` prints. These keys are public: add to them, and never change one.
namespace stet::cli {

inline value or_null(const std::string& text) { return text.empty() ? value() : value(text); }
inline value time_or_null(time_us time) { return time == 0 ? value() : value(format_time(time)); }

/// Returns a run's record. It fetches the output and the request if they are artifacts.
result<value::map> record_of(client::client& api, const v1::Run& run);

value record_of(const v1::LogResponse::Entry& entry);
value::map record_of(const v1::Judgment& judged);
value::map record_of(const v1::Question& question);
value::map record_of(const v1::Idea& idea);
value record_of(const v1::Worker& worker);
/// Returns any message under its own field names, with numbers as numbers and enums as words.
value record_by_schema(const google::protobuf::Message& message);

/// The name of an event's type, such as `task_finished`.
std::string type_of(const v1::Event& event);

template <class Items, class Convert = std::identity>
value list_of(const Items& items, Convert convert = {}) {
  value::list all;
  for (const auto& item : items) all.emplace_back(convert(item));
  return all;
}

}  // namespace stet::cli
