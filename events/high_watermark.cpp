#include "events/high_watermark.hpp"

#include <unistd.h>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::events {

// One line: the id, each partition's end, and the digest of all that.
std::optional<log_mark> log_mark::read(const fs::path& log) {
  const result<std::string> text = os::read_file(path_for(log), mib);
  if (!text) return std::nullopt;
  const std::string_view line = std::string_view(*text).substr(0, text->find('\n'));
  const std::string_view said = line.substr(0, line.rfind(' '));
  if (cat(said, " ", digest_of(said)) != line) return std::nullopt;
  const std::vector<std::string_view> words = split(said, ' ');
  log_mark found{std::string(words.front())};
  for (const std::string_view each : std::views::drop(words, 1))
    found.ends.push_back(number_in<std::uint64_t>(each).value_or(0));
  return found;
}

status log_mark::write(const os::descriptor& file) const {
  std::string said = log_id;
  for (const std::uint64_t end : ends) said += cat(" ", end);
  ::lseek(file.get(), 0, SEEK_SET);
  return os::write_all(file.get(), cat(said, " ", digest_of(said), "\n"), "the log's mark");
}

}  // namespace stet::events
