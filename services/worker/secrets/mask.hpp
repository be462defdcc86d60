#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"

namespace stet::worker {

/// Puts `***` for secrets in a stream, however that is cut into pieces. It knows a secret as it is,
/// line by line, in colours, and as JSON, single quotes, XML, a URL, base64 and UTF-16 spell it.
class mask {
 public:
  mask() = default;
  /// `secrets` maps names to values.
  explicit mask(const std::map<std::string, std::string>& secrets);

  void add(std::string_view secret);
  /// Masks a secret only in its plain spelling, and only where it follows `lead`.
  void add_after(const std::string& lead, const std::string& secret);

  /// Returns the masked output so far. What may be the start of a secret waits for the next piece.
  std::string feed(std::string_view piece);
  /// Returns what `feed` has held back, and starts afresh.
  std::string finish();

  std::string hide(std::string_view text) const;

  /// Returns whether the file holds a secret, and writes a masked `copy` if one is named.
  result<bool> hide_in_file(const fs::path& file, const fs::path& copy = {}) const;

 private:
  enum class cover : char { none, narrow, wide };

  void add_spellings(const std::string& secret);
  /// A line with an escape in it is held until it ends, or is far longer than any secret.
  std::size_t start_of_undecided() const;
  std::string release(std::size_t count);

  std::vector<std::string> spellings_;
  /// The secrets of `add_after`, each joined to its lead, with that lead's length.
  std::vector<std::pair<std::string, std::size_t>> placed_;
  std::string held_;
  /// How each held byte is masked, and how the last released one was.
  std::vector<cover> covers_;
  cover last_ = cover::none;
  bool found_ = false;
};

}  // namespace stet::worker
