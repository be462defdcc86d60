#include "services/cli/remote/session.hpp"

#include "base/text.hpp"
#include "services/terminal/state_folder.hpp"

namespace stet::cli {

result<client::endpoint> server_for_agent(const common_options& options) {
  // An agent may run `stet mail` unasked, which must not be a way to send anything elsewhere.
  if (!options.server.empty() && os::env("STET_AGENT"))
    return invalid("an agent talks only to its own server; leave out --server");
  const std::string url =
      options.server.empty() ? os::env("STET_SERVER").value_or("") : options.server;
  client::credentials as = STET_TRY(client::credentials::in(os::own_environment()));
  // They are for some shared server, and the home's own would not know them.
  if (url.empty()) as = {.team = as.team};
  if (!options.team.empty()) as.team = options.team;
  return client::endpoint::make(url, std::move(as), STET_TRY(configured_limits()));
}

result<client::endpoint> server_of(const common_options& options) {
  client::endpoint own = STET_TRY(server_for_agent(options));
  const std::optional<std::string> berth = os::env("STET_TERMINAL");
  if (!berth || own.caller().token.empty()) return own;
  const result<std::string> token =
      os::read_file(terminal::task_in(*berth) / terminal::task_file::token);
  return token ? own.with_token(*token) : own;
}

result<client::client> connect_to(const common_options& options) {
  return client::client(STET_TRY(server_of(options)));
}

result<client::client> connect_as_agent(const common_options& options) {
  return client::client(STET_TRY(server_for_agent(options)));
}

}  // namespace stet::cli
