#include "core/subject/ignore.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "core/subject/glob.hpp"

namespace stet::subject {

void ignore_rules::add(std::string_view text, std::string_view folder) {
  for (std::string_view line : split(without_bom(text), '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (line.starts_with('#')) continue;
    rule made{.folder = std::string(folder), .negated = line.starts_with('!')};
    if (made.negated) line.remove_prefix(1);
    made.folders_only = line.ends_with('/');
    if (made.folders_only) line.remove_suffix(1);
    made.anchored = line.find('/') != std::string_view::npos;
    made.glob = line.substr(line.starts_with('/') ? 1 : 0);
    if (!made.glob.empty()) rules_.push_back(std::move(made));
  }
}

void ignore_rules::add_outer(std::string_view text, std::string_view prefix) {
  const std::size_t first = rules_.size();
  add(text, "");
  for (std::size_t at = first; at < rules_.size(); ++at) rules_[at].prefix = prefix;
}

bool ignore_rules::ignores(std::string_view path, bool is_folder) const {
  const std::string name(path.substr(path.rfind('/') + 1));
  const auto last = std::find_if(rules_.rbegin(), rules_.rend(), [&](const rule& each) {
    if ((each.folders_only && !is_folder) || !path.starts_with(each.folder)) return false;
    if (!each.anchored) return ::fnmatch(each.glob.c_str(), name.c_str(), 0) == 0;
    return glob_matches(each.glob, cat(each.prefix, path.substr(each.folder.size())));
  });
  return last != rules_.rend() && !last->negated;
}

bool is_cache(std::string_view name) {
  constexpr std::array<std::string_view, 11> caches = {
      "__pycache__", ".pytest_cache", ".mypy_cache",  ".ruff_cache", ".hypothesis", ".tox",
      ".nox",        ".coverage",     ".eslintcache", ".nyc_output", ".DS_Store"};
  return std::ranges::count(caches, name) > 0 || name == apply_slot;
}

}  // namespace stet::subject
