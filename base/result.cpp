#include "base/result.hpp"

#include <algorithm>
#include <array>

namespace stet {
namespace {

constexpr std::array<std::string_view, 11> names = {
    "invalid_argument",   "not_found",           "already_exists", "permission_denied",
    "resource_exhausted", "failed_precondition", "unimplemented",  "internal",
    "unavailable",        "data_loss",           "unauthenticated"};

}  // namespace

std::string_view name_of(errc code) { return names.at(static_cast<std::size_t>(code)); }

std::optional<errc> errc_named(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<errc>(found - names.begin());
}

}  // namespace stet
