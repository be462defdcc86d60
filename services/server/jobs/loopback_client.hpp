#pragma once

#include <functional>
#include <thread>

#include "core/team/team.hpp"
#include "os/await.hpp"
#include "os/latch.hpp"
#include "services/api/http/server.hpp"
#include "services/protocol/connect.hpp"

namespace stet::server {

/// Calls this node's own API as its owner, with no socket. So a job's call finds the right node,
/// and counts once however often it is sent. Any thread may use it, and it blocks.
class loopback_client {
 public:
  using teams = std::map<std::string, team::settings>;

  loopback_client(api::http_server::handler handle, std::function<teams()> own_teams)
      : handle_(std::move(handle)), own_teams_(std::move(own_teams)) {}

  /// The teams whose own stream this node writes.
  teams own_teams() const { return own_teams_(); }

  template <class Response, class Request>
  result<Response> call(const std::string& team, const Request& request,
                        const std::string& on_behalf_of = "") const {
    const api::http_response answer =
        STET_TRY(os::await<api::http_response>([&](reply<api::http_response> done) {
          handle_({.is_post = true,
                   .path = connect::path_for(*Request::descriptor()),
                   .content_type = std::string(connect::binary_type),
                   .team = team,
                   .on_behalf_of = on_behalf_of,
                   .body = request.SerializeAsString(),
                   .is_aside = true},
                  std::move(done));
        }));
    Response response;
    STET_TRY(connect::decode_answer(answer.status, answer.body, response));
    return response;
  }

 private:
  api::http_server::handler handle_;
  std::function<teams()> own_teams_;
};

/// Does a job over and over on a thread of its own, until it is destroyed.
class periodic_job {
 public:
  periodic_job(duration pause, callback<> job)
      : thread_([this, pause, job = std::move(job)] {
          while (!closing_.wait(pause)) job();
        }) {}
  ~periodic_job() { closing_.trip(); }

 private:
  os::latch closing_;
  std::jthread thread_;
};

}  // namespace stet::server
