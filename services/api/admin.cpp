#include <unistd.h>

#include "services/api/call.hpp"

namespace stet::api {

status serve(const call& from, const v1::RebuildRequest& /*request*/,
             reply<v1::RebuildResponse>& done) {
  from.server->rebuild(std::move(done));
  return {};
}

status serve(const call& from, const v1::StopRequest& /*request*/, reply<v1::StopResponse>& done) {
  v1::StopResponse response;
  response.set_pid(::getpid());
  done(response);
  from.server->stop();
  return {};
}

}  // namespace stet::api
