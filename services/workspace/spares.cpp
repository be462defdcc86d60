#include "services/workspace/spares.hpp"

#include <cstring>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::workspace {
namespace {

constexpr std::uint64_t most_spare_bytes = 4096 * mib;
constexpr std::size_t most_spares = 32;
constexpr duration longest_spare = 7 * 24h;

/// Nothing in a checkout is synced, so after a restart a file may not be what its stamp says.
std::string seal_of(std::string_view bytes) { return digest_of(os::boot_id() + digest_of(bytes)); }

/// Only a sealed manifest is read, and only this machine seals one, so its bytes need no checks.
class manifest_reader {
 public:
  explicit manifest_reader(std::string_view bytes) : rest_(bytes) {}

  template <class Plain>
  Plain plain() {
    Plain read{};
    std::memcpy(static_cast<void*>(&read), take(sizeof read).data(), sizeof read);
    return read;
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
  return content;
}

/// Another build of Stet may lay a manifest out otherwise.
std::string suffix_for(const std::string& key) {
  static const std::int64_t built = stamp_of(os::own_path()).changed_ns;
  return "-" + hex(sha256(cat(built, " ", key)).substr(0, 12));
}

}  // namespace

std::optional<manifest> spare_store::take(const std::string& key, const fs::path& folder) const {
  const std::vector<std::string> names = os::list_or_empty(root_);
  const std::string suffix = suffix_for(key);
  for (const std::string& name : std::views::reverse(names)) {
    if (!name.ends_with(suffix) || !os::make_folders(folder.parent_path()) ||
        !os::rename(root_ / name, folder))
      continue;
    const std::string sealed = os::read_or_empty(folder / "manifest");
    const std::string_view bytes =
        std::string_view(sealed).substr(std::min(sealed.size(), empty_digest.size()));
    if (sealed.starts_with(seal_of(bytes))) return decode(bytes);
    best_effort(os::remove_tree(folder));
  }
  return std::nullopt;
}

// A spare's name is TIME-BYTES-KEY.
status spare_store::keep(const std::string& key, const fs::path& folder,
                         const manifest& content) const {
  const std::string bytes = encode(content);
  std::uint64_t size = bytes.size();
  for (const auto& [path, file] : content.files)
    size += (file.entry.size / (4 * kib) + 1) * 4 * kib;
  if (size > most_spare_bytes) return {};
  STET_TRY(os::write_file(folder / "manifest", seal_of(bytes) + bytes));
  STET_TRY(os::make_private_folder(root_));
  STET_TRY(os::rename(folder, root_ / cat(os::now(), "-", size, suffix_for(key))));

  const std::vector<std::string> names = os::list_or_empty(root_);
  std::uint64_t total = 0;
  std::size_t count = 0;
  for (const std::string& name : std::views::reverse(names)) {
    const std::vector<std::string_view> parts = split(name, '-');
    if (parts.size() == 3) total += number_in<std::uint64_t>(parts[1]).value_or(0);
    const time_us kept = number_in<time_us>(parts[0]).value_or(0);
    if (++count > most_spares || total > most_spare_bytes || later(kept, longest_spare) < os::now())
      discard(name);
  }
  return {};
}

void spare_store::clear() const {
  for (const std::string& name : os::list_or_empty(root_)) discard(name);
}

/// The new name keeps anybody from taking it meanwhile.
void spare_store::discard(const std::string& name) const {
  const fs::path doomed = root_ / ("." + os::random_hex(6));
  if (os::rename(root_ / name, doomed)) best_effort(os::remove_tree(doomed));
}

}  // namespace stet::workspace
