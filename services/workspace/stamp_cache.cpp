#include "services/workspace/stamp_cache.hpp"

#include "base/digest.hpp"
#include "os/system.hpp"
#include "services/workspace/manifest.hpp"

namespace stet::workspace {

stamp_cache::stamp_cache(const fs::path& store, const fs::path& folder)
    : settled_ns_((os::now() - duration(2500ms) / 1us) * 1000) {
  if (store.empty()) return;
  file_ = store / short_digest(digest_of(folder.native()));
  if (std::optional<manifest> kept = read_manifest(file_)) files_ = std::move(kept->files);
}

status stamp_cache::update(by_path<known_file> scanned) const {
  constexpr std::size_t most_folders = 32;
  std::erase_if(scanned,
                [&](const auto& each) { return each.second.seen.changed_ns >= settled_ns_; });
  if (file_.empty() || scanned == files_) return {};
  const fs::path store = file_.parent_path();
  STET_TRY(os::make_private_folder(store));
  // If two write at once, the seal tells the next reader.
  STET_TRY(write_manifest(file_, {.files = std::move(scanned)}));
  std::vector<folder_item> all = STET_TRY(list_items(store, ""));
  std::ranges::sort(all, std::greater(),
                    [](const folder_item& each) { return each.seen.changed_ns; });
  for (const folder_item& old : std::views::drop(all, most_folders))
    STET_TRY(os::remove_tree(store / old.path));
  return {};
}

}  // namespace stet::workspace
