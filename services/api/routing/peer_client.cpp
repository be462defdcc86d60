#include "services/api/routing/peer_client.hpp"

#include "base/text.hpp"

namespace stet::api {
namespace {

constexpr std::string_view unix_scheme = "unix:";

/// Room for an editor to read the largest of reports.
constexpr duration longest_delivery = std::chrono::minutes(2);

}  // namespace

void peer_client::forward(actors::route route, const http_request& request,
                          reply<http_response> done) {
  const bool is_socket = route.url.starts_with(unix_scheme);
  os::http_call made{
      .url = (is_socket ? "http://localhost" : route.url) + request.path,
      .unix_socket = is_socket ? route.url.substr(unix_scheme.size()) : "",
      .direct = true,
      .authorities = authorities_,
      .headers = {"content-type: " + request.content_type, cat(node_header, ": ", node_token_)},
      .body = request.body,
      .is_wanted = [health = route.health, gone = request.gone] {
        return !(gone && *gone) && static_cast<bool>(health());
      }};
  for (const auto& [name, content] : {std::pair("authorization", &request.authorization),
                                      std::pair(connect::team_header, &request.team),
                                      std::pair(behalf_header, &request.on_behalf_of)}) {
    if (!content->empty()) made.headers.push_back(cat(name, ": ", *content));
  }

  std::call_once(started_, [this] { http_ = std::make_unique<os::http_client>(); });
  http_->send(std::move(made), [route = std::move(route),
                                done = std::move(done)](result<os::http_reply> answer) mutable {
    if (answer) {
      done(http_response{answer->status, std::move(answer->content_type), std::move(answer->body)});
    } else if (const status health = route.health(); !health) {
      done(health.failure());
    } else {
      done(fail(errc::unavailable, "this is for the node ", route.url, ", which is away (",
                answer.failure().message,
                "); try again, as another node takes over within seconds"));
    }
  });
}

void peer_client::deliver(actors::route route, const v1::DeliverRequest& request,
                          reply<v1::DeliverResponse> done) {
  call(std::move(route), "", request, longest_delivery, std::move(done));
}

actors::route peer_client::with_deadline(duration patience, actors::route route) {
  route.health = [before = route, give_up = std::chrono::steady_clock::now() + patience] {
    if (std::chrono::steady_clock::now() < give_up) return before.health();
    return status(
        fail(errc::unavailable, "the node ", before.url, " did not answer in time; try again"));
  };
  return route;
}

}  // namespace stet::api
