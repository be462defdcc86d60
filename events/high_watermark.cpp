#include "events/high_watermark.hpp"

#include <unistd.h>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::events {

// One line: the id, each partition's end, and the digest of all that.
std::optional<high_watermark> high_watermark::read(const fs::path& log) {
  const result<std::string> text = os::read_file(path_for(log), mib);
  if (!text) return std::nullopt;
  const std::string_view line = std::string_view(*text).substr(0, text->find('\n'));
  const std::string_view content = line.substr(0, line.rfind(' '));
  if (cat(content, " ", digest_of(content)) != line) return std::nullopt;
  const std::vector<std::string_view> words = split(content, ' ');
  high_watermark found{std::string(words.front())};
  for (const std::string_view each : std::views::drop(words, 1))
    found.ends.push_back(number_in<std::uint64_t>(each).value_or(0));
  return found;
}

status high_watermark::write(const os::descriptor& file) const {
  std::string content = log_id;
  for (const std::uint64_t end : ends) content += cat(" ", end);
  ::lseek(file.get(), 0, SEEK_SET);
  return os::write_all(file.get(), cat(content, " ", digest_of(content), "\n"), "the log's mark");
}

}  // namespace stet::events
