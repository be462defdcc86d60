#pragma once

#include <string>
#include <vector>

#include "core/value/value.hpp"

/// What expressions read under `change`. Each fact is a list of texts.
namespace stet::change {

/// The names of the facts. The last is `doubts`, which follows from the others.
const std::vector<std::string>& fact_names();

/// Adds up the facts of several pieces of evidence.
value merge(const std::vector<value>& parts);

}  // namespace stet::change
