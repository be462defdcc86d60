#include "services/api/call.hpp"

namespace stet::api {

status serve(const call& from, const v1::RebuildRequest& /*request*/,
             reply<v1::RebuildResponse>& done) {
  from.server->rebuild(std::move(done));
  return {};
}

status serve(const call& from, const v1::StopRequest& /*request*/, reply<v1::StopResponse>& done) {
  done(v1::StopResponse());
  from.server->stop();
  return {};
}

}  // namespace stet::api
