#include "services/api/routing/method.hpp"

#include "services/api/metrics.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {

void responder::operator()(http_response response) const {
  if (turn_) turn_->end();
  counts_->note_call(method_, response.status,
                     began_ ? std::optional(std::chrono::duration_cast<duration>(
                                  std::chrono::steady_clock::now() - *began_))
                            : std::nullopt);
  respond_(std::move(response));
}

void forward_to_owner(const call_context& call, std::uint32_t partition,
                      const http_request& request, responder respond) {
  // It takes its turn on the node that does the work.
  call.end_turn();
  result<actors::route> way =
      call.forwarded ? actors::changing_hands(partition) : call.node().owned.route_to(partition);
  if (!way) {
    respond(refusal(way.failure()));
    return;
  }
  call.server->peers().forward(*std::move(way), request,
                               [respond = std::move(respond)](result<http_response> answer) {
                                 respond(answer ? *std::move(answer) : refusal(answer.failure()));
                               });
}

const std::map<std::string, const method*>& methods() {
  static const std::map<std::string, const method*> all = {
#define STET_METHOD(Service, Method, Request, Response) \
  {"/stet.v1." #Service "/" #Method, &rpc::Service::Method},
#include "stet/v1/methods.inc"  // NOLINT(readability-duplicate-include)
#undef STET_METHOD
  };
  return all;
}

}  // namespace stet::api
