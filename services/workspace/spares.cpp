#include "services/workspace/spares.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::workspace {
namespace {

constexpr std::uint64_t most_spare_bytes = 4096 * mib;
constexpr std::size_t most_spares = 32;
constexpr duration longest_spare = 7 * 24h;

std::uint64_t on_disk(std::uint64_t size) { return (size / (4 * kib) + 1) * 4 * kib; }

std::uint64_t size_of_tree(const fs::path& folder) {
  std::uint64_t size = 0;
  std::error_code problem;
  for (fs::recursive_directory_iterator next(folder, problem), end; !problem && next != end;
       next.increment(problem))
    size += on_disk(stamp_of(*next).size);
  return size;
}

std::string suffix_for(const std::string& key) { return "-" + hex(sha256(key).substr(0, 12)); }

}  // namespace

result<spare_store::lease> spare_store::take(const std::string& key) const {
  STET_TRY(os::make_folders(places_));
  const std::vector<std::string> names = os::list_or_empty(root_);
  const std::string suffix = suffix_for(key);
  for (const std::string& name : std::views::reverse(names)) {
    std::optional<os::descriptor> lock =
        name.ends_with(suffix) ? os::try_lock_folder(root_ / name) : std::nullopt;
    if (!lock) continue;
    std::optional<manifest> content = read_manifest(root_ / name / "manifest");
    if (content && os::rename(root_ / name, places_ / content->place))
      return lease{places_ / content->place, *std::move(lock), std::move(content)};
    discard(name);
  }
  // `remove_abandoned` may come between the two steps.
  for (int tries_left = 3; tries_left > 0; --tries_left) {
    const fs::path folder = places_ / cat(std::stoull(os::random_hex(5), nullptr, 16));
    STET_TRY(os::make_folders(folder));
    if (auto lock = os::try_lock_folder(folder); lock && os::exists(folder))
      return lease{folder, *std::move(lock)};
  }
  return os::system_error("lock a folder in", places_);
}

void spare_store::remove_abandoned() const {
  for (const std::string& name : os::list_or_empty(places_)) {
    if (const auto lock = os::try_lock_folder(places_ / name))
      best_effort(os::remove_tree(places_ / name));
  }
}

// A spare's name is TIME-BYTES-KEY.
status spare_store::keep(const std::string& key, const fs::path& folder,
                         const manifest& content) const {
  std::uint64_t size = content.index.bytes.size();
  for (const auto& [path, file] : content.files) size += on_disk(file.entry.size);
  for (const auto& [path, seen] : content.products) size += on_disk(seen.size);
  size += size_of_tree(folder / "layers");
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
