#pragma once

#include <mutex>

#include "actors/cluster/peers.hpp"
#include "os/http_client.hpp"
#include "services/api/http/message.hpp"
#include "services/protocol/connect.hpp"

namespace stet::api {

/// Calls the API of the cluster's other nodes. A node that is alone never starts its thread.
/// Safe to use from many threads.
class peer_client final : public actors::peers {
 public:
  /// `authorities` is a file of certificates to trust. If it is empty, the system's are trusted.
  explicit peer_client(fs::path authorities) : authorities_(std::move(authorities)) {}
  /// Sets the token that proves this to be a node. No call may be under way.
  void set_node_token(std::string node_token) { node_token_ = std::move(node_token); }

  /// Passes a call on as it came, and gives the answer as that came. If the caller hangs up, so
  /// does this.
  void forward(actors::route route, const http_request& request, reply<http_response> done);

  template <class Response, class Request>
  void call(actors::route route, const std::string& team, const Request& request, duration patience,
            reply<Response> done) {
    static const std::string path = connect::path_for(*Request::descriptor());
    auto decode = [](const http_response& answer, reply<Response> next) {
      Response response;
      const status read = connect::decode_answer(answer.status, answer.body, response);
      next(read ? result<Response>(std::move(response)) : read.failure());
    };
    forward(with_deadline(patience, std::move(route)),
            {.path = path,
             .content_type = std::string(connect::binary_type),
             .team = team,
             .body = request.SerializeAsString()},
            then<http_response>(std::move(done), decode));
  }

  void deliver(actors::route route, const v1::DeliverRequest& request,
               reply<v1::DeliverResponse> done) override;

 private:
  static actors::route with_deadline(duration patience, actors::route route);

  const fs::path authorities_;
  std::string node_token_;
  std::once_flag started_;
  std::unique_ptr<os::http_client> http_;
};

}  // namespace stet::api
