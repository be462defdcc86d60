#include "os/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::os {
namespace {

/// Passes a file's pieces to `take` until it ends or `take` says no more.
template <class Take>
status read_pieces(int file, const fs::path& path, Take take) {
  std::array<char, 64 * kib> buffer;
  while (true) {
    const ssize_t count = ::read(file, buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_error("read", path);
    if (count == 0 || !take(std::string_view(buffer.data(), count))) return {};
  }
}

}  // namespace

void descriptor::close() {
  if (number_ >= 0) ::close(release());
}

error system_error(std::string_view doing, const fs::path& path, int number) {
  error failure = fail(errc::failed_precondition, "cannot ", doing, " ", plain_line(path.native()),
                       ": ", std::generic_category().message(number));
  if (number == ENOENT) failure.code = errc::not_found;
  if (number == ENOSPC || number == EDQUOT) {
    failure.code = errc::resource_exhausted;
    failure.message += "; free some disk space and try again";
  }
  return failure;
}

result<descriptor> open(const fs::path& path, int flags, unsigned mode) {
  descriptor file(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) return system_error((flags & O_CREAT) != 0 ? "write" : "open", path);
  return file;
}

status write_all(int file, std::string_view bytes, const fs::path& name) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return system_error("write", name);
    if (count > 0) bytes.remove_prefix(count);
  }
  return {};
}

std::uint64_t size_of(int file) {
  struct stat facts{};
  return ::fstat(file, &facts) == 0 ? facts.st_size : 0;
}

result<std::string> read_at(int file, std::uint64_t offset, std::size_t most) {
  const std::uint64_t size = size_of(file);
  std::string bytes(std::min<std::uint64_t>(most, size - std::min(size, offset)), '\0');
  for (std::size_t have = 0; have < bytes.size();) {
    const ssize_t count = ::pread(file, &bytes[have], bytes.size() - have, off_t(offset + have));
    if (count < 0 && errno != EINTR) return system_error("read", "a file");
    if (count == 0) bytes.resize(have);
    if (count > 0) have += count;
  }
  return bytes;
}

result<std::string> read_file(const fs::path& path, std::uint64_t most) {
  std::string bytes;
  STET_TRY(read_pieces(STET_TRY(open(path, O_RDONLY)).get(), path, [&](std::string_view piece) {
    bytes += piece.substr(0, most - bytes.size());
    return bytes.size() < most;
  }));
  return bytes;
}

std::string read_or_empty(const fs::path& path, std::uint64_t most) {
  result<std::string> bytes = read_file(path, most);
  return bytes ? *std::move(bytes) : std::string();
}

result<std::string> read_to_end(int file) {
  std::string bytes;
  STET_TRY(read_pieces(file, "a pipe", [&](std::string_view piece) {
    bytes += piece;
    return true;
  }));
  return bytes;
}

result<v1::Artifact> digest_file(const fs::path& path) {
  hasher hash;
  v1::Artifact artifact;
  STET_TRY(read_pieces(STET_TRY(open(path, O_RDONLY)).get(), path, [&](std::string_view piece) {
    hash.add(piece);
    artifact.set_size(artifact.size() + piece.size());
    return true;
  }));
  artifact.set_digest(hash.digest());
  return artifact;
}

status write_file(const fs::path& path, std::string_view bytes, unsigned mode) {
  const descriptor file = STET_TRY(open(path, O_WRONLY | O_CREAT | O_TRUNC, mode));
  return write_all(file.get(), bytes, path);
}

status write_durably(const fs::path& path, std::string_view bytes) {
  const fs::path partial = path.native() + ".partial";
  STET_TRY(write_file(partial, bytes, 0600));
  STET_TRY(sync(partial));
  STET_TRY(os::rename(partial, path));
  return sync(path.parent_path());
}

status sync(const fs::path& path) {
  const descriptor file = STET_TRY(open(path, O_RDONLY));
  if (::fsync(file.get()) != 0) return system_error("sync", path);
  return {};
}

status rename(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) return system_error("write", to);
  return {};
}

status make_folders(const fs::path& path) {
  std::error_code problem;
  fs::create_directories(path, problem);
  if (problem) return system_error("create the folder", path, problem.value());
  return {};
}

status make_private_folder(const fs::path& path) {
  STET_TRY(make_folders(path.parent_path()));
  if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
    return system_error("create the folder", path);
  }
  // A folder such as /tmp is everybody's by design.
  if (struct stat facts{}; ::stat(path.c_str(), &facts) == 0 && (facts.st_mode & 077U) != 0 &&
                           (facts.st_mode & S_ISVTX) == 0)
    ::chmod(path.c_str(), facts.st_mode & 07700U);
  return {};
}

result<std::vector<std::string>> list_folder(const fs::path& path) {
  DIR* folder = ::opendir(path.c_str());
  if (folder == nullptr) return system_error("list", path);
  std::vector<std::string> names;
  errno = 0;
  while (const dirent* entry = ::readdir(folder)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
    errno = 0;
  }
  const int problem = errno;
  ::closedir(folder);
  if (problem != 0) return system_error("list", path, problem);
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> list_or_empty(const fs::path& path) {
  result<std::vector<std::string>> names = list_folder(path);
  return names ? *std::move(names) : std::vector<std::string>();
}

status remove_tree(const fs::path& path) {
  if (::unlink(path.c_str()) == 0 || errno == ENOENT) return {};
  if (errno != EISDIR) return system_error("remove", path);
  ::chmod(path.c_str(), 0700);
  for (const std::string& name : STET_TRY(list_folder(path))) STET_TRY(remove_tree(path / name));
  if (::rmdir(path.c_str()) != 0) return system_error("remove", path);
  return {};
}

result<fs::path> full_path(const fs::path& path) {
  std::error_code problem;
  fs::path full = fs::absolute(path, problem);
  if (!problem) full = fs::weakly_canonical(full, problem);
  if (problem) return system_error("find", path, problem.value());
  return full.has_filename() ? full : full.parent_path();
}

bool is_older(const fs::path& path, duration age) {
  struct stat facts{};
  return ::lstat(path.c_str(), &facts) == 0 && facts.st_mtime < later(now(), -age) / 1'000'000;
}

void remove_older(const fs::path& folder, duration age, std::string_view spared_prefix) {
  for (const std::string& name : list_or_empty(folder)) {
    const bool is_spared = !spared_prefix.empty() && name.starts_with(spared_prefix);
    if (!is_spared && is_older(folder / name, age)) best_effort(remove_tree(folder / name));
  }
}

bool exists(const fs::path& path) {
  struct stat facts{};
  return ::lstat(path.c_str(), &facts) == 0;
}

std::uint64_t room_in(const fs::path& folder) {
  struct statvfs disk{};
  if (::statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return UINT64_MAX;
  constexpr fsfilcnt_t fewest_names = 16;
  return disk.f_files != 0 && disk.f_favail < fewest_names ? 0 : disk.f_bavail * disk.f_frsize;
}

fs::path link_target(const fs::path& path) {
  std::error_code no_link;
  return fs::read_symlink(path, no_link);
}

std::optional<descriptor> try_lock_folder(const fs::path& path) {
  result<descriptor> folder = open(path, O_RDONLY | O_DIRECTORY);
  if (!folder || ::flock(folder->get(), LOCK_EX | LOCK_NB) != 0) return std::nullopt;
  return *std::move(folder);
}

result<std::optional<descriptor>> try_lock(const fs::path& path) {
  descriptor file = STET_TRY(open(path, O_RDWR | O_CREAT, 0600));
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return std::optional(std::move(file));
  if (errno == EWOULDBLOCK) return std::nullopt;
  return system_error("lock", path);
}

result<scratch_folder> scratch_folder::make(const fs::path& parent) {
  const fs::path in = parent.empty() ? fs::path(env("TMPDIR").value_or("/tmp")) : parent;
  const fs::path path = in / ("stet-" + random_hex(6));
  STET_TRY(make_private_folder(path));
  return scratch_folder(path);
}

scratch_folder::~scratch_folder() {
  if (!path_.empty()) best_effort(remove_tree(path_));
}

}  // namespace stet::os
