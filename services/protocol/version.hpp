#pragma once

namespace stet {

/// This release's number.
const char* version();

}  // namespace stet
