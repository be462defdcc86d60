#pragma once

#include "services/client/connection.hpp"
#include "services/client/endpoint.hpp"
#include "services/protocol/connect.hpp"
#include "stet/v1/api.pb.h"

namespace stet::client {

/// Calls the API over one connection, for one thread.
///
/// While the server is away it sends the same request again, which request ids make safe, and to
/// the next node if it knows several.
class client {
 public:
  struct persistence {
    /// How long to go on trying once the server has failed. It is several times as long if a node
    /// does answer, since that is what a failover looks like.
    duration retries_for = std::chrono::seconds(5);
    /// How long one answer may take.
    duration waits_for = std::chrono::minutes(5);
    /// Also try again when the server's disk is full.
    bool outlasts_full_disk = false;
    /// Ends a call at once.
    const os::latch* abort = nullptr;
    /// Told why, when a call has been failing for a few seconds.
    std::function<void(const error&)> on_trouble;
    /// Start the local server if none is running.
    bool starts_server = true;
  };

  /// Tries again until `abort` trips, for workers and commands that follow a run.
  static persistence until(const os::latch& abort,
                           std::function<void(const error&)> on_trouble = {});

  explicit client(endpoint server) : server_(std::move(server)) {}
  client(endpoint server, persistence terms)
      : server_(std::move(server)), terms_(std::move(terms)) {}

  const endpoint& server() const { return server_; }
  /// A client of another endpoint that is just as persistent.
  client with(endpoint other) const { return {std::move(other), terms_}; }
  /// When the certificate that the server has shown runs out, or zero.
  time_us certificate_expires() const { return connection_.certificate_expires(); }

  template <class Response, class Request>
  result<Response> call(const Request& request) {
    static const std::string path = connect::path_for(*Request::descriptor());
    Response response;
    duration poll{};
    if constexpr (requires { request.wait_ms(); })
      poll = std::chrono::milliseconds(request.wait_ms());
    STET_TRY(call(path, request, poll, response));
    return response;
  }

 private:
  status call(const std::string& path, const google::protobuf::Message& request, duration poll,
              google::protobuf::Message& response);
  result<http_answer> try_once(const std::string& path, const google::protobuf::Message& request,
                               duration patience);

  /// Sleeps before a retry. False if `abort` has tripped.
  bool back_off(duration pause) const;

  endpoint server_;
  persistence terms_;
  connection connection_;
  endpoint::turn connected_to_ = 0;
};

/// Whether an error may well pass by itself.
bool is_passing(errc code);

}  // namespace stet::client
