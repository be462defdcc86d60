#include "services/api/auth/issuers.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"
#include "core/workflow/model.hpp"
#include "formats/yaml.hpp"
#include "os/await.hpp"
#include "os/system.hpp"
#include "services/protocol/home.hpp"

namespace stet::api {
namespace {

constexpr duration renewal = 10min;
/// A token with a made-up key must not have the issuer asked over and over.
constexpr duration least_pause = 5s;
constexpr duration clock_leeway = 1min;

constexpr const char* file_schema = R"(
type: object
additionalProperties:
  type: object
  required: [issuer, audience]
  additionalProperties: false
  properties:
    issuer: &text {type: string, minLength: 1}
    audience: *text
    keys: *text
    name: *text
    groups: *text
    client: *text
    scope: *text
    ca_file: *text
    token_file: *text
)";

template <class... Parts>
error untrusted(const Parts&... reason) {
  return fail(errc::unauthenticated, "the JWT ", reason...);
}

time_us time_in(const value& seconds) {
  return static_cast<time_us>(std::clamp<long double>(seconds.number(), 0, 1e12) * 1'000'000);
}

value::list one_or_many(const value& claim) {
  return claim.items() != nullptr ? *claim.items() : value::list{claim};
}

/// Whether a URL is HTTPS or loopback, so that a secret may be sent to it or a key taken from it.
bool is_private_url(std::string_view url) {
  const auto parts = split(url, '/');
  const std::string_view host = parts.size() < 3 ? "" : parts[2].substr(0, parts[2].find(':'));
  return url.find_first_of("@ ;'\r\n") == std::string_view::npos &&
         (url.starts_with("https://") ||
          (url.starts_with("http://") && (host == "127.0.0.1" || host == "localhost")));
}

}  // namespace

result<std::unique_ptr<issuers>> issuers::load(const fs::path& file) {
  std::unique_ptr<issuers> made(new issuers());
  if (file.empty()) return made;
  const result<std::string> text = os::read_file(file, mib);
  if (!text) return invalid(text.failure().message);
  const value all = STET_TRY(formats::read_yaml_value(file.native(), *text, {}));
  if (all.is_null())
    return invalid(file.native(), " names no issuer; add one, or leave --oidc out");
  if (const status fits =
          schema::validate(STET_TRY(formats::read_yaml_value("", file_schema, {})), all, "issuers");
      !fits)
    return invalid(file.native(), ": ", fits.failure().message);
  for (const auto& [name, terms] : all.fields_or_none()) {
    if (!workflow::is_name(name) || name == "group" || name == "schedule")
      return invalid(file.native(), ": `", name,
                     "` cannot name an issuer; use a word such as `corp`");
    const std::string source = to_text(terms[terms["keys"].is_null() ? "issuer" : "keys"]);
    if (terms["keys"].is_null() || is_url(source) ? !is_private_url(source)
                                                  : !os::exists(file.parent_path() / source))
      return invalid(file.native(), ": the keys of `", name,
                     "` must come from an https:// address or a file, and ", source, " is neither");
    for (const issuer& earlier : made->all_) {
      if (earlier.terms["issuer"] == terms["issuer"])
        return invalid(file.native(), ": `", earlier.name, "` and `", name,
                       "` have the same `issuer`; keep one");
    }
    made->all_.push_back({name, terms});
  }
  made->folder_ = STET_TRY(os::full_path((fs::path(".") / file).parent_path()));
  made->thread_ = std::jthread([own = made.get()] { own->keep_keys(); });
  return made;
}

issuers::~issuers() { closing_.trip(); }

result<value> issuers::fetch(os::http_client& http, const value& terms, const std::string& place) {
  if (!is_url(place)) return parse_json(STET_TRY(os::read_file(folder_ / place, mib)));
  if (!is_private_url(place))
    return invalid(plain_line(clip(place, 200)), " is no https:// address");
  os::http_call call{
      .method = "GET", .url = place, .most_bytes = mib, .patience = 10s, .is_wanted = [this] {
        return !closing_.tripped();
      }};
  if (!terms["ca_file"].is_null()) call.authorities = folder_ / to_text(terms["ca_file"]);
  if (!terms["token_file"].is_null())
    call.headers.push_back(
        cat("authorization: Bearer ",
            trim(STET_TRY(os::read_file(folder_ / to_text(terms["token_file"]), mib)))));
  const os::http_reply answer = STET_TRY(
      os::await<os::http_reply>([&](auto done) { http.send(std::move(call), std::move(done)); }));
  if (answer.status != 200) return invalid(place, " answered HTTP ", answer.status);
  return parse_json(answer.body);
}

status issuers::renew(os::http_client& http, issuer& copy) {
  std::string keys = to_text(copy.terms["keys"]);
  if (keys.empty() || !copy.terms["client"].is_null()) {
    const std::string root = to_text(copy.terms["issuer"]);
    copy.discovery = STET_TRY(
        fetch(http, copy.terms,
              cat(root, root.ends_with('/') ? "" : "/", ".well-known/openid-configuration")));
    if (copy.discovery["issuer"] != copy.terms["issuer"])
      return invalid("it calls itself ", show(copy.discovery["issuer"]),
                     "; write `issuer` just so");
    if (keys.empty() && !is_url(to_text(copy.discovery["jwks_uri"])))
      return invalid("it names no `jwks_uri`");
    if (keys.empty()) keys = to_text(copy.discovery["jwks_uri"]);
  }
  copy.keys = jwt::keys_in(STET_TRY(fetch(http, copy.terms, keys)));
  return copy.keys.empty() ? invalid("it has no RSA key of 2048 bits or more, and no EC key")
                           : status();
}

void issuers::keep_keys() {
  os::http_client http;
  do {
    for (issuer& each : all_) {
      std::unique_lock lock(mutex_);
      if (!each.is_wanted &&
          os::now() < later(each.asked, each.keys.empty() ? least_pause : renewal))
        continue;
      issuer copy = each;
      lock.unlock();
      const status renewed = renew(http, copy);
      if (!renewed && !closing_.tripped())
        os::warn(cat("the keys of the issuer `", each.name,
                     "` cannot be had: ", renewed.failure().message));
      lock.lock();
      if (renewed) each = std::move(copy);
      // A key may have been withdrawn.
      if (renewed) verified_.clear();
      each.asked = os::now();
      each.is_wanted = false;
    }
  } while (!closing_.wait(100ms));
}

result<issuers::subject> issuers::check(issuer& source, const jwt::token& shown) {
  const std::string id = to_text(shown.header["kid"]);
  const auto is_named = [&](const jwt::key& each) { return id.empty() || each.id == id; };
  if (std::ranges::none_of(source.keys, is_named)) {
    source.is_wanted = source.is_wanted || os::now() >= later(source.asked, least_pause);
    if (source.is_wanted || source.keys.empty())
      return fail(errc::unavailable, "the server is fetching the keys of `", source.name,
                  "`; try again shortly");
  }
  if (std::ranges::none_of(source.keys, [&](const jwt::key& each) {
        return is_named(each) && jwt::is_signed_by(shown, each);
      }))
    return untrusted("is not signed by a key of `", source.name, "`; sign in again");
  const value& claims = shown.claims;
  const value::list audiences = one_or_many(claims["aud"]);
  const auto is_for = [&](const char* key) {
    return !source.terms[key].is_null() && std::ranges::count(audiences, source.terms[key]) > 0;
  };
  if (!is_for("audience") && !is_for("client"))
    return untrusted("is for another audience; get one for `", to_text(source.terms["audience"]),
                     "`");
  if (time_in(claims["nbf"]) > later(os::now(), clock_leeway))
    return untrusted("is not valid yet; check this machine's clock");
  const std::string claim = source.terms["name"].is_null() ? "sub" : to_text(source.terms["name"]);
  if (to_text(claims[claim]).empty() ||
      (claim == "email" && to_text(claims["email_verified"]) != "true"))
    return untrusted(
        "has no `", claim, "` that its issuer vouches for",
        claim == "email"
            ? " by `email_verified`; if it never does, have --oidc name people by `sub`"
            : "");
  subject found{{cat(source.name, ":", to_text(claims[claim]))}, time_in(claims["exp"])};
  for (const value& group : one_or_many(claims[to_text(source.terms["groups"])])) {
    if (group.string() != nullptr)
      found.names.push_back(cat("group:", source.name, ":", *group.string()));
  }
  return found;
}

result<issuers::subject> issuers::verify(std::string_view token) {
  const std::string hash = sha256(token);
  const std::lock_guard lock(mutex_);
  if (const subject* known = verified_.find(hash)) return *known;
  const jwt::token shown = STET_TRY(jwt::parse(token));
  const auto source = std::ranges::find_if(
      all_, [&](const issuer& each) { return each.terms["issuer"] == shown.claims["iss"]; });
  if (source == all_.end())
    return untrusted(
        "is from ", show(shown.claims["iss"]),
        ", which this server does not trust; its administrator names issuers with --oidc");
  subject found = STET_TRY(check(*source, shown));
  verified_.keep(hash, found, 2 * token.size());
  return found;
}

value::list issuers::for_the_console() const {
  value::list all;
  const std::lock_guard lock(mutex_);
  for (const issuer& each : all_) {
    const value& authorize = each.discovery["authorization_endpoint"];
    const value& token = each.discovery["token_endpoint"];
    if (each.terms["client"].is_null() || !is_private_url(to_text(authorize)) ||
        !is_private_url(to_text(token)))
      continue;
    all.emplace_back(
        value::map{{"name", each.name},
                   {"issuer", each.terms["issuer"]},
                   {"client", each.terms["client"]},
                   {"authorize", authorize},
                   {"token", token},
                   {"scope", each.terms["scope"].is_null() ? value("openid email profile")
                                                           : each.terms["scope"]}});
  }
  return all;
}

}  // namespace stet::api
