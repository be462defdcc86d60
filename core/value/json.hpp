#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "base/result.hpp"
#include "core/value/value.hpp"

namespace stet {

/// No value nests deeper, so that walking one cannot overflow the stack.
inline constexpr std::uint32_t deepest_value = 512;

/// Reads one JSON value. A repeated key is an error, since readers disagree on which one counts.
result<value> parse_json(std::string_view text, std::uint64_t nesting = deepest_value);

/// Reads one JSON value from text of any size: what it takes in memory must be within the `value`
/// limit.
result<value> parse_json(std::string_view text, const limits& bounds);

/// The keys and list indexes that lead to a part of a document.
using json_path = std::vector<std::string>;
using json_visitor = std::function<status(const json_path& path, const value& part)>;

/// Reads a document that is too large to hold. Only the parts at the `wanted` paths, in which `*`
/// stands for any step, become values, one at a time and each within the `value` limit. What lies
/// on the way to them is visited too, a list or a map as an empty one.
status pick_json(std::string_view text, const std::vector<json_path>& wanted, const limits& bounds,
                 const json_visitor& visit);

/// Compact JSON, with sorted keys and every control character escaped.
std::string to_json(const value& whole);

/// A string as it is, null as nothing, and anything else as JSON.
std::string to_text(const value& whole);

/// Short JSON for a message or a record. It takes little time whatever the value's size.
std::string show(const value& whole);

}  // namespace stet
