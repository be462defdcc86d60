#pragma once

#include "tests/simulator/cluster.hpp"

namespace stet::simulator {

/// Does what a task of `new_definition` stands for, and tells the witness what really happened.
v1::Result carry_out(cluster& on, const v1::Assignment& task);

}  // namespace stet::simulator
