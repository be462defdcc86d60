#pragma once

#include "base/limits.hpp"
#include "events/event_log.hpp"
#include "events/kafka/settings.hpp"
#include "events/membership.hpp"

namespace stet::events::kafka {

/// Told of a layout just before it is offered as a new log's.
using founding = std::function<status(const v1::LogLayout&)>;

/// Opens, or creates, the log in a topic. Blocks. After a failure, open it again.
result<std::unique_ptr<event_log>> open_log(const settings& given, const limits& bounds,
                                            const founding& on_founding);

/// Joins the consumer group of the nodes that share the log.
result<std::unique_ptr<membership>> join_group(const settings& given, const v1::LogLayout& log);

}  // namespace stet::events::kafka
