#pragma once

#include <string>

#include "base/result.hpp"

namespace stet::formats {

/// Leaves `bytes` as UTF-8 with no byte order mark. They are UTF-16 if their mark says so, and
/// otherwise UTF-8. Bytes that are plainly no such text are refused with the cause.
status recode_as_utf8(std::string& bytes);

}  // namespace stet::formats
