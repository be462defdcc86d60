#include "base/assert.hpp"

#include <stdexcept>

#include "base/text.hpp"

namespace stet {

void fail_assertion(const char* condition, const char* file, int line) {
  const std::string_view path = file;
  throw std::logic_error(cat("the invariant `", condition, "` broke, at ",
                             path.substr(path.rfind('/') + 1), ":", line));
}

}  // namespace stet
