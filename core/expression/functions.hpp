#pragma once

#include <span>
#include <string_view>

#include "core/expression/syntax.hpp"

namespace stet::expression {

/// Whether there is such a function, and it can take these operands.
status check_call(std::string_view name, const std::vector<node>& operands);

/// Applies an operator, or a function that passed `check_call`.
/// It builds no string longer than `most_bytes` from smaller parts.
result<value> apply(std::string_view word, std::span<const value> operands,
                    std::uint64_t most_bytes);

}  // namespace stet::expression
