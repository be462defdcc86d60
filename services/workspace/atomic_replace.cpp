#include "services/workspace/atomic_replace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/text.hpp"
#include "os/system.hpp"
#include "services/workspace/scan.hpp"

namespace stet::workspace {
namespace {

/// Swaps the two, of which either may be absent.
status swap_files(const fs::path& path, const fs::path& staging) {
  const auto rename = [](const fs::path& from, const fs::path& to, unsigned flags) {
    return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0;
  };
  if (!os::exists(staging))
    return rename(path, staging, 0) || errno == ENOENT ? status()
                                                       : os::system_error("remove", path);
  if (rename(staging, path, RENAME_NOREPLACE) || rename(staging, path, RENAME_EXCHANGE)) return {};
  if (errno != EINVAL) return os::system_error("write", path);
  // A file system such as NFS cannot do it in one step.
  const fs::path second_name = staging.native() + ".old";
  // With no links either, as on exFAT, the file is away for a moment.
  const bool was_there =
      ::link(path.c_str(), second_name.c_str()) == 0 || rename(path, second_name, 0);
  if (!was_there && errno != ENOENT) return os::system_error("write", path);
  STET_TRY(os::rename(staging, path));
  return was_there ? os::rename(second_name, staging) : status();
}

/// The kernel gives no lease on a file that is open for writing.
bool is_being_written(const fs::path& file) {
  const result<os::descriptor> opened = os::open(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  if (!opened) return false;
  // Whoever opens it next must not kill this process by breaking the lease.
  ::fcntl(opened->get(), F_SETSIG, SIGURG);
  return ::fcntl(opened->get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

result<bool> has_settled_as(const fs::path& file, const std::optional<subject::entry>& expected) {
  if (is_being_written(file)) return false;
  const stamp seen = stamp_of(file);
  return expected ? STET_TRY(entry_of(file, seen)) == expected : seen.mode == 0;
}

}  // namespace

result<bool> replace_atomically(const fs::path& path, const std::optional<subject::entry>& expected,
                                const fs::path& staging) {
  const std::optional<subject::entry> offered = STET_TRY(entry_of(staging, stamp_of(staging)));
  if (!STET_TRY(has_settled_as(path, expected))) return false;
  STET_TRY(swap_files(path, staging));
  // Now that it has lost its name, nobody can begin to change it.
  const result<bool> is_expected = has_settled_as(staging, expected);
  if (is_expected && *is_expected) return true;
  STET_TRY(swap_files(path, staging));
  if (STET_TRY(has_settled_as(staging, offered))) return false;
  if (!os::exists(staging)) return false;
  const fs::path other = cat(path.native(), ".saved-", os::random_hex(3));
  STET_TRY(os::rename(staging, other));
  return fail(errc::failed_precondition, plain_line(path.native()),
              " was saved twice while it was being replaced; join it with ",
              plain_line(other.native()), ", which has the later save, and apply again");
}

}  // namespace stet::workspace
