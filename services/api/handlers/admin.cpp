#include "actors/courier.hpp"
#include "base/text.hpp"
#include "services/api/auth/authentication.hpp"
#include "services/api/call_context.hpp"

namespace stet::api {

result<v1::StatusResponse> serve(const call_context& call, const v1::StatusRequest& request) {
  const actors::node& node = call.node();
  v1::StatusResponse response;
  response.set_node(node.owned.node());
  response.set_dispatcher(node.views.position(node.owned.dispatch_partition()).owner());
  *response.mutable_layout() = node.layout;
  response.mutable_layout()->clear_id();  // Tasks' tokens are signed with it.
  if (request.with_digest()) {
    // It reads all teams' projections.
    STET_TRY(check_permission(call, who::server_administrators));
    const auto taken = STET_TRY(node.views.digest());
    response.set_digest(taken.digest);
    response.mutable_partitions()->Add(taken.at.begin(), taken.at.end());
    return response;
  }
  for (std::uint32_t number = 0; number < node.layout.partitions(); ++number) {
    *response.add_partitions() = node.views.position(number);
  }
  return response;
}

status serve(const call_context& call, const v1::MigrateRequest& request,
             reply<v1::MigrateResponse>& done) {
  STET_TRY(check_stream_id(request.run()));
  STET_TRY(check_has_runs(call));
  if (request.run() == run::team_stream)
    return invalid(
        "a team's policy and tokens are its own; apply the policy with `stet team apply`");
  call.engine->migrate({call.team, request.run()}, request.history(), std::move(done));
  return {};
}

status serve(const call_context& call, v1::DeliverRequest request,
             reply<v1::DeliverResponse>& done) {
  actors::receive_errands(call.node(), std::move(request), std::move(done));
  return {};
}

status serve(const call_context& call, const v1::RebuildRequest& /*request*/,
             reply<v1::RebuildResponse>& done) {
  call.server->rebuild(std::move(done));
  return {};
}

status serve(const call_context& call, const v1::StopRequest& /*request*/,
             reply<v1::StopResponse>& done) {
  done(v1::StopResponse());
  call.server->stop();
  return {};
}

}  // namespace stet::api
