// The part of a checkout that lends it ignored things of the source's folder.

#include "base/text.hpp"
#include "core/subject/glob.hpp"
#include "services/workspace/checkout.hpp"

namespace stet::workspace {
namespace {

/// It only saves time, and a copy of it would cost more.
bool is_build_cache(const fs::path& folder) {
  return os::exists(folder / "CACHEDIR.TAG") && !os::exists(folder / "pyvenv.cfg");
}

}  // namespace

status copy_whole(const fs::path& from, const fs::path& to) {
  const os::captured copied =
      STET_TRY(os::capture({.arguments = {"cp", "-RPT", "--reflink=auto",
                                          "--preserve=mode,timestamps", "--", from, to}}));
  if (copied.exit_code == 0) return {};
  return fail(errc::failed_precondition, "it cannot borrow ", plain_line(from.native()), ": ",
              plain_line(clip(copied.errors, 300)));
}

status checkout::borrow(const fs::path& source, const path_set& paths, bool can_mount) {
  for (const std::string& path : paths) {
    const fs::path own = root_ / path;
    // The subject comes first, and a link in it must not lead a copy out of the checkout.
    if (has(path) || STET_TRY(os::full_path(own.parent_path())) != own.parent_path()) continue;
    const fs::path lent = STET_TRY(os::full_path(source / path));
    if (os::is_within(os::link_target(own), source)) STET_TRY(os::remove_tree(own));
    const bool is_folder = stamp_of(lent).is_folder();
    const bool is_taken = is_folder ? !os::list_or_empty(own).empty() : os::exists(own);
    if (is_taken || (is_folder && !can_mount && is_build_cache(lent))) continue;
    const bool is_mounted = is_folder && can_mount;
    STET_TRY(os::make_folders(is_mounted ? own : own.parent_path()));
    if (is_mounted) mounted_.insert(path);
    if (!is_mounted) STET_TRY(copy_whole(lent, own));
    setup_products_[path] = stamp_of(own);
    if (!is_mounted) copied_[path] = setup_products_[path];
    if (is_folder) STET_TRY(note_products(path + "/"));
  }
  return {};
}

bool checkout::is_borrowed(const std::string& path) const {
  for (std::size_t end = path.size(); end != std::string::npos; end = path.rfind('/', end - 1)) {
    const std::string_view outer = std::string_view(path).substr(0, end);
    if (mounted_.contains(outer) || copied_.contains(outer)) return true;
  }
  return false;
}

const path_set& checkout::linked_paths(const fs::path& source) {
  for (const auto& [path, seen] : setup_products_) {
    const fs::path target = seen.is_link() ? os::link_target(root_ / path) : "";
    if (os::is_within(target, source) && !os::is_within(target, root_) && linked_.size() < 100)
      linked_.insert(subject::tidy_path(target.lexically_relative(source).native()));
  }
  linked_.erase("");
  return linked_;
}

status checkout::collect_from_layers(const std::string& glob) const {
  if (mounted_.empty()) return {};
  const fs::path written = layers_.borrowed("").of_task;
  if (!os::exists(written)) return {};
  for (const folder_item& file : STET_TRY(find_files(written, glob))) {
    STET_TRY(os::make_folders((root_ / file.path).parent_path()));
    STET_TRY(os::rename(written / file.path, root_ / file.path));
  }
  return {};
}

}  // namespace stet::workspace
