#pragma once

#include <string>

#include "base/result.hpp"

namespace stet::formats {

/// Drops a byte order mark, and turns UTF-16, as Windows writes it, into UTF-8. Bytes that are
/// plainly no text are refused by name.
status recode_as_utf8(std::string& bytes);

}  // namespace stet::formats
