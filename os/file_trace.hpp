#pragma once

#include <unordered_set>

#include "os/held_calls.hpp"

namespace stet::os {

/// Notes each path that a command uses, even one that is not there. A watch on the files would miss
/// that, and all that lies outside the watched folder.
class file_trace {
 public:
  enum class use : char {
    read = 'r',
    listed = 'l',
    written = 'w',
    /// As to a log.
    appended = 'a',
  };
  struct entry {
    use how;
    fs::path path;
  };

  /// The system calls that must be held for it.
  static std::vector<int> calls();

  /// Notes a held call, and gives the answer to it.
  int note(const seccomp_notif& call);

  /// Writes nothing if the command may have used more than the trace shows, as through a service.
  status save(const fs::path& file) const;
  static result<std::vector<entry>> load(const fs::path& file);

 private:
  void add(use how, const seccomp_notif& call, std::uint64_t folder, std::uint64_t address);

  /// Each is a use's letter, and a path.
  std::unordered_set<std::string> entries_;
  bool is_whole_ = true;
};

}  // namespace stet::os
