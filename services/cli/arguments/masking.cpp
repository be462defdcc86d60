#include "services/cli/arguments/masking.hpp"

#include "base/text.hpp"
#include "services/worker/secrets/credentials.hpp"
#include "services/worker/secrets/mask.hpp"

namespace stet::cli {

std::string without_secrets(const std::string& text, const os::environment& env) {
  // What a person types is meant.
  if (text.empty() ||
      !(env.contains("STET_RUN") || env.contains("STET_AGENT") || env.contains("STET_SECRETS")))
    return text;
  worker::mask masked;
  worker::add_credentials(masked, worker::credentials_in(env));
  const std::string names = env.contains("STET_SECRETS") ? env.at("STET_SECRETS") : "";
  for (const std::string_view name : split(names, ' ')) {
    if (const auto found = env.find(std::string(name)); found != env.end())
      masked.add(found->second);
  }
  return masked.hide(text);
}

}  // namespace stet::cli
