#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace stet {

/// Whether an RE2 pattern matches anywhere in `text`, in time linear in the text.
result<bool> matches(std::string_view text, const std::string& pattern);

}  // namespace stet
