#include "services/workspace/spares.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::workspace {
namespace {

constexpr std::uint64_t most_spare_bytes = 4096 * mib;
constexpr std::size_t most_spares = 32;
constexpr duration longest_spare = 7 * 24h;

std::string suffix_for(const std::string& key) { return "-" + hex(sha256(key).substr(0, 12)); }

}  // namespace

std::optional<manifest> spare_store::take(const std::string& key, const fs::path& folder) const {
  const std::vector<std::string> names = os::list_or_empty(root_);
  const std::string suffix = suffix_for(key);
  for (const std::string& name : std::views::reverse(names)) {
    if (!name.ends_with(suffix) || !os::make_folders(folder.parent_path()) ||
        !os::rename(root_ / name, folder))
      continue;
    if (std::optional<manifest> content = read_manifest(folder / "manifest")) return content;
    best_effort(os::remove_tree(folder));
  }
  return std::nullopt;
}

// A spare's name is TIME-BYTES-KEY.
status spare_store::keep(const std::string& key, const fs::path& folder,
                         const manifest& content) const {
  std::uint64_t size = content.index.bytes.size();
  for (const auto& [path, file] : content.files)
    size += (file.entry.size / (4 * kib) + 1) * 4 * kib;
  if (size > most_spare_bytes) return {};
  STET_TRY(write_manifest(folder / "manifest", content));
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
