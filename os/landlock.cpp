#include "os/landlock.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

namespace stet::os::landlock {
namespace {

constexpr std::uint64_t to_read =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
/// Linux 6.2 has it, and older headers do not.
constexpr std::uint64_t to_truncate = LANDLOCK_ACCESS_FS_REFER << 1U;
constexpr std::uint64_t of_a_file = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                                    LANDLOCK_ACCESS_FS_WRITE_FILE | to_truncate;

long version() {
  return ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

void add_all_but(const fs::path& path, const std::vector<fs::path>& barred,
                 std::vector<fs::path>& found) {
  // A link could lead into what is barred, and one that leads elsewhere needs no rule.
  if (!link_target(path).empty() || std::ranges::count(barred, path) > 0) return;
  if (std::ranges::none_of(barred, [&](const fs::path& each) { return is_within(each, path); })) {
    found.push_back(path);
    return;
  }
  for (const std::string& name : list_or_empty(path)) add_all_but(path / name, barred, found);
}

status allow(int ruleset, const std::vector<fs::path>& paths, std::uint64_t access) {
  for (const fs::path& path : paths) {
    const result<descriptor> opened = open(path, O_PATH);
    if (!opened) continue;
    std::error_code ignored;
    const landlock_path_beneath_attr rule{
        fs::is_directory(path, ignored) ? access : access & of_a_file, opened->get()};
    if (::syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
      return system_error("allow", path);
  }
  return {};
}

}  // namespace

bool is_available() { return version() >= 2; }

std::vector<fs::path> all_but(const std::vector<fs::path>& barred) {
  std::vector<fs::path> found;
  add_all_but("/", barred, found);
  return found;
}

status restrict_to(const rules& allowed) {
  const std::uint64_t all = (version() >= 3 ? to_truncate << 1U : to_truncate) - 1;
  const landlock_ruleset_attr handled{.handled_access_fs = all};
  const descriptor ruleset(
      static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!ruleset) return system_error("make", "a Landlock ruleset");
  STET_TRY(allow(ruleset.get(), allowed.readable, to_read));
  STET_TRY(allow(ruleset.get(), allowed.writable, all));
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      ::syscall(SYS_landlock_restrict_self, ruleset.get(), 0) != 0)
    return system_error("enter", "a Landlock ruleset");
  return {};
}

}  // namespace stet::os::landlock
