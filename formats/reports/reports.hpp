#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "base/result.hpp"
#include "core/evidence/reading.hpp"
#include "core/rule_set.hpp"

namespace stet::formats {

/// The formats that are read from a report.
std::vector<std::string> report_formats();

/// Adds one report to `reading`, or why it cannot be read. `name` is what messages call it.
/// A report can be huge, so it is parsed in place and `bytes` is left spoilt.
void read_report(std::string_view format, std::string_view name, std::string& bytes,
                 const limits& bounds, evidence::reading& reading, rule_set rules = {});

/// The format `file` needs only a report's size and digest, so it takes one of any size.
void note_file(std::string_view name, const v1::Artifact& file, evidence::reading& reading);

/// Notes a report that is too large to be read at all.
void refuse_report(std::string_view name, const error& reason, evidence::reading& reading);

}  // namespace stet::formats
