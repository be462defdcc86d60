#include "services/workspace/setup_inputs.hpp"

#include <sys/stat.h>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::workspace {
namespace {

bool has_other_names(const fs::path& path) {
  struct stat facts{};
  return ::lstat(path.c_str(), &facts) == 0 && facts.st_nlink > 1;
}

std::string state_on_disk(const std::string& path) {
  if (path.ends_with('/')) return digest_of(join(os::list_or_empty(path), "/"));
  const stamp seen = stamp_of(path);
  if (!seen.is_file() && !seen.is_link()) return cat(seen.mode);
  return cat(seen.mode, " ", seen.inode, " ", seen.size, " ", seen.modified_us, " ",
             has_other_names(path) ? 0 : seen.changed_ns);
}

std::string names_in(const std::string& folder, const by_path<known_file>& files) {
  std::string names;
  for (auto next = files.lower_bound(folder);
       next != files.end() && next->first.starts_with(folder);) {
    const std::size_t slash = next->first.find('/', folder.size());
    const std::string child = next->first.substr(0, slash);
    names += cat(child, slash == std::string::npos ? "" : "/", '\0');
    // `0` is the character after the slash.
    next = slash == std::string::npos ? std::next(next) : files.lower_bound(child + "0");
  }
  return names.empty() ? "" : digest_of(names);
}

std::string state_in(const by_path<known_file>& files, const std::string& path) {
  if (path.empty() || path.ends_with('/')) return names_in(path, files);
  if (has_below(files, path)) return "folder";
  // A path may lead through a link.
  for (std::size_t end = path.size(); end != std::string::npos; end = path.rfind('/', end - 1)) {
    if (const auto file = files.find(std::string_view(path).substr(0, end)); file != files.end())
      return cat(static_cast<int>(file->second.entry.type), file->second.entry.content);
  }
  return "";
}

std::string state_of(const std::string& path, const by_path<known_file>& files) {
  return path.starts_with('/') ? state_on_disk(path) : state_in(files, path.substr(2));
}

}  // namespace

void setup_inputs::take_stock(const by_path<known_file>& subject) {
  for (auto& [path, state] : found) state = state_of(path, subject);
}

bool setup_inputs::are_unchanged(const by_path<known_file>& subject) const {
  return std::ranges::all_of(
      found, [&](const auto& each) { return state_of(each.first, subject) == each.second; });
}

bool is_unchanged(const fs::path& path, const stamp& was) {
  stamp is = stamp_of(path);
  if (is != was && is.is_file() && has_other_names(path)) is.changed_ns = was.changed_ns;
  // A folder's stamp changes with whatever is put in it, which is looked at by itself.
  return was == is || (was.is_folder() && is.is_folder());
}

}  // namespace stet::workspace
