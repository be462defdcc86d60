#include "services/api/auth/webhook_addresses.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace stet::api {

status check_webhook(const access_settings& access, std::string_view url) {
  // Nothing that a client or a server could read as another host, or as a way up out of a path.
  const std::string_view place = url.substr(0, url.find('?'));
  const bool is_plain =
      std::ranges::all_of(url, [](char each) { return each > ' ' && each < 127; }) &&
      place.find_first_of("@\\%#;") == std::string_view::npos &&
      place.find("..") == std::string_view::npos;
  const auto has_it = [&](std::string_view root) {
    if (root.ends_with('/')) root.remove_suffix(1);
    return place.starts_with(root) && (place.size() == root.size() || place[root.size()] == '/');
  };
  if (is_plain && std::ranges::any_of(access.webhook_roots, has_it)) return {};
  return fail(errc::permission_denied, "this server may not call ", plain_line(clip(place, 200)),
              is_plain ? "; its administrator allows addresses with --webhook-allow"
                       : "; write the address with no `..`, `@`, `%`, `;`, `#` or space");
}

}  // namespace stet::api
