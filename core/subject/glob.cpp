#include "core/subject/glob.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.hpp"

namespace stet::subject {
namespace {

bool name_matches(std::string_view glob, std::string_view name) {
  if (glob.find_first_of("*?[\\") == std::string_view::npos) return glob == name;
  return ::fnmatch(std::string(glob).c_str(), std::string(name).c_str(), 0) == 0;
}

}  // namespace

bool glob_matches(std::string_view glob, std::string_view path) {
  auto globs = split(glob, '/');
  const auto names = split(path, '/');
  if (globs.back() == "**") globs.emplace_back("*");
  // Only the latest `**` ever needs to take more, which keeps this from being exponential.
  std::size_t at = 0;
  std::size_t after_stars = 0;
  std::size_t taken = 0;
  for (std::size_t name = 0; name < names.size();) {
    if (at < globs.size() && globs[at] == "**") {
      after_stars = ++at;
      taken = name;
    } else if (at < globs.size() && name_matches(globs[at], names[name])) {
      ++at;
      ++name;
    } else if (after_stars > 0) {
      at = after_stars;
      name = ++taken;
    } else {
      return false;
    }
  }
  return at == globs.size();
}

bool covered_by(const std::vector<std::string>& globs, std::string_view path) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob_matches(glob, path) || glob_matches(glob + "/**", path);
  });
}

bool reaches_into(std::string_view glob, std::string_view folder) {
  const auto globs = split(glob, '/');
  const auto names = split(folder, '/');
  for (std::size_t at = 0; at < std::min(globs.size(), names.size()); ++at) {
    if (globs[at] == "**") return true;
    if (!name_matches(globs[at], names[at])) return false;
  }
  return globs.size() > names.size();
}

bool stays_inside(std::string_view path) {
  return !path.starts_with('/') && std::ranges::count(split(path, '/'), "..") == 0;
}

std::string tidy_path(std::string_view path) {
  auto names = split(path, '/');
  std::erase_if(names, [](std::string_view name) { return name.empty() || name == "."; });
  return join(names, "/");
}

}  // namespace stet::subject
