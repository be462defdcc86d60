#include "os/mounts.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"

namespace stet::os {
namespace {

/// Returns whether that took a user namespace, in which other users' files have no owner.
result<bool> unshare_mounts() {
  const uid_t user = ::geteuid();
  const gid_t group = ::getegid();
  if (::unshare(CLONE_NEWNS) == 0) return false;
  if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return system_error("make", "a user namespace");
  STET_TRY(write_file("/proc/self/setgroups", "deny"));
  STET_TRY(write_file("/proc/self/uid_map", cat(user, " ", user, " 1")));
  STET_TRY(write_file("/proc/self/gid_map", cat(group, " ", group, " 1")));
  return true;
}

/// Names folders by their descriptors, which later mounts cannot hide, and which need no quoting.
class pinned_paths {
 public:
  status pin(fs::path& path) {
    if (path.empty()) return {};
    path = cat("/proc/self/fd/", held_.emplace_back(STET_TRY(open(path, O_PATH))).get());
    return {};
  }

 private:
  std::vector<descriptor> held_;
};

status make_mount_point(const mount_step& step) {
  std::error_code ignored;
  if (os::exists(step.target)) return {};
  if (step.sources.empty() || fs::is_directory(step.sources.front(), ignored))
    return make_folders(step.target);
  STET_TRY(make_folders(step.target.parent_path()));
  return write_file(step.target, "");
}

bool mount_overlay(const mount_step& step, bool in_user_namespace) {
  std::vector<std::string> lower(step.sources.begin(), step.sources.end());
  // Without `volatile`, its end would sync the whole file system.
  const std::string options =
      cat("lowerdir=", join(lower, ":"), ",upperdir=", step.upper.native(),
          ",workdir=", step.work.native(), ",volatile,index=off,metacopy=off",
          in_user_namespace ? ",userxattr" : ",redirect_dir=on");
  return ::mount("overlay", step.target.c_str(), "overlay", 0, options.c_str()) == 0;
}

bool mount_one(const mount_step& step, bool in_user_namespace) {
  using kind = mount_step::kind;
  const char* target = step.target.c_str();
  if (step.type == kind::empty_folder) return ::mount("tmpfs", target, "tmpfs", 0, nullptr) == 0;
  if (step.type == kind::overlay && mount_overlay(step, in_user_namespace)) return true;
  const fs::path& source = step.type == kind::overlay ? step.fallback : step.sources.front();
  if (source.empty() || ::mount(source.c_str(), target, nullptr, MS_BIND | MS_REC, nullptr) != 0)
    return false;
  mount_attr read_only{.attr_set = MOUNT_ATTR_RDONLY};
  return step.type == kind::bind || step.type == kind::repeat ||
         ::mount_setattr(AT_FDCWD, target, AT_RECURSIVE, &read_only, sizeof read_only) == 0;
}

}  // namespace

status make_whiteouts(const fs::path& layer, const std::vector<std::string>& paths) {
  STET_TRY(make_folders(layer));
  for (const std::string& path : paths) {
    STET_TRY(make_folders((layer / path).parent_path()));
    if (::mknod((layer / path).c_str(), S_IFCHR, 0) != 0 && errno != EEXIST)
      return system_error("write", layer / path);
  }
  return {};
}

status enter_mounts(const std::vector<mount_step>& steps) {
  const bool in_user_namespace = STET_TRY(unshare_mounts());
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
    return system_error("make", "a mount namespace");
  pinned_paths paths;
  std::vector<mount_step> pinned = steps;
  for (mount_step& step : pinned) {
    if (step.type == mount_step::kind::repeat) continue;
    for (fs::path& source : step.sources) STET_TRY(paths.pin(source));
    for (fs::path* each : {&step.upper, &step.work, &step.fallback}) STET_TRY(paths.pin(*each));
  }
  for (const mount_step& step : pinned) {
    STET_TRY(make_mount_point(step));
    if (!mount_one(step, in_user_namespace)) return system_error("mount", step.target);
  }
  return {};
}

}  // namespace stet::os
