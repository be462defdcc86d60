#include "services/worker/courier.hpp"

#include "base/text.hpp"
#include "core/team/rights.hpp"
#include "os/system.hpp"

namespace stet::worker {
namespace {

/// While one batch waits for its sync, the server works on the other.
constexpr int most_calls = 2;
/// With their output, so many are within the least `message` limit.
constexpr std::size_t most_results = 128;

/// The server may take long over these, and would keep all others of a batch waiting.
bool goes_alone(const v1::Result& result) {
  return !result.subject().empty() || !result.reports().empty() || !result.kept().empty() ||
         result.output().has_artifact();
}

}  // namespace

status courier::send(client::client& api, v1::Result result) {
  letter own{std::move(result)};
  if (goes_alone(own.result)) return call(api, {&own}).front();
  std::unique_lock lock(mutex_);
  moved_.wait(lock, [&] { return waiting_.size() < most_results; });
  waiting_.push_back(&own);
  moved_.wait(lock, [&] { return own.answer || (!own.is_taken && calls_ < most_calls); });
  if (own.answer) return *own.answer;

  const std::vector<letter*> batch = std::exchange(waiting_, {});
  for (letter* each : batch) each->is_taken = true;
  ++calls_;
  lock.unlock();
  const std::vector<status> answers = call(api, batch);
  lock.lock();
  --calls_;
  for (std::size_t at = 0; at < batch.size(); ++at) batch[at]->answer = answers[at];
  moved_.notify_all();
  return answers[std::ranges::find(batch, &own) - batch.begin()];
}

std::vector<status> courier::call(client::client& api, const std::vector<letter*>& batch) const {
  v1::CompleteRequest request;
  *request.mutable_worker() = identity_;
  for (const letter* each : batch) *request.add_results() = each->result;
  request.set_claim_slots(next_.wanted ? next_.wanted(batch.size()) : 0);
  if (request.claim_slots() > 0) request.set_claim_request_id(os::random_hex());
  // The common pool's calls are its own, whichever team's artifacts the attempt has used.
  std::optional<client::client> in_pool;
  if (!request.results(0).attempt().team().empty())
    in_pool.emplace(api.with(api.server().for_team(team::of_the_server)));
  auto answer = (in_pool ? *in_pool : api).call<v1::CompleteResponse>(request);
  std::vector<status> answers;
  if (!answer) {
    // The refusal may be of one result, and must not cost the others theirs.
    const bool is_of_all = batch.size() == 1 || client::is_passing(answer.failure().code);
    for (letter* each : batch)
      answers.push_back(is_of_all ? answer.failure() : call(api, {each}).front());
    return answers;
  }
  for (const v1::CompleteResponse::Item& item : answer->items()) {
    answers.push_back(item.code().empty() ? status()
                                          : error{errc_named(item.code()).value_or(errc::internal),
                                                  item.message()});
  }
  answers.resize(batch.size(), fail(errc::internal, "the server did not answer a result"));
  for (v1::Assignment& each : *answer->mutable_assignments()) next_.begin(std::move(each));
  return answers;
}

}  // namespace stet::worker
