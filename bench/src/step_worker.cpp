#include "bench/src/step_worker.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <future>

#include "base/text.hpp"
#include "os/system.hpp"
#include "services/client/client.hpp"

namespace stet::bench {
namespace {

/// While one batch waits for its sync, the server works on the others.
constexpr int connections = 6;
constexpr std::uint32_t slots = 32;

status serve(const client::endpoint& server, const std::string& id,
             std::atomic<std::uint64_t>& executed) {
  client::client api(server);
  v1::ClaimRequest claim;
  claim.mutable_worker()->set_id(id);
  claim.mutable_worker()->add_queues("steps");
  claim.set_slots(slots);
  claim.set_wait_ms(30'000);
  v1::CompleteRequest complete;
  *complete.mutable_worker() = claim.worker();
  complete.set_claim_slots(slots);

  google::protobuf::RepeatedPtrField<v1::Assignment> in_hand;
  while (true) {
    if (in_hand.empty()) {
      claim.set_request_id(os::random_hex());
      in_hand.Swap(STET_TRY(api.call<v1::ClaimResponse>(claim)).mutable_assignments());
      continue;
    }
    complete.clear_results();
    for (const v1::Assignment& step : in_hand) {
      ++executed;
      v1::Result& result = *complete.add_results();
      *result.mutable_attempt() = step.attempt();
      result.mutable_output()->set_text(step.brief().prompt());
    }
    complete.set_claim_request_id(os::random_hex());
    v1::CompleteResponse answer = STET_TRY(api.call<v1::CompleteResponse>(complete));
    for (const auto& item : answer.items()) {
      if (!item.code().empty())
        return fail(errc::internal, "a result was refused: ", item.message());
    }
    in_hand.Swap(answer.mutable_assignments());
  }
}

}  // namespace

result<std::atomic<std::uint64_t>*> map_counter(int file) {
  constexpr std::size_t size = sizeof(std::atomic<std::uint64_t>);
  void* shared = ::ftruncate(file, size) == 0
                     ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  if (shared == MAP_FAILED) return os::system_error("map", "the step counter");
  return static_cast<std::atomic<std::uint64_t>*>(shared);
}

status run_step_worker(const std::string& url, int counter_file) {
  // These outlive the threads, which end only with the process.
  static std::promise<status> first_failure;
  static std::once_flag once;
  std::atomic<std::uint64_t>* executed = STET_TRY(map_counter(counter_file));
  const client::endpoint server = STET_TRY(client::endpoint::make(url, {}, {}));
  for (int number = 0; number < connections; ++number) {
    std::thread([=] {
      const status ended = serve(server, cat("bench-", number), *executed);
      std::call_once(once, [&] { first_failure.set_value(ended); });
    }).detach();
  }
  return first_failure.get_future().get();
}

}  // namespace stet::bench
