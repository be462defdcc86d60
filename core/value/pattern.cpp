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

pattern::pattern(const char* source) : compiled_(std::make_shared<RE2>(source, RE2::Latin1)) {}

bool pattern::is_in(std::string_view text) const {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *compiled_);
}

std::string_view pattern::group_in(std::string_view text) const {
  re2::StringPiece group;
  RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *compiled_, &group);
  return {group.data(), group.size()};
}

std::string pattern::replace_all(std::string text, const char* replacement) const {
  RE2::GlobalReplace(&text, *compiled_, replacement);
  return text;
}

}  // namespace stet
