#include "core/value/pattern.hpp"

#include <re2/re2.h>

#include "base/text.hpp"

namespace stet {

result<bool> matches(std::string_view text, const std::string& pattern) {
  const RE2 compiled(pattern, RE2::Quiet);
  if (!compiled.ok()) {
    return invalid("`", clip(pattern, 60),
                   "` is not an RE2 pattern: ", clip(valid_utf8(compiled.error()), 100));
  }
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), compiled);
}

}  // namespace stet
