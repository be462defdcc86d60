#pragma once

#include <map>
#include <string_view>

namespace stet {

/// The files that the build has put into the program, by their paths in the source tree.
const std::map<std::string_view, std::string_view>& embedded_files();

/// The console as it is built, by the names of its files.
const std::map<std::string_view, std::string_view>& console_files();

}  // namespace stet
