#include "services/cli/commands/command.hpp"
#include "services/cli/follow/follow.hpp"
#include "services/cli/start/preflight.hpp"
#include "services/cli/start/start_request.hpp"

namespace stet::cli {
namespace {

struct fork_options : follow_options {
  std::string run;
  std::string file;
  std::uint32_t sequence = 0;
  std::vector<std::string> limits;
  std::string id;
};

result<v1::ForkRequest> prepare_fork(client::client& api, const fork_options& options,
                                     const formats::loaded_workflow* newer) {
  const v1::Run source = STET_TRY(get_kept_run(api, options.run));
  v1::ForkRequest request;
  request.set_source(options.run);
  request.set_id(valid_utf8(options.id));
  request.set_at(options.sequence);
  for (const std::string& each : options.limits) request.add_limits(valid_utf8(each));
  STET_TRY(describe_own_worker(api, options, request));
  // Unless it is told otherwise, it is the worker that the source began with.
  if (request.own_worker() && options.offers.empty()) *request.mutable_offers() = source.offers();
  if (request.own_worker() && options.labels.empty()) *request.mutable_labels() = source.labels();
  if (newer == nullptr) return request;
  STET_TRY(preflight(api, options, *newer));
  std::tie(*request.mutable_definition(), *request.mutable_files()) =
      STET_TRY(send_workflow(api, options.file, *newer));
  return request;
}

result<int> fork_command(const fork_options& options) {
  std::optional<formats::loaded_workflow> newer;
  if (!options.file.empty()) newer = STET_TRY(load_workflow_file(options, options.file));
  if (!options.file.empty() && !newer) return 2;
  client::client api = STET_TRY(connect_to(options));
  const v1::ForkRequest request = STET_TRY(prepare_fork(api, options, newer ? &*newer : nullptr));
  const v1::Run run = STET_TRY(api.call<v1::ForkResponse>(request)).run();
  return follow_or_detach(api, options, run, run.fork().sequence(), involvement_of(api, options));
}

}  // namespace

void add_fork(const syntax& stet) {
  const auto fork =
      add_on_run(stet, "fork", "Start a run that goes on from another's history", fork_command);
  fork.text("FILE", "", fork->file, "A newer workflow file to go on with");
  fork.number("--at", fork->sequence, INT32_MAX, "The last event to keep (as late as can be)");
  fork.repeated("--limit", "NAME=VALUE", fork->limits,
                "A new usd, tokens, time, tasks, transitions, depth or visits.STATE");
  fork.text("--id", "ID", fork->id, "The new run's id");
  add_follow_flags(fork, *fork);
}

}  // namespace stet::cli
