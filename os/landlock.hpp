#pragma once

#include <vector>

#include "os/files.hpp"

/// Bounds on the files that a process can use, which need no namespace and no privilege.
namespace stet::os::landlock {

struct rules {
  /// Files and folders. What is in neither list is out of reach, unless both are empty.
  std::vector<fs::path> readable;
  std::vector<fs::path> writable;

  bool empty() const { return readable.empty() && writable.empty(); }
};

/// It takes Linux 5.19, since earlier versions refuse every move of a file to another folder.
bool is_available();

/// The fewest paths that hold all of the machine's files but those in `barred`.
std::vector<fs::path> all_but(const std::vector<fs::path>& barred);

/// Binds this process and its descendants. They can also look into no process outside the bounds.
status restrict_to(const rules& allowed);

}  // namespace stet::os::landlock
