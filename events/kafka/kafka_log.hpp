#pragma once

#include "base/limits.hpp"
#include "events/event_log.hpp"
#include "events/kafka/settings.hpp"
#include "events/membership.hpp"

namespace stet::events::kafka {

/// Called with a layout just before it is offered as a new log's.
using creation_hook = std::function<status(const v1::LogLayout&)>;

/// Opens, or creates, the log in a topic. Blocks. After a failure, open it again.
result<std::unique_ptr<event_log>> open_log(const settings& config, const limits& bounds,
                                            const creation_hook& on_creation);

/// Joins the consumer group of the nodes that share the log.
result<std::unique_ptr<membership>> join_group(const settings& config, const v1::LogLayout& log);

}  // namespace stet::events::kafka
