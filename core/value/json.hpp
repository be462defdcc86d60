#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "core/value/value.hpp"

namespace stet {

/// No value nests deeper, so that walking one cannot overflow the stack.
inline constexpr std::uint32_t deepest_value = 512;

/// Reads one JSON value. A repeated key is an error, since readers disagree on which one counts.
result<value> parse_json(std::string_view text, std::uint64_t nesting = deepest_value);

/// Compact, with sorted keys and every control character escaped.
std::string to_json(const value& whole);

/// A string as it is, null as nothing, and anything else as JSON.
std::string to_text(const value& whole);

/// Short JSON for a message or a record. It takes little time whatever the value's size.
std::string show(const value& whole);

}  // namespace stet
