// `stet land`: accepted runs, through their branch's merge queue.

#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/queue_driver.hpp"

namespace stet::cli {
namespace {

struct land_options : start_options {
  std::vector<std::string> runs;
  std::string onto;
  bool withdraws = false;
};

int report_landings(const land_options& options, const std::string& queue,
                    const std::vector<v1::Landing>& landings) {
  std::vector<row> rows;
  for (const v1::Landing& each : landings) {
    const bool has_landed = !each.tip().empty();
    if (options.json)
      print_json(value::map{{"id", each.run()},
                            {"landed", has_landed},
                            {"commit", or_null(each.tip())},
                            {"proof", or_null(each.proof())},
                            {"reason", or_null(each.reason())},
                            {"queue", queue}});
    rows.push_back(
        {{each.run()},
         has_landed ? cell{"landed", tone::good} : cell{"not landed", tone::bad},
         {has_landed ? cat("as ", each.tip().substr(0, 12), ", proved by run ", each.proof())
                     : plain_line(each.reason())}});
  }
  if (!options.json) print(table_of(rows, palette(STDOUT_FILENO)));
  const auto was_returned = [](const v1::Landing& each) { return each.tip().empty(); };
  constexpr int rejected = 10;
  return !options.withdraws && std::ranges::any_of(landings, was_returned) ? rejected : 0;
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
  queue_driver driver(api, options, home, target);
  for (const v1::Run& run : runs)
    STET_TRY(options.withdraws ? driver.withdraw(run.id()) : driver.add(run));
  return report_landings(options, driver.queue(), STET_TRY(driver.drive(ids)));
}

}  // namespace

void add_land(const syntax& stet) {
  const auto land = stet.add(
      "land", "Merge accepted runs into a branch, and prove each tree that lands", land_command);
  land.texts("RUN", "", land->runs, "The runs, in their order").required();
  land.text("--onto", "BRANCH", land->onto,
            "Such as main or origin/main (the one that is checked out)");
  land.flag("--withdraw", land->withdraws, "Take them out of the queue instead");
  land.flag("--work", land->work, "On a shared server, also be the worker of the proofs");
  add_worker_flags(land, *land);
}

}  // namespace stet::cli
