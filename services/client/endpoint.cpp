#include "services/client/endpoint.hpp"

#include <fcntl.h>

#include <thread>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/team/rights.hpp"
#include "os/system.hpp"
#include "services/protocol/connect.hpp"

namespace stet::client {
namespace {

/// Handing the lock down means that of many commands at once, just one starts a server.
status start_server(const home& server_home, os::descriptor lock) {
  const os::descriptor log =
      STET_TRY(os::open(server_home.server_log(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  os::pipe_ends report = STET_TRY(os::make_pipe());
  os::launch server = os::own_program({std::string(background_server::argument)});
  server.env["STET_HOME"] = server_home.root();
  if (const auto file = os::env("STET_KAFKA_CONFIG"))
    server.env["STET_KAFKA_CONFIG"] = STET_TRY(os::full_path(*file));
  server.folder = "/";
  server.descriptors = {-1, log.get(), log.get(), lock.get(), report.write.get()};
  os::wait_for(STET_TRY(os::spawn(server)));
  lock.close();
  report.write.close();

  const std::string said = STET_TRY(os::read_to_end(report.read.get()));
  if (said.empty()) return {};
  error why = connect::decode_error(500, said);
  why.message = "the local server could not start: " + why.message;
  return why;
}

result<os::host_and_port> address_in(std::string_view url) {
  std::string_view address = url;
  const bool is_encrypted = address.starts_with("https://");
  if (is_encrypted || address.starts_with("http://")) address.remove_prefix(address.find("//") + 2);
  if (address.ends_with('/')) address.remove_suffix(1);
  auto parsed = os::parse_host_and_port(address);
  if (!parsed && is_encrypted &&
      (address.ends_with(']') || address.find(':') == std::string_view::npos))
    parsed = os::parse_host_and_port(cat(address, ":443"));
  if (parsed && address.find('/') == std::string_view::npos) return parsed;
  return invalid("the server `", url,
                 "` is neither https://HOST:PORT, http://HOST:PORT nor unix:PATH");
}

}  // namespace

result<os::descriptor> connect_locally(const home& server_home, bool may_start,
                                       const os::latch* abort) {
  constexpr int most_starts = 5;
  const time_us give_up = later(os::uptime(), 2min);
  for (int starts = 0; starts < most_starts && os::uptime() < give_up;) {
    if (auto socket = os::connect_unix(server_home.server_socket())) return socket;
    if (abort != nullptr && abort->tripped()) return fail(errc::unavailable, "interrupted");
    if (!may_start && !os::exists(server_home.server_lock())) return os::descriptor();
    STET_TRY(os::make_private_folder(server_home.root()));
    if (auto lock = STET_TRY(os::try_lock(server_home.server_lock()))) {
      if (!may_start) return os::descriptor();
      ++starts;
      STET_TRY(start_server(server_home, std::move(*lock)));
    } else {
      std::this_thread::sleep_for(5ms);
    }
  }
  return fail(errc::unavailable, "the local server does not answer; see ",
              server_home.server_log().native());
}

result<credentials> credentials::in(const os::environment& env) {
  const auto setting = [&](const char* name) { return env.contains(name) ? env.at(name) : ""; };
  const auto path = [&](const char* name) {
    return setting(name).empty() ? fs::path() : fs::absolute(setting(name));
  };
  credentials found{std::string(trim(setting("STET_TOKEN"))), path("STET_TOKEN_FILE"),
                    setting("STET_TEAM"), path("STET_CA_FILE")};
  if (plain_line(found.token) != found.token)
    return invalid("STET_TOKEN holds characters that no token has");
  if (!found.token.empty()) found.token_file.clear();
  return found;
}

void credentials::write_to(os::environment& env) const {
  for (const auto& [name, content] : os::environment{{"STET_TOKEN", token},
                                                     {"STET_TOKEN_FILE", token_file},
                                                     {"STET_TEAM", team},
                                                     {"STET_CA_FILE", authorities}}) {
    content.empty() ? void(env.erase(name)) : void(env[name] = content);
  }
}

endpoint endpoint::with_token(std::string token) const {
  endpoint other = *this;
  other.caller_ = {.token = std::move(token), .authorities = caller_.authorities};
  return other;
}

endpoint endpoint::for_team(const std::string& team) const {
  endpoint other = *this;
  if (!team.empty()) other.caller_.team = team;
  return other;
}

result<endpoint> endpoint::make(const std::string& url, credentials caller, const limits& bounds) {
  if (!caller.team.empty()) STET_TRY(team::check_name(caller.team));
  endpoint made;
  made.url_ = url;
  made.caller_ = std::move(caller);
  made.bounds_ = bounds;
  if (url.empty()) {
    made.url_ = "unix:" + made.local_.emplace(STET_TRY(home::find())).server_socket().native();
  } else if (url.starts_with("unix:")) {
    made.socket_ = STET_TRY(os::full_path(url.substr(5)));
    made.url_ = "unix:" + made.socket_.native();
  } else {
    // In any order they name the same cluster, and a worker finds its saved results by that name.
    std::map<std::string, os::host_and_port> by_url;
    const bool is_encrypted = trim(url).starts_with("https://");
    for (const std::string_view each : split(url, ',')) {
      const os::host_and_port address = STET_TRY(address_in(trim(each)));
      if (trim(each).starts_with("https://") != is_encrypted)
        return invalid("name all of a cluster's nodes by https://, or none");
      by_url[(is_encrypted ? "https://" : "http://") + os::spell(address)] = address;
    }
    if (is_encrypted) made.tls_ = STET_TRY(os::tls_context::for_client(made.caller_.authorities));
    std::vector<std::string> urls;
    for (const auto& [name, address] : by_url) {
      urls.push_back(name);
      made.addresses_.push_back(address);
    }
    made.url_ = join(urls, ",");
    // A random first node spreads a fleet over them.
    *made.turn_ = static_cast<unsigned char>(unhex(os::random_hex(1)).front());
  }
  return made;
}

std::string endpoint::url_for_tasks() const {
  const std::optional<home> at = server_home();
  return at ? "unix:" + at->task_socket().native() : url_;
}

result<std::vector<std::string>> endpoint::headers(std::string_view content_type) const {
  std::string token = caller_.token;
  if (!caller_.token_file.empty()) {
    const result<std::string> text = os::read_file(caller_.token_file, 16 * kib);
    if (!text) return fail(errc::unauthenticated, "STET_TOKEN_FILE: ", text.failure().message);
    token = plain_line(trim(*text));
  }
  std::vector<std::string> lines = {cat("content-type: ", content_type)};
  if (!token.empty()) lines.push_back("authorization: Bearer " + token);
  if (!caller_.team.empty()) lines.push_back(cat(connect::team_header, ": ", caller_.team));
  return lines;
}

result<connection> endpoint::connect(turn node, const os::latch* abort, bool may_start) const {
  const os::host_and_port* tcp =
      addresses_.empty() ? nullptr : &addresses_[node % addresses_.size()];
  result<os::descriptor> socket = local_           ? connect_locally(*local_, may_start, abort)
                                  : tcp != nullptr ? os::connect_tcp(*tcp, has_several() ? 2s : 10s)
                                                   : os::connect_unix(socket_);
  if (!socket && local_) return socket.failure();
  if (!socket)
    return fail(errc::unavailable, socket.failure().message, "; is `stet serve` running there?");
  if (!*socket) return fail(errc::unavailable, "no local server is running");
  os::channel bytes =
      tls_ ? os::channel::connecting(socket->get(), *tls_, tcp->host) : os::channel(socket->get());
  return connection(*std::move(socket), std::move(bytes),
                    tcp != nullptr ? os::spell(*tcp) : "localhost");
}

}  // namespace stet::client
