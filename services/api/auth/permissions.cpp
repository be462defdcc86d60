#include "services/api/auth/permissions.hpp"

#include "base/text.hpp"

namespace stet::api {

const v1::Rights& rights_of(const call_context& call) {
  return call.principal ? call.principal->rights : team::rights_of(v1::Actor::default_instance());
}

status check_serves(const call_context& call, const std::string& queue) {
  if (team::serves(rights_of(call), queue)) return {};
  return fail(errc::permission_denied, "`", call.principal->name, "` may not work for ",
              queue == team::every_queue ? "a whole run, which needs every queue"
                                         : cat("the queue `", queue, "`"),
              "; that takes a token from `stet token create NAME --queue ", shell_word(queue), "`");
}

status check_permission(const call_context& call, who allowed) {
  if (!call.principal || allowed == who::anybody) return {};
  const v1::Rights& own = call.principal->rights;
  struct kind {
    who which;
    bool is_one;
    const char* need;
  };
  std::vector<std::string> needs;
  for (const auto& [which, is_one, need] :
       {kind{who::viewers, own.views(), "the permission `view`"},
        kind{who::operators, own.operates(), "the permission `operate`"},
        kind{who::approvers, own.approves(), "the permission `approve`"},
        kind{who::administrators, own.administers(), "the permission `administer`"},
        kind{who::amenders, own.amends(), "to be named under the policy's `amend`"},
        kind{who::waivers, own.waives(), "to be named under the policy's `waive`"},
        kind{who::workers, !own.queues().empty(), "a token that names queues"},
        kind{who::pool_workers, call.principal->is_pool_worker, nullptr},
        kind{who::server_administrators, call.principal->administers_server,
             "to be an administrator of the server"}}) {
    if ((allowed | which) != allowed) continue;
    if (is_one) return {};
    if (need != nullptr) needs.emplace_back(need);
  }
  return fail(errc::permission_denied, "`", call.principal->name, "` may not do that in the team `",
              call.team, "`: ",
              needs.empty() ? "it is for no person or worker" : "it needs " + join(needs, ", or "));
}

}  // namespace stet::api
