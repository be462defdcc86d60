#pragma once

#include "base/limits.hpp"
#include "events/event_log.hpp"
#include "events/kafka/handle.hpp"

/// What is asked of Kafka about the log's topic. Every call blocks.
namespace stet::events::kafka {

result<bool> has_topic(const handle& client);

/// Creates the topic. It is no fault if another node has just done so.
status create_topic(const handle& client, std::uint32_t partitions, const limits& bounds);

/// Refuses settings that could lose history.
status check_settings(const std::string& topic, options found, std::uint32_t replicas,
                      const limits& bounds);

/// Checks the topic's settings, and gives how many partitions it has.
result<std::uint32_t> check_topic(const handle& client, const limits& bounds);

/// Has the client learn who leads the partitions now, where by itself it would take up to a second.
void refresh_metadata(const handle& client);

/// The committed ends of the first `partitions`.
result<offsets> ask_for_ends(const handle& client, std::uint32_t partitions);

}  // namespace stet::events::kafka
