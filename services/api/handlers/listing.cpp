// The fleet's runs and queues.

#include "services/api/handlers/listing.hpp"

#include "actors/maintenance/erasure.hpp"
#include "services/api/handlers/run_view.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

/// Entries of the index, in one call.
constexpr std::size_t most_looked_at = 200'000;
constexpr std::size_t most_counted = 10'000;

std::string lower(std::string text) {
  for (char& each : text)
    each = each >= 'A' && each <= 'Z' ? static_cast<char>(each - 'A' + 'a') : each;
  return text;
}

class filter {
 public:
  explicit filter(const v1::ListRequest& request)
      : request_(request), search_(lower(request.search())), words_(split(search_, ' ')) {}

  bool admits(const projections::listed_run& run) const {
    const v1::ListedRow& row = run.row;
    return (request_.workflow().empty() || request_.workflow() == row.workflow()) &&
           (request_.outcome() == v1::OUTCOME_UNSPECIFIED || request_.outcome() == row.outcome()) &&
           (request_.parent().empty() || request_.parent() == row.parent()) &&
           (!request_.open() || row.ended_us() == 0) &&
           (!request_.without_children() || row.parent().empty()) &&
           run.started >= request_.since_us() &&
           (request_.until_us() == 0 || run.started < request_.until_us()) &&
           (request_.erasable_before_us() == 0 ||
            actors::is_erasable(row, request_.erasable_before_us())) &&
           has_words(run);
  }

 private:
  bool has_words(const projections::listed_run& run) const {
    if (search_.empty()) return true;
    const std::string text = lower(cat(run.id, " ", run.row.workflow(), " ", run.row.request()));
    return std::ranges::all_of(
        words_, [&](std::string_view word) { return text.find(word) != std::string::npos; });
  }

  const v1::ListRequest& request_;
  const std::string search_;
  const std::vector<std::string_view> words_;
};

result<projections::page<std::string>> search_all(const call_context& call,
                                                  const v1::ListRequest& request,
                                                  std::size_t size) {
  const filter wanted(request);
  projections::page<std::string> found;
  std::size_t looked_at = 0;
  bool is_past = false;
  const auto next =
      STET_TRY(call.node().views.scan_runs(call.team, request.page(), [&](const auto& each) {
        is_past = each.started < request.since_us();
        if (is_past || found.entries.size() == size || ++looked_at > most_looked_at) return false;
        if (wanted.admits(each)) found.entries.push_back(each.id);
        return true;
      }));
  if (!is_past) found.next = next;
  return found;
}

result<projections::page<std::string>> under_contract(const call_context& call,
                                                      const v1::ListRequest& request,
                                                      std::size_t size) {
  const auto ended =
      STET_TRY(call.node().views.history(call.team, request.contract(), request.page(), size));
  projections::page<std::string> ids{.next = ended.next};
  for (const projections::past_run& each : ended.entries) ids.entries.push_back(each.id);
  return ids;
}

result<v1::ListResponse> list_runs(const call_context& call, const v1::ListRequest& request) {
  const std::size_t size = request.page_size() == 0 ? 100 : std::min(request.page_size(), 1000U);
  const auto ids =
      STET_TRY((request.contract().empty() ? search_all : under_contract)(call, request, size));
  const filter wanted(request);
  v1::ListResponse response;
  response.set_next_page(ids.next.value_or(""));
  for (const std::string& id : ids.entries) {
    if (request.only_ids() && request.contract().empty()) {
      response.add_runs()->set_id(id);
      continue;
    }
    const run::state state = STET_TRY(call.node().views.state_of({call.team, id}));
    if (wanted.admits({id, state.head->started_us(), projections::listing_of(state)}))
      *response.add_runs() = run_view::summarize(state);
  }
  return response;
}

result<v1::QueuesResponse> list_queues(const call_context& call,
                                       const v1::QueuesRequest& /*request*/) {
  v1::QueuesResponse response;
  for (auto& entry : STET_TRY(queues_of(call.node(), call.team)))
    response.add_queues()->Swap(&entry.second);
  return response;
}

}  // namespace

result<std::map<std::string, v1::QueuesResponse::Queue>> queues_of(const actors::node& node,
                                                                   const std::string& team) {
  std::map<std::string, v1::QueuesResponse::Queue> queues;
  for (const auto& [own, lane] : STET_TRY(node.views.lanes(team))) {
    if (lane.starts_with(projections::family_queue(""))) continue;
    for (const v1::ReadyRow& task :
         STET_TRY(node.views.queue(team, lane, "", most_counted)).entries) {
      v1::QueuesResponse::Queue& queue = queues[task.queue()];
      queue.set_name(task.queue());
      queue.set_waiting(std::min(queue.waiting() + 1, most_counted));
      if (queue.oldest_us() == 0 || task.since_us() < queue.oldest_us())
        queue.set_oldest_us(task.since_us());
    }
  }
  return queues;
}

STET_ROW(Runs::List, list_runs, who::viewers, tasks_may::not_call, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Tasks::Queues, list_queues, who::viewers, tasks_may::not_call, served_by::any_node,
         consistency::caught_up, ordinary);

}  // namespace stet::api
