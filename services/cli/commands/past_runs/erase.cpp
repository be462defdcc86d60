#include "core/run/state.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct erase_options : common_options {
  std::vector<std::string> runs;
  std::string older_than;
  std::string reason;
  bool dry_run = false;
};

/// These runs, and then all below them. It refuses them all if one of them cannot be erased.
result<std::vector<std::string>> with_descendants(client::client& api,
                                                  const std::vector<std::string>& named,
                                                  bool spares_pins) {
  std::vector<std::string> all;
  std::set<std::string> seen;
  const auto add = [&](const v1::Run& run) -> status {
    if (run.outcome() == v1::OUTCOME_UNSPECIFIED)
      return fail(errc::failed_precondition, "nothing was erased, since `", run.id(),
                  "` has not ended; wait for it, or cancel it");
    if (run.pinned() && spares_pins) return {};
    if (run.pinned())
      return fail(errc::failed_precondition, "nothing was erased, since `", run.id(),
                  "` is a baseline; first `stet unpin ", run.id(), "`");
    if (seen.insert(run.id()).second) all.push_back(run.id());
    return {};
  };
  for (const std::string& id : named) {
    // A child is evidence for those above it.
    const result<v1::Run> root = get_run(api, std::string(run::root_of(id)));
    if (root && root->outcome() == v1::OUTCOME_UNSPECIFIED) STET_TRY(add(*root));
    STET_TRY(add(STET_TRY(get_run(api, id))));
  }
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
  request.set_without_children(true);
  std::vector<std::string> all;
  STET_TRY(each_run(api, request, 0, [&](const v1::Run& run) {
    all.push_back(run.id());
    return status();
  }));
  return all;
}

/// They keep all that they have inherited.
result<std::vector<std::string>> forks_of(client::client& api,
                                          const std::vector<std::string>& runs) {
  std::vector<v1::Run> forks;
  STET_TRY(each_run(api, {}, 0, [&](const v1::Run& run) {
    if (run.has_fork()) forks.push_back(run);
    return status();
  }));
  std::set<std::string> sources(runs.begin(), runs.end());
  std::vector<std::string> kept;
  for (const v1::Run& each : std::views::reverse(forks)) {
    if (!sources.contains(each.fork().run())) continue;
    sources.insert(each.id());
    if (!each.erased()) kept.push_back(each.id());
  }
  return kept;
}

result<int> erase_command(const erase_options& options) {
  if (options.runs.empty() && options.older_than.empty())
    return invalid("name the runs to erase, or pass --older-than");
  const time_us before = STET_TRY(read_time_flag("--older-than", options.older_than));
  client::client api = STET_TRY(connect_to(options));
  const std::vector<std::string> runs = STET_TRY(with_descendants(
      api, before != 0 ? STET_TRY(ended_before(api, before)) : options.runs, before != 0));
  value::map record = {{"runs", list_of(runs)}, {"erased", !options.dry_run}};
  const std::string which = cat(counted(runs.size(), "run"), runs.empty() ? "" : ": ",
                                first_few(runs, options.dry_run ? SIZE_MAX : 10));
  if (options.dry_run) return print_result(options, record, "Would erase " + which);
  v1::EraseRequest request;
  request.set_with_descendants(true);
  request.set_reason(valid_utf8(options.reason));
  for (const std::string& id : runs) STET_TRY(change_run<v1::EraseResponse>(api, id, request));
  const auto swept = STET_TRY(api.call<v1::SweepResponse>(v1::SweepRequest()));
  const std::vector<std::string> forks = STET_TRY(forks_of(api, runs));
  if (!forks.empty())
    print_warning("forks keep what they have inherited; to remove that too, erase ",
                  first_few(forks, 10));
  record.merge(value::map{{"forks", list_of(forks)},
                          {"removed", swept.removed()},
                          {"removed_bytes", swept.removed_bytes()},
                          {"shared", swept.shared()}});
  return print_result(options, record,
                      cat("Erased ", which, "\nRemoved ", counted(swept.removed(), "artifact"),
                          " (", format_size(swept.removed_bytes()), ")",
                          swept.shared() == 0 ? ""
                                              : cat("; kept ", swept.shared(),
                                                    " of erased runs that others also have")));
}

}  // namespace

void add_erase(const syntax& stet) {
  const auto erase = stet.add("erase", "Remove ended runs' artifacts for good, and keep their logs",
                              erase_command);
  const argument named =
      erase.texts("RUN", "", erase->runs, "The runs' ids; their children go too");
  erase
      .text("--older-than", "TIME", erase->older_than,
            "All that ended longer ago, such as 90d, but no baseline")
      .excludes(named);
  add_reason(erase, false);
  erase.flag("--dry-run", erase->dry_run, "Only say which runs it would erase");
}

}  // namespace stet::cli
