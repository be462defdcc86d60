#include "services/workspace/manifest.hpp"

#include <array>
#include <bit>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::workspace {
namespace {

/// After a restart a file that was not synced may not be what its stamp says, and another build of
/// Stet may lay a manifest out otherwise.
std::string seal_of(std::string_view bytes) {
  static const std::int64_t built = stamp_of(os::own_path()).changed_ns;
  return digest_of(cat(os::boot_id(), built, digest_of(bytes)));
}

/// Only a sealed manifest is read, and only this machine seals one, so its bytes need no checks.
class manifest_reader {
 public:
  explicit manifest_reader(std::string_view bytes) : rest_(bytes) {}

  template <class Plain>
  Plain plain() {
    std::array<char, sizeof(Plain)> bytes{};
    take(bytes.size()).copy(bytes.data(), bytes.size());
    return std::bit_cast<Plain>(bytes);
  }
  std::string text() { return std::string(take(plain<std::size_t>())); }

 private:
  std::string_view take(std::size_t count) {
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
};

std::string encode(const manifest& content) {
  std::string bytes;
  const auto plain = [&](const auto& each) {
    bytes.append(reinterpret_cast<const char*>(&each), sizeof each);
  };
  const auto text = [&](const std::string& each) {
    plain(each.size());
    bytes += each;
  };
  text(content.subject);
  text(content.index.bytes);
  plain(content.index.stale.size());
  std::ranges::for_each(content.index.stale, text);
  plain(content.files.size());
  for (const auto& [path, file] : content.files) {
    text(path);
    plain(file.entry.type);
    text(file.entry.content);
    plain(file.entry.size);
    plain(file.seen);
  }
  for (const auto& each :
       {content.place, content.setup.recipe, content.setup.run, content.setup.salt})
    text(each);
  plain(content.setup.time);
  plain(content.inputs.found.size());
  for (const auto& [path, state] : content.inputs.found) {
    text(path);
    text(state);
  }
  plain(content.products.size());
  for (const auto& [path, seen] : content.products) {
    text(path);
    plain(seen);
  }
  return bytes;
}

manifest decode(std::string_view bytes) {
  manifest_reader reader(bytes);
  manifest content{.subject = reader.text(), .index = {.bytes = reader.text()}};
  for (auto left = reader.plain<std::size_t>(); left > 0; --left)
    content.index.stale.insert(reader.text());
  for (auto left = reader.plain<std::size_t>(); left > 0; --left) {
    std::string path = reader.text();
    known_file file{
        {reader.plain<subject::entry::kind>(), reader.text(), reader.plain<std::uint64_t>()},
        reader.plain<stamp>()};
    content.files.emplace_hint(content.files.end(), std::move(path), std::move(file));
  }
  content.place = reader.text();
  content.setup = {reader.text(), reader.text(), reader.text(), reader.plain<time_us>()};
  for (auto left = reader.plain<std::size_t>(); left > 0; --left)
    content.inputs.found.insert(content.inputs.found.end(), {reader.text(), reader.text()});
  for (auto left = reader.plain<std::size_t>(); left > 0; --left)
    content.products.insert(content.products.end(), {reader.text(), reader.plain<stamp>()});
  return content;
}

}  // namespace

status write_manifest(const fs::path& file, const manifest& content) {
  const std::string bytes = encode(content);
  return os::write_file(file, seal_of(bytes) + bytes, 0600);
}

std::optional<manifest> read_manifest(const fs::path& file) {
  const std::string sealed = os::read_or_empty(file);
  const std::string_view bytes =
      std::string_view(sealed).substr(std::min(sealed.size(), empty_digest.size()));
  return sealed.starts_with(seal_of(bytes)) ? std::optional(decode(bytes)) : std::nullopt;
}

}  // namespace stet::workspace
