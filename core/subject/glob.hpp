#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stet::subject {

/// Matches a whole relative path. `*`, `?` and `[a-z]` stay within one name and match a leading
/// dot; `**` as a name of its own stands for any number of folders, or last, for all inside.
bool glob_matches(std::string_view glob, std::string_view path);

/// Whether one of the globs matches the path or a folder above it.
bool covered_by(const std::vector<std::string>& globs, std::string_view path);

/// Whether the glob could match anything inside the folder.
bool reaches_into(std::string_view glob, std::string_view folder);

/// Whether a path is relative and never steps up with `..`.
bool stays_inside(std::string_view path);

/// The path without `./` steps or repeated and trailing slashes.
std::string tidy_path(std::string_view path);

}  // namespace stet::subject
