#pragma once

#include <cerrno>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"
#include "base/units.hpp"
#include "stet/v1/common.pb.h"

namespace stet {
namespace fs = std::filesystem;
}

namespace stet::os {

/// Owns a file descriptor.
class descriptor {
 public:
  explicit descriptor(int number = -1) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  void close();

 private:
  int number_;
};

/// "cannot DOING PATH: cause", with a remedy for a full disk.
error system_error(std::string_view doing, const fs::path& path, int number = errno);

/// Opens a file, always close-on-exec.
result<descriptor> open(const fs::path& path, int flags, unsigned mode = 0666);
status write_all(int file, std::string_view bytes, const fs::path& name = "a file");

/// Up to `most` bytes from `offset`; fewer only at the end of the file.
result<std::string> read_at(int file, std::uint64_t offset, std::size_t most);
std::uint64_t size_of(int file);

/// The first `most` bytes of a file or a pipe.
result<std::string> read_file(const fs::path& path, std::uint64_t most = UINT64_MAX);
/// The same, for a file that need not be there. What cannot be read counts as empty.
std::string read_or_empty(const fs::path& path, std::uint64_t most = UINT64_MAX);

/// All that comes through a pipe until it closes.
result<std::string> read_to_end(int file);

/// The digest and size of a file, read in pieces.
result<v1::Artifact> digest_file(const fs::path& path);

status write_file(const fs::path& path, std::string_view bytes, unsigned mode = 0666);

/// Replaces a file so that a crash leaves the old content or the new.
status write_durably(const fs::path& path, std::string_view bytes);

/// Makes a file's content, or a folder's names, survive a power cut.
status sync(const fs::path& path);

status rename(const fs::path& from, const fs::path& to);
status make_folders(const fs::path& path);

/// Makes a folder and its parents. The folder is for its owner alone, unless it is another user's.
status make_private_folder(const fs::path& path);

/// The names in a folder, sorted.
result<std::vector<std::string>> list_folder(const fs::path& path);
/// The same, for a folder that need not be there. What cannot be listed counts as empty.
std::vector<std::string> list_or_empty(const fs::path& path);

/// Removes a file or a whole tree, even one with read-only folders. It follows no link.
status remove_tree(const fs::path& path);

/// The absolute path with links resolved, as far as it exists, and no slash at its end.
result<fs::path> full_path(const fs::path& path);

/// Where a symbolic link leads, as it is written; empty for anything else.
fs::path link_target(const fs::path& path);

/// Whether a path is the folder or lies in it, by their names alone.
inline bool is_within(const fs::path& path, const fs::path& folder) {
  return (path.native() + "/").starts_with((folder / "").native());
}

/// Whether a file has lain unchanged for `age`.
bool is_older(const fs::path& path, duration age);

/// Removes what has lain unchanged in a folder for `age`.
void remove_older(const fs::path& folder, duration age, std::string_view spared_prefix = "");

/// Whether anything has that path, be it a dangling link.
bool exists(const fs::path& path);

/// How many more bytes a folder's disk takes; none if it has no room for new names.
std::uint64_t room_in(const fs::path& folder);

/// Takes the file's lock if it is free. The lock lasts until every copy of the descriptor closes.
result<std::optional<descriptor>> try_lock(const fs::path& path);

/// The same for a folder, whose lock goes with it when it is renamed. None if it is not there.
std::optional<descriptor> try_lock_folder(const fs::path& path);

/// A new folder that is removed with this object.
class scratch_folder {
 public:
  /// Makes one in `parent`, or else in the system's temporary folder.
  static result<scratch_folder> make(const fs::path& parent = {});

  scratch_folder(scratch_folder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  scratch_folder& operator=(scratch_folder&&) = delete;
  ~scratch_folder();

  const fs::path& path() const { return path_; }

 private:
  explicit scratch_folder(fs::path path) : path_(std::move(path)) {}
  fs::path path_;
};

}  // namespace stet::os
