#pragma once

#include "actors/engine/node.hpp"

namespace stet::api {

/// A team's queues in which a task waits, by their names. It blocks.
result<std::map<std::string, v1::QueuesResponse::Queue>> queues_of(const actors::node& node,
                                                                   const std::string& team);

}  // namespace stet::api
