#include "services/api/console_pages.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "services/protocol/connect.hpp"
#include "services/protocol/embedded.hpp"

namespace stet::api {
namespace {

std::string page_headers(const value& sign_in) {
  std::string others;
  for (const value& issuer : sign_in.items_or_none()) {
    const std::string url = to_text(issuer["token"]);
    others += " " + url.substr(0, url.find('/', url.find("//") + 2));
  }
  return cat(
      "content-security-policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src "
      "'self' data:; connect-src 'self'",
      others,
      "; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"
      "x-content-type-options: nosniff\r\nreferrer-policy: no-referrer\r\ncache-control: "
      "no-cache\r\n");
}

/// A web page can point a name of its own at this machine, but its requests still carry that name.
bool names_this_machine(std::string_view host) {
  if (host.starts_with("[::1]")) return true;
  host = host.substr(0, host.find(':'));
  return host == "localhost" || (host.starts_with("127.") &&
                                 host.find_first_not_of("0123456789.") == std::string_view::npos);
}

}  // namespace

std::optional<http_response> console_page(std::string_view path, const value& sign_in) {
  static const std::map<std::string_view, const char*> types = {
      {"index.html", "text/html; charset=utf-8"},
      {"console.js", "text/javascript"},
      {"console.css", "text/css"},
      {"icon.svg", "image/svg+xml"}};
  path = path.substr(0, path.find('?'));
  if (path == "/sign-in")
    return http_response{
        200, std::string(connect::json_type),
        to_json(value::map{{"required", !sign_in.is_null()}, {"issuers", sign_in.items_or_none()}}),
        page_headers({})};
  const auto found = types.find(path.size() <= 1 ? "index.html" : path.substr(1));
  if (found == types.end()) return std::nullopt;
  return http_response{200, found->second, std::string(console_files().at(found->first)),
                       page_headers(sign_in)};
}

status check_browser(const http_request& request) {
  if (!names_this_machine(request.host))
    return fail(errc::permission_denied,
                "this server has no authentication, and answers only to localhost and 127.0.0.1");
  if (request.origin.empty() || request.origin == "http://" + request.host) return {};
  return fail(errc::permission_denied, "only the console's own page may call it from a browser");
}

}  // namespace stet::api
