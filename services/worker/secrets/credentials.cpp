#include "services/worker/secrets/credentials.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/value/pattern.hpp"

namespace stet::worker {
namespace {

bool is_named_like_a_credential(const std::string& name) {
  static const pattern telling(
      R"((?i)TOKEN(_|$)|SECRET|PASSWORD|PASSWD|PASSPHRASE|SSHPASS|CREDENTIAL|CONNECTION_?STRING|)"
      R"((API|ACCESS|PRIVATE)KEY|_(PWD?|OAUTH|JWT(_V\d)?)$|^(BW|OP)_SESSION|)"
      R"((OTLP\w*|CUSTOM)_HEADERS$|)"
      R"((^|_)(KEYS?|TOKENS|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK)(_|$))");
  static const pattern only_about_one(
      R"((?i)_(FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|TYPE|METHOD|PROVIDER|HELPER|HOST|DOMAIN|)"
      R"(REGION|ENDPOINT|ISSUER|AUDIENCE|MODEL|LENGTH|STORE|BACKEND)$|)"
      R"((AUTH|TOKEN|KEYS?)(_\w+)?_UR[IL]$|MAX_\w*TOKENS$|)"
      R"((PUBLIC|PUBLISHABLE|PROJECT|STEP|GROUP|CACHE)_KEY$|^GIT_CONFIG_KEY_|^STET_(KEY|SECRETS)$)");
  return telling.is_in(name) && !only_about_one.is_in(name);
}

/// A variable can have several URLs, and a login is a user with a password, or a token alone.
void add_logins(os::environment& credentials, const std::string& name, std::string_view rest) {
  static const pattern login_in_url(R"(://([^\s/:@]*:[^\s/]+|[^\s/:@]{16,})@)");
  for (std::string_view login; !(login = login_in_url.group_in(rest)).empty();) {
    const std::size_t password = login.find(':') + 1;
    const std::size_t start = login.data() - rest.data();
    if (password != 0 || rest.substr(0, start).ends_with("http://") ||
        rest.substr(0, start).ends_with("https://"))
      credentials[cat(name, " ", credentials.size(), "=://", login.substr(0, password))] =
          login.substr(password);
    rest.remove_prefix(start + login.size());
  }
}

/// As in a URL's query, a connection string or a JVM's options.
void add_settings(os::environment& credentials, const std::string& name, std::string_view rest) {
  static const pattern setting(
      R"((?i)((?:password|passwd|pwd|secret|token|api_?key|access_?key|account_?key)=)"
      R"([^\s;&"'/$~%][^\s;&"']*))");
  for (std::string_view found; !(found = setting.group_in(rest)).empty();) {
    const std::size_t content = found.find('=') + 1;
    credentials[cat(name, " ", credentials.size(), "=", found.substr(0, content))] =
        found.substr(content);
    rest.remove_prefix(found.data() - rest.data() + found.size());
  }
}

/// Whether a value would not turn up by chance, as `postgres` or `8080` would.
bool is_distinctive(std::string_view credential) {
  const auto has = [&](int (*kind)(int)) {
    return std::ranges::any_of(credential, [&](unsigned char each) { return kind(each) != 0; });
  };
  return credential.size() >= 16 || (credential.size() >= 8 && has(::isdigit) && has(::isalpha));
}

}  // namespace

os::environment credentials_in(const os::environment& env) {
  os::environment found;
  for (const auto& [name, content] : env) {
    add_logins(found, name, content);
    add_settings(found, name, content);
    const bool is_a_path =
        content.starts_with("~/") || (content.starts_with('/') && os::exists(content));
    if (!trim(content).empty() && !is_a_path && is_named_like_a_credential(name))
      found[name] = content;
  }
  return found;
}

std::string telling_lines(const std::string& secret) {
  static const pattern armour("^-----(BEGIN|END) [A-Z0-9 ]+-----$");
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(secret, '\n')) {
    if (is_distinctive(trim(line)) && !armour.is_in(trim(line))) lines.push_back(line);
  }
  return lines.empty() ? secret : join(lines, "\n");
}

void add_credentials(mask& masked, const os::environment& credentials) {
  for (const auto& [name, content] : credentials) {
    if (is_distinctive(content)) {
      masked.add(content);
    } else if (const std::size_t lead = name.find('=') + 1; lead != 0) {
      masked.add_after(name.substr(lead), content);
    } else {
      // As shells, JSON, Python, Node and YAML print an environment.
      for (const char* between : {"=", "=\"", "='", "\": \"", "\":\"", "': '", ": '", ": "})
        masked.add_after(name + between, content);
    }
  }
}

}  // namespace stet::worker
