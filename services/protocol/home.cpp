#include "services/protocol/home.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet {

result<home> home::find() {
  fs::path root;
  if (const auto own = os::env("STET_HOME")) {
    root = *own;
  } else if (const auto state = os::env("XDG_STATE_HOME")) {
    root = fs::path(*state) / "stet";
  } else if (const auto user = os::env("HOME")) {
    root = fs::path(*user) / ".local/state/stet";
  } else {
    return fail(errc::failed_precondition,
                "neither STET_HOME nor HOME is set; set one to a folder");
  }
  return home(STET_TRY(os::full_path(root)));
}

std::optional<home> home::of_socket(const fs::path& socket) {
  home found(socket.parent_path());
  return found.server_socket() == socket && os::exists(found.server_lock())
             ? std::optional(std::move(found))
             : std::nullopt;
}

result<std::string> home::artifact_store() const {
  std::error_code no_link;
  const std::string target = fs::read_symlink(artifacts(), no_link);
  return is_url(target) ? target : STET_TRY(os::full_path(artifacts())).native();
}

result<limits> configured_limits() { return parse_limits(os::env("STET_LIMITS").value_or("")); }

}  // namespace stet
