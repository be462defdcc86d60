#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stet::worker {

/// A text with one kind of escape undone, which knows where each of its bytes came from.
class decoded_text {
 public:
  /// Each kind is known by the character that starts it: JSON's, XML's, a URL's and a terminal's.
  static constexpr std::string_view marks = "\\&%\x1B";

  decoded_text(std::string_view written, char mark);

  const std::string& text() const { return text_; }

  /// Where, in what was written, the byte at `offset` starts, and where it ends.
  std::pair<std::size_t, std::size_t> source_of(std::size_t offset) const;

 private:
  /// One escape: its bounds here, and in what was written.
  struct escape {
    std::size_t start;
    std::size_t end;
    std::size_t written_start;
    std::size_t written_end;
  };

  std::string text_;
  std::vector<escape> escapes_;
};

}  // namespace stet::worker
