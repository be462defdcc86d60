#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace stet::change {

bool is_binary(std::string_view content);

/// Whether each line of `after` is new or changed. Of a text that is rewritten almost whole, all
/// between the first and the last difference is.
std::vector<bool> changed_lines(const std::vector<std::string_view>& before,
                                const std::vector<std::string_view>& after);

/// Finds what an edit takes out of the tests. A line may move, also to another file, and be laid
/// out anew; comments and imports count for nothing.
class test_lines {
 public:
  void add(const std::string& path, std::string_view before, std::string_view after);
  /// Adds a file that has changed, and has no lines to compare.
  void add_whole(const std::string& path);

  std::vector<std::string> gone() const;

 private:
  struct line {
    std::string key;
    std::string shown;
  };

  std::vector<line> old_;
  std::map<std::string, std::size_t> new_;
};

}  // namespace stet::change
