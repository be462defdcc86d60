#pragma once

#include "events/event_log.hpp"
#include "events/kafka/handle.hpp"

namespace stet::events::kafka {

/// A client for `read_topic`. It belongs to no group, and keeps no offsets in Kafka.
result<std::unique_ptr<handle>> open_consumer(const settings& config);

/// Reads as many partitions as `first` has offsets. The consumer must outlive the reader.
result<std::unique_ptr<log_reader>> read_topic(const handle& consumer, const offsets& first);

}  // namespace stet::events::kafka
