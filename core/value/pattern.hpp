#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace re2 {
class RE2;
}

namespace stet {

/// Whether an RE2 pattern matches anywhere in `text`, in time linear in the text.
result<bool> matches(std::string_view text, const std::string& pattern);

/// One of Stet's own RE2 patterns, compiled once. It goes by bytes, so any text will do.
class pattern {
 public:
  explicit pattern(const char* source);

  bool is_in(std::string_view text) const;
  /// What its first group matches, or nothing.
  std::string_view group_in(std::string_view text) const;
  std::string replace_all(std::string text, const char* replacement) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace stet
