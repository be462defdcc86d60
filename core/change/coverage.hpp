#pragma once

#include "core/change/store.hpp"
#include "core/evidence/health.hpp"

namespace stet::change {

/// Adds `changed_lines` and `changed_line_rate` to the facts of a report of coverage.
status cover_changes(store& files, const std::string& base, const std::string& subject,
                     const evidence::reading& read, evidence::examination& exam);

}  // namespace stet::change
