// Whether a step costs more in a run that has a long history.
#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/lanes.hpp"
#include "bench/src/phases.hpp"
#include "os/system.hpp"

namespace stet::bench {
namespace {

/// A run of loop.yaml, with its next step in hand.
class looping_run {
 public:
  static result<looping_run> start(client::client& api, const std::string& definition) {
    looping_run made(api);
    STET_TRY(api.call<v1::StartResponse>(rig::start_request(definition, rig::new_payload())));
    v1::ClaimRequest claim;
    claim.set_request_id(os::random_hex());
    *claim.mutable_worker() = made.complete_.worker();
    claim.set_wait_ms(10'000);
    STET_TRY(made.hold(STET_TRY(api.call<v1::ClaimResponse>(claim)).assignments()));
    return made;
  }

  /// Delivers the result and gets the next step, in one call. Gives the milliseconds.
  result<double> step() {
    complete_.set_claim_request_id(os::random_hex());
    const double begin = now_ms();
    STET_TRY(hold(STET_TRY(api_->call<v1::CompleteResponse>(complete_)).assignments()));
    return now_ms() - begin;
  }

  result<std::uint64_t> events() const {
    v1::GetRequest get;
    get.set_run(complete_.results(0).attempt().run());
    return STET_TRY(api_->call<v1::GetResponse>(get)).run().sequence();
  }

  status step_until(double event, int stride) {
    while (double(STET_TRY(events())) < event) {
      for (int left = stride; left > 0; --left) STET_TRY(step());
    }
    return {};
  }

 private:
  explicit looping_run(client::client& api) : api_(&api) {
    complete_.mutable_worker()->set_id("looping");
    complete_.mutable_worker()->add_queues("looping");
    complete_.set_claim_slots(1);
    complete_.add_results();
  }

  status hold(const google::protobuf::RepeatedPtrField<v1::Assignment>& given) {
    if (given.size() != 1) return fail(errc::internal, "the looping run gave no next step");
    *complete_.mutable_results(0)->mutable_attempt() = given[0].attempt();
    complete_.mutable_results(0)->mutable_output()->set_text(given[0].brief().prompt());
    return {};
  }

  client::client* api_;
  v1::CompleteRequest complete_;
};

}  // namespace

result<value> long_run(rig& on, const settings& set) {
  client::client api(on.server_address());
  const std::string definition = STET_TRY(rig::pin(api, {"loop.yaml"}));
  looping_run old = STET_TRY(looping_run::start(api, definition));
  STET_TRY(old.step_until(set.at("events"), 100));

  // The two take turns, and each young run is timed from about event 60 to 140.
  std::vector<double> late;
  std::vector<double> early;
  for (int round = 0; round < 50; ++round) {
    looping_run young = STET_TRY(looping_run::start(api, definition));
    STET_TRY(young.step_until(60, 1));
    for (int left = 20; left > 0; --left) {
      early.push_back(STET_TRY(young.step()));
      late.push_back(STET_TRY(old.step()));
    }
  }
  return value::map{
      {"events", STET_TRY(old.events())}, {"late", spread_of(late)}, {"early", spread_of(early)}};
}

}  // namespace stet::bench
