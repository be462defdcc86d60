// How fast a log of chains is replayed into new projections, and audited.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/lanes.hpp"
#include "bench/src/phases.hpp"

namespace stet::bench {
namespace {

/// Gives how many events `stet audit --all` has found to hold.
result<double> audit_all(const rig& on) {
  const fs::path said = on.folder() / "audit";
  const os::descriptor file = STET_TRY(os::open(said, O_WRONLY | O_CREAT | O_TRUNC));
  const pid_t audit = STET_TRY(os::spawn(
      {.arguments = {rig::program(), "audit", "--all", "--server", on.server_address().url()},
       .env = {{"STET_HOME", on.folder() / "auditor"}},
       .descriptors = {-1, file.get(), STDERR_FILENO}}));
  const bool holds = os::wait_for(audit) == 0;
  std::string line = STET_TRY(os::read_file(said));
  std::erase(line, ',');
  // As in "10 runs with 360 events: …".
  const auto words = split(line, ' ');
  const auto events = holds && words.size() > 3 ? number_in<double>(words[3]) : std::nullopt;
  if (!events) return fail(errc::internal, "the audit failed: ", line);
  return *events;
}

}  // namespace

result<value> history(rig& on, const settings& set) {
  STET_TRY(run_chains(on, set.at("in-flight"), set.at("history-runs"), always));
  on.stop(SIGTERM);
  STET_TRY(os::remove_tree(on.folder() / "data" / "projections"));
  const double begin = now_ms();
  STET_TRY(on.start_again());
  const double rebuilt = now_ms();
  const double events = STET_TRY(audit_all(on));
  return value::map{{"events", rounded(events)},
                    {"rebuild_events_per_s", rounded(events * 1000 / (rebuilt - begin))},
                    {"audit_events_per_s", rounded(events * 1000 / (now_ms() - rebuilt))}};
}

}  // namespace stet::bench
