#include "actors/cluster/peer_forwarder.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

result<v1::StatusResponse> get_status(const call_context& call, const v1::StatusRequest& request) {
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

status migrate_stream(const call_context& call, const v1::MigrateRequest& request,
                      reply<v1::MigrateResponse>& done) {
  STET_TRY(check_stream_id(request.run()));
  STET_TRY(check_has_runs(call));
  if (request.run() == stream::team_id)
    return invalid(
        "a team's policy and tokens are its own; apply the policy with `stet team apply`");
  call.engine->migrate({call.team, request.run()}, request.history(), std::move(done));
  return {};
}

status deliver_from_peer(const call_context& call, v1::DeliverRequest request,
                         reply<v1::DeliverResponse>& done) {
  actors::receive_forwarded(call.node(), std::move(request), std::move(done));
  return {};
}

status rebuild_projections(const call_context& call, const v1::RebuildRequest& /*request*/,
                           reply<v1::RebuildResponse>& done) {
  call.server->rebuild(std::move(done));
  return {};
}

status stop_server(const call_context& call, const v1::StopRequest& /*request*/,
                   reply<v1::StopResponse>& done) {
  done(v1::StopResponse());
  call.server->stop();
  return {};
}

}  // namespace

STET_ROW(Admin::Status, get_status, who::viewers | who::server_administrators, tasks_may::not_call,
         served_by::any_node, consistency::caught_up, ordinary);
STET_ROW(Admin::Migrate, migrate_stream, who::administrators, tasks_may::not_call,
         served_by::run_owner, consistency::caught_up, ordinary);
STET_ROW(Peers::Deliver, deliver_from_peer, who::nobody, tasks_may::not_call, served_by::any_node,
         consistency::local, {.peers_need_no_turn = true, .keeps_stand_ins = true});
STET_ROW(Admin::Rebuild, rebuild_projections, who::server_administrators, tasks_may::not_call,
         served_by::any_node, consistency::local, ordinary);
STET_ROW(Admin::Stop, stop_server, who::server_administrators, tasks_may::not_call,
         served_by::any_node, consistency::local, ordinary);

}  // namespace stet::api
