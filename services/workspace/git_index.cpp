#include "services/workspace/git_index.hpp"

#include <arpa/inet.h>

#include <array>
#include <cstring>

#include "base/digest.hpp"

namespace stet::workspace {

// The layout is that of gitformat-index(5).
std::string with_present_times(std::string index, bool uses_sha256,
                               const by_path<known_file>& files, const std::string& prefix) {
  constexpr std::string_view signature("DIRC\0\0\0\2", 8);
  if (!index.starts_with(signature)) return index;
  const std::size_t hash_size = uses_sha256 ? 32 : 20;
  const std::size_t path_offset = 40 + hash_size + 2;
  std::uint32_t count = 0;
  std::memcpy(&count, &index[signature.size()], sizeof count);
  std::size_t entry = signature.size() + sizeof count;
  for (std::uint32_t left = ntohl(count); left > 0; --left) {
    const std::string path = &index.at(entry + path_offset);
    if (const auto file = files.find(prefix + path); file != files.end()) {
      const stamp& seen = file->second.seen;
      constexpr std::int64_t second = 1'000'000'000;
      // A stamp has only the microseconds of this time.
      const std::int64_t modified =
          seen.modified_us == seen.changed_ns / 1000 ? seen.changed_ns : seen.modified_us * 1000;
      const std::array times = {htonl(seen.changed_ns / second), htonl(seen.changed_ns % second),
                                htonl(modified / second), htonl(modified % second)};
      std::memcpy(&index[entry], times.data(), sizeof times);
    }
    entry += (path_offset + path.size() + 8) / 8 * 8;
  }
  index.resize(index.size() - hash_size);
  return index += uses_sha256 ? sha256(index) : sha1(index);
}

}  // namespace stet::workspace
