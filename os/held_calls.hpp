#pragma once

#include <functional>
#include <vector>

#include "os/files.hpp"

struct seccomp_notif;

namespace stet::os {

/// System calls of a command that the kernel holds until another process has answered them.
class held_calls {
 public:
  /// Call it in the command's process. Gives the descriptor on which calls with these numbers wait.
  /// The kernel allows a process one such descriptor, and its descendants no other.
  static result<descriptor> hold(const std::vector<int>& numbers);

  explicit held_calls(descriptor calls);

  /// Readable when a call waits for `answer`. It is -1 once the command's processes have gone.
  int file() const { return calls_.get(); }

  /// `decide` gives 0 to let the call go on, or the error with which it is to fail.
  void answer(const std::function<int(const seccomp_notif&)>& decide);

 private:
  descriptor calls_;
};

/// Up to `most` bytes at an address in the caller's memory; fewer where that ends.
std::string read_from_caller(const seccomp_notif& call, std::uint64_t address, std::size_t most);

/// The link in /proc to a descriptor of the caller's.
fs::path descriptor_of_caller(const seccomp_notif& call, std::uint64_t number);

}  // namespace stet::os
