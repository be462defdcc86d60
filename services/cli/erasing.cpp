#include "base/text.hpp"
#include "services/cli/commands.hpp"
#include "services/cli/session.hpp"
#include "services/cli/terminal.hpp"

namespace stet::cli {
namespace {

/// These runs, and then all below them. It refuses them all if one of them cannot be erased.
result<std::vector<std::string>> with_descendants(client::client& api,
                                                  const std::vector<std::string>& named) {
  std::vector<std::string> all;
  std::set<std::string> seen;
  const auto add = [&](const v1::Run& run) -> status {
    if (run.outcome() == v1::OUTCOME_UNSPECIFIED)
      return fail(errc::failed_precondition, "nothing was erased, since `", run.id(),
                  "` has not ended; wait for it, or cancel it");
    if (run.pinned())
      return fail(errc::failed_precondition, "nothing was erased, since `", run.id(),
                  "` is a baseline; first `stet unpin ", run.id(), "`");
    if (seen.insert(run.id()).second) all.push_back(run.id());
    return {};
  };
  for (const std::string& id : named) STET_TRY(add(STET_TRY(get_run(api, id))));
  // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile.
  for (std::size_t at = 0; at < all.size(); ++at) {
    v1::ListRequest children;
    children.set_parent(all[at]);
    STET_TRY(each_run(api, children, 0, add));
  }
  return all;
}

result<std::vector<std::string>> ended_before(client::client& api, time_us time) {
  v1::ListRequest request;
  request.set_erasable_before_us(time);
  std::vector<std::string> all;
  STET_TRY(each_run(api, request, 0, [&](const v1::Run& run) {
    all.push_back(run.id());
    return status();
  }));
  return all;
}

}  // namespace

result<int> erase_command(const options& given) {
  if (given.names.empty() && given.older_than.empty())
    return invalid("name the runs to erase, or pass --older-than");
  const time_us before = STET_TRY(time_of("--older-than", given.older_than));
  client::client api = STET_TRY(connect_to(given));
  const std::vector<std::string> runs =
      STET_TRY(before != 0 ? ended_before(api, before) : with_descendants(api, given.names));
  value::map record = {{"runs", value::list(runs.begin(), runs.end())}, {"erased", !given.dry_run}};
  const std::string which = cat(counted(runs.size(), "run"), runs.empty() ? "" : ": ",
                                first_few(runs, given.dry_run ? SIZE_MAX : 10));
  if (given.dry_run) {
    print_result(given, record, "Would erase " + which);
    return 0;
  }
  for (const std::string& id : runs) {
    v1::EraseRequest request;
    request.set_request_id(os::random_hex());
    request.set_run(id);
    request.set_reason(valid_utf8(given.reason));
    STET_TRY(api.call<v1::EraseResponse>(request));
  }
  const auto swept = STET_TRY(api.call<v1::SweepResponse>(v1::SweepRequest()));
  record.merge(value::map{{"removed", swept.removed()},
                          {"removed_bytes", swept.removed_bytes()},
                          {"shared", swept.shared()}});
  print_result(given, record,
               cat("Erased ", which, "\nRemoved ", counted(swept.removed(), "artifact"), " (",
                   format_size(swept.removed_bytes()), ")",
                   swept.shared() == 0
                       ? ""
                       : cat("; kept ", swept.shared(), " that other runs or mail also have")));
  return 0;
}

}  // namespace stet::cli
