// `stet land`: accepted runs, through their branch's merge queue.

#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/attestation.hpp"
#include "services/cli/commands/git/lander.hpp"

namespace stet::cli {
namespace {

struct land_options : start_options, attest_options {
  std::vector<std::string> runs;
  std::string onto;
  bool withdraws = false;
};

int report_landings(const land_options& options, const std::string& queue,
                    const std::vector<landing>& landings) {
  std::vector<row> rows;
  for (const landing& each : landings) {
    const v1::Landing& last = each.last;
    if (options.json)
      print_json(value::map{{"id", each.run},
                            {"landed", each.has_landed()},
                            {"commit", or_null(last.tip())},
                            {"proof", or_null(last.proof())},
                            {"rework", or_null(last.rework())},
                            {"reason", or_null(last.reason())},
                            {"queue", queue}});
    rows.push_back({{each.run},
                    each.has_landed() ? cell{"landed", tone::good} : cell{"not landed", tone::bad},
                    {each.has_landed()
                         ? cat("as ", last.tip().substr(0, 12),
                               last.rework().empty() ? "" : cat(", mended in run ", last.rework()),
                               ", proved by run ", last.proof())
                         : plain_line(last.reason())}});
  }
  if (!options.json) print(table_of(rows, palette(STDOUT_FILENO)));
  constexpr int rejected = 10;
  return options.withdraws || std::ranges::all_of(landings, &landing::has_landed) ? 0 : rejected;
}

status attest_landings(client::client& api, const land_options& options,
                       const workspace::repository& home, const std::vector<landing>& landings) {
  std::map<std::string, std::string> proofs;
  for (const landing& each : landings) {
    if (each.has_landed()) proofs[each.last.tip()] = each.last.proof();
  }
  for (const auto& [commit, proof] : proofs)
    STET_TRY(keep_as_note(home, commit,
                          STET_TRY(attestation_of(api, options.key, proof, home, commit))));
  return {};
}

result<int> land_command(const land_options& options) {
  client::client api = STET_TRY(connect_to(options));
  std::vector<std::string> ids;
  std::vector<v1::Run> runs;
  for (const std::string& id : options.runs) {
    if (std::ranges::count(ids, id) > 0) continue;
    runs.push_back(STET_TRY(options.withdraws ? get_run(api, id) : get_accepted_run(api, id)));
    ids.push_back(id);
  }
  const workspace::repository home = STET_TRY(repository_for(api, runs.front()));
  const workspace::branch target = STET_TRY(workspace::branch::find(home, options.onto));
  STET_TRY(target.tip());
  print_hint(options, "The queue for ", plain_line(target.name()), " of ",
             plain_line(target.is_remote() ? target.address() : home.top().native()));
  lander queue(api, options, home, target);
  const std::vector<landing> landings =
      STET_TRY(options.withdraws ? queue.withdraw(ids) : queue.land(ids));
  const int code = report_landings(options, queue.queue(), landings);
  if (options.attests) STET_TRY(attest_landings(api, options, home, landings));
  return code;
}

}  // namespace

void add_land(const syntax& stet) {
  const auto land = stet.add(
      "land", "Merge accepted runs into a branch, and prove each tree that lands", land_command);
  land.texts("RUN", "", land->runs, "The runs, in their order").required();
  land.text("--onto", "BRANCH", land->onto,
            "Such as main or origin/main (the one that is checked out)");
  land.flag("--withdraw", land->withdraws, "Take them out of the queue instead");
  add_attest_flags(land, *land);
  land.flag("--work", land->work,
            "On a shared server, also be the worker of the proofs and reworks");
  add_worker_flags(land, *land);
}

}  // namespace stet::cli
