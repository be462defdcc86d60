#include "services/cli/remote/queries.hpp"

#include "core/ideas/merge_and_rank.hpp"
#include "core/stream/refusals.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {

result<v1::Run> get_run(client::client& api, const std::string& id) {
  v1::GetRequest request;
  request.set_run(id);
  return STET_TRY(api.call<v1::GetResponse>(request)).run();
}

result<stored_workflow> stored_workflow_at(const client::artifact_reader& read,
                                           const std::string& digest) {
  stored_workflow found;
  found.definition.ParseFromString(STET_TRY(client::read_whole(read, digest)));
  found.model = STET_TRY(formats::load_stored_definition(found.definition));
  return found;
}

result<stored_workflow> workflow_of(client::client& api, const v1::Run& run) {
  return stored_workflow_at(client::reader_of(api), run.definition());
}

status each_run(client::client& api, v1::ListRequest request, std::uint32_t limit,
                const std::function<status(const v1::Run&)>& take) {
  request.set_page_size(limit == 0 || request.ByteSizeLong() > 0 ? 1000 : limit);
  std::uint64_t count = 0;
  do {
    const auto page = STET_TRY(api.call<v1::ListResponse>(request));
    for (const v1::Run& run : page.runs()) {
      STET_TRY(take(run));
      if (++count == limit) return {};
    }
    request.set_page(page.next_page());
  } while (!request.page().empty());
  return {};
}

result<std::vector<v1::Question>> read_inbox(client::client& api, std::string* cursor) {
  v1::InboxRequest request;
  if (cursor != nullptr) request.set_cursor(*cursor);
  request.set_wait_ms(30'000);
  std::vector<v1::Question> all;
  do {
    const auto page = STET_TRY(api.call<v1::InboxResponse>(request));
    if (cursor != nullptr && request.page().empty()) *cursor = page.cursor();
    all.insert(all.end(), page.questions().begin(), page.questions().end());
    request.set_page(page.next_page());
    request.clear_wait_ms();
  } while (!request.page().empty());
  return all;
}

result<std::vector<v1::Idea>> list_ideas(client::client& api, v1::ListIdeasRequest request) {
  // One that is on its way from one stream to another is in both for a moment.
  std::map<std::string, v1::Idea> by_id;
  for (const v1::Idea& each :
       STET_TRY(read_pages(api, std::move(request), &v1::ListIdeasResponse::ideas))) {
    if (by_id[each.id()].status() <= each.status()) by_id[each.id()] = each;
  }
  std::vector<v1::Idea> all;
  std::ranges::move(std::views::values(by_id), std::back_inserter(all));
  std::ranges::sort(all, [](const v1::Idea& left, const v1::Idea& right) {
    return left.status() != right.status() ? left.status() < right.status()
                                           : ideas::comes_before(left, right);
  });
  return all;
}

result<v1::Run> get_kept_run(client::client& api, const std::string& id) {
  v1::Run run = STET_TRY(get_run(api, id));
  if (run.erased()) return stream::refusal_of_erased(id);
  return run;
}

status read_log(client::client& api, const std::string& run, std::uint64_t after_sequence,
                const entry_taker& take) {
  v1::LogRequest request;
  request.set_run(run);
  request.set_after(after_sequence);
  request.set_revealed(true);
  return read_log(api, std::move(request), take);
}

status read_log(client::client& api, v1::LogRequest request, const entry_taker& take) {
  while (true) {
    const auto page = STET_TRY(api.call<v1::LogResponse>(request));
    for (const auto& entry : page.entries()) take(entry);
    if (page.entries().empty()) return {};
    request.set_after(page.entries().rbegin()->event().sequence());
  }
}

status read_latest_events(client::client& api, const v1::Run& run, const entry_taker& take) {
  constexpr std::uint64_t most = 5000;
  return read_log(api, run.id(), run.sequence() - std::min(run.sequence(), most), take);
}

}  // namespace stet::cli
