#include "os/file_trace.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <map>

#include "base/text.hpp"
#include "os/port_guard.hpp"

namespace stet::os {
namespace {

using path_use = file_trace::use;

constexpr std::size_t most_traced_paths = 500'000;
constexpr int no_argument = -1;

/// Which arguments of a call name a path, and the folder that it starts from.
struct path_argument {
  path_use how;
  int folder;
  int path;
  /// Those of `open`, which may make it a write.
  int flags = no_argument;
};

const std::multimap<int, path_argument>& path_arguments() {
  constexpr path_argument plain{path_use::read, no_argument, 0};
  constexpr path_argument at{path_use::read, 0, 1};
  static const std::multimap<int, path_argument> all = {
      {SYS_openat, {path_use::read, 0, 1, 2}},
      {SYS_openat2, {path_use::read, 0, 1, 2}},
      {SYS_newfstatat, at},
      {SYS_statx, at},
      {SYS_faccessat, at},
      {SYS_faccessat2, at},
      {SYS_readlinkat, at},
      {SYS_execveat, at},
      {SYS_execve, plain},
      {SYS_chdir, plain},
      {SYS_linkat, at},
      {SYS_linkat, {path_use::written, 2, 3}},
      {SYS_renameat, {path_use::written, 2, 3}},
      {SYS_renameat2, {path_use::written, 2, 3}},
      {SYS_mkdirat, {path_use::written, 0, 1}},
      {SYS_unlinkat, {path_use::written, 0, 1}},
      {SYS_symlinkat, {path_use::written, 1, 2}},
#ifdef SYS_open
      {SYS_open, {path_use::read, no_argument, 0, 1}},
      {SYS_stat, plain},
      {SYS_lstat, plain},
      {SYS_access, plain},
      {SYS_readlink, plain},
      {SYS_link, plain},
      {SYS_link, {path_use::written, no_argument, 1}},
      {SYS_rename, {path_use::written, no_argument, 1}},
      {SYS_symlink, {path_use::written, no_argument, 1}},
      {SYS_creat, {path_use::written, no_argument, 0}},
      {SYS_mkdir, {path_use::written, no_argument, 0}},
      {SYS_unlink, {path_use::written, no_argument, 0}},
#endif
  };
  return all;
}

std::uint64_t flags_in(const seccomp_notif& call, const path_argument& named) {
  std::uint64_t flags = named.flags == no_argument ? 0 : call.data.args[named.flags];
  // This one has the address of its flags.
  if (call.data.nr == SYS_openat2)
    read_from_caller(call, flags, sizeof flags).copy(reinterpret_cast<char*>(&flags), sizeof flags);
  return flags;
}

/// With its links followed as the caller would, as far as it exists.
fs::path resolved_in(int root, const fs::path& path) {
  const open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  const descriptor found(
      static_cast<int>(::syscall(SYS_openat2, root, path.c_str(), &how, sizeof how)));
  if (found) return link_target(cat("/proc/self/fd/", found.get()));
  return path.has_relative_path() ? resolved_in(root, path.parent_path()) / path.filename() : path;
}

/// What a service does for a command, no trace shows. A download, or looking up a name or a user,
/// is no such thing.
bool reaches_service(const seccomp_notif& call) {
  if (const auto address = tcp_address_in(call)) {
    constexpr std::array for_downloads = {53, 80, 443, 3128};
    return std::ranges::count(for_downloads, ntohs(address->sin6_port)) == 0 ||
           is_of_this_machine(*address);
  }
  sockaddr_un address{};
  read_from_caller(call, call.data.args[1],
                   std::min<std::size_t>(call.data.args[2], sizeof address - 1))
      .copy(reinterpret_cast<char*>(&address), sizeof address);
  const std::string_view name = address.sun_path;
  return address.sun_family == AF_UNIX && !name.ends_with("/nscd/socket") &&
         !name.starts_with("/run/systemd/") && !name.starts_with("/var/lib/sss/");
}

}  // namespace

std::vector<int> file_trace::calls() {
  std::vector<int> numbers = {SYS_getdents64, SYS_connect, SYS_io_uring_setup};
  std::ranges::unique_copy(std::views::keys(path_arguments()), std::back_inserter(numbers));
  return numbers;
}

int file_trace::note(const seccomp_notif& call) {
  const auto& given = call.data.args;
  // Programs do without this on older kernels, and then use calls that are traced.
  if (call.data.nr == SYS_io_uring_setup) return ENOSYS;
  is_whole_ = is_whole_ && entries_.size() < most_traced_paths &&
              (call.data.nr != SYS_connect || !reaches_service(call));
  if (!is_whole_) return 0;
  if (call.data.nr == SYS_getdents64)
    entries_.insert(static_cast<char>(use::listed) +
                    link_target(descriptor_of_caller(call, given[0])).native());
  for (auto [next, end] = path_arguments().equal_range(call.data.nr); next != end; ++next) {
    const path_argument& named = next->second;
    const std::uint64_t flags = flags_in(call, named);
    add((flags & O_APPEND) != 0                ? use::appended
        : (flags & (O_ACCMODE | O_CREAT)) != 0 ? use::written
                                               : named.how,
        call, named.folder == no_argument ? AT_FDCWD : given[named.folder], given[named.path]);
  }
  return 0;
}

void file_trace::add(use how, const seccomp_notif& call, std::uint64_t folder,
                     std::uint64_t address) {
  std::string name =
      address == 0 ? std::string(1, '\0') : read_from_caller(call, address, PATH_MAX);
  is_whole_ = is_whole_ && name.find('\0') != std::string::npos;
  name.resize(std::min(name.size(), name.find('\0')));
  // With no name the call is about a descriptor, whose path has been noted.
  if (name.empty()) return;
  const fs::path path = name.starts_with('/')
                            ? fs::path(name)
                            : link_target(static_cast<int>(folder) == AT_FDCWD
                                              ? fs::path(cat("/proc/", call.pid, "/cwd"))
                                              : descriptor_of_caller(call, folder)) /
                                  name;
  entries_.insert(static_cast<char>(how) + path.native());
  if (const result<descriptor> root = open(cat("/proc/", call.pid, "/root"), O_PATH))
    entries_.insert(static_cast<char>(how) + resolved_in(root->get(), path).native());
}

status file_trace::save(const fs::path& file) const {
  // The last entry tells a reader that none is missing.
  return is_whole_ ? write_file(file, cat(join(entries_, {"\0", 1}), '\0', "end"), 0600) : status();
}

result<std::vector<file_trace::entry>> file_trace::load(const fs::path& file) {
  const std::string bytes = STET_TRY(read_file(file));
  std::vector<std::string_view> lines = split(bytes, '\0');
  if (lines.back() != "end") return fail(errc::data_loss, "the trace is cut short");
  std::vector<entry> all;
  for (const std::string_view line : lines) {
    if (line.size() < 2 || line[1] != '/') continue;
    const fs::path path = fs::path(line.substr(1)).lexically_normal();
    all.push_back({static_cast<use>(line[0]), path.has_filename() ? path : path.parent_path()});
  }
  return all;
}

}  // namespace stet::os
