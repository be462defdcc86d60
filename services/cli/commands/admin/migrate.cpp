#include <cstdlib>

#include "base/digest.hpp"
#include "core/mail/address.hpp"
#include "core/stream/key.hpp"
#include "core/team/rights.hpp"
#include "services/audit/archive.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/remote/agents.hpp"
#include "services/client/transfer.hpp"
#include "services/workspace/scan.hpp"

namespace stet::cli {
namespace {

struct migration {
  std::uint64_t runs = 0;
  std::uint64_t events = 0;
  std::vector<std::string> paused;
  std::uint64_t agents = 0;
  std::vector<std::string> renamed_ideas;
  /// Each run that the server would not take, and why.
  std::vector<std::pair<std::string, std::string>> refused;
};

/// An open run would otherwise go on in both places.
status pause_open_runs(client::client& here, migration& done) {
  v1::ListRequest open;
  open.set_open(true);
  return each_run(here, open, 0, [&](const v1::Run& run) -> status {
    const auto is_running = [](const auto& task) {
      return task.status() == v1::TASK_STATUS_RUNNING;
    };
    // It may have ended meanwhile, which the look that follows tells.
    if (!run.paused())
      best_effort(change_run<v1::PauseResponse>(here, run.id(), v1::PauseRequest()));
    const v1::Run now = STET_TRY(get_run(here, run.id()));
    if (now.outcome() != v1::OUTCOME_UNSPECIFIED) return {};
    if (!now.paused() || std::ranges::any_of(now.tasks(), is_running)) {
      return fail(errc::failed_precondition, "the run `", run.id(),
                  "` is now paused, but has a task running; let that end, or cancel the run, and "
                  "migrate again");
    }
    done.paused.push_back(run.id());
    return {};
  });
}

status copy_artifacts(const home& own_home, client::client& there) {
  const std::string store = STET_TRY(own_home.artifact_store());
  if (is_url(store)) {
    print_progress(
        cat("The artifacts stay in ", store, ": the server needs that store, or a copy of it.\n"));
    return {};
  }
  const fs::path team = fs::path(store) / team::by_default;
  if (!os::exists(team)) return {};
  for (const std::string& shard : STET_TRY(os::list_folder(team))) {
    client::parcels parcels;
    for (const workspace::folder_item& file : STET_TRY(workspace::list_items(team / shard, ""))) {
      const std::string digest = cat("sha256:", shard, file.path);
      if (is_digest(digest)) parcels[digest] = {file.seen.size, team / shard / file.path};
    }
    STET_TRY(client::upload(there, parcels));
  }
  return {};
}

/// Gives whether the server has it now.
result<bool> copy_stream(client::client& here, client::client& there, const std::string& stream,
                         migration& done) {
  const result<audit::history> events = audit::archive_of(here)->history_of(stream);
  if (!events)
    return events.failure().code == errc::not_found ? result<bool>(false) : events.failure();
  const result<v1::MigrateResponse> taken = audit::send_history(there, stream, *events);
  if (!taken && client::is_passing(taken.failure().code)) return taken.failure();
  if (!taken) {
    done.refused.emplace_back(stream, taken.failure().message);
    return false;
  }
  if (stream::is_run(stream)) done.events += taken->events_added();
  std::ranges::copy(taken->renamed_ideas(), std::back_inserter(done.renamed_ideas));
  return true;
}

status copy_standing_agents(client::client& here, client::client& there, migration& done) {
  for (const v1::Agent& each : STET_TRY(list_agents(here, "", true))) {
    if (!mail::role_in(each.address()).empty() || each.address() == mail::operator_address)
      continue;
    const std::string stream = mail::stream_for(each.address());
    if (each.alive()) {
      done.refused.emplace_back(stream, cat("it is running here; `stet agent stop ", each.address(),
                                            "`, and migrate again"));
    } else if (STET_TRY(copy_stream(here, there, stream, done))) {
      ++done.agents;
    }
  }
  return {};
}

void print_migration(const common_options& options, const migration& done) {
  value::list refused;
  for (const auto& [run, reason] : done.refused) {
    refused.emplace_back(value::map{{"id", run}, {"reason", valid_utf8(reason)}});
    print_progress(cat("stet: `", run, "` stays behind: ", plain_line(reason), "\n"));
  }
  if (options.json) {
    print_json(value::map{{"runs", done.runs},
                          {"events_added", done.events},
                          {"paused", list_of(done.paused)},
                          {"agents", done.agents},
                          {"renamed_ideas", list_of(done.renamed_ideas)},
                          {"refused", refused}});
    return;
  }
  print(cat("The server has ", counted(done.runs, "run"), " of this home's, with ",
            counted(done.events, "new event"), "\n"));
  if (done.agents > 0)
    print(cat("It has ", counted(done.agents, "standing agent"),
              " too, to be started there by the same names\n"));
  if (!done.renamed_ideas.empty())
    print(cat("Ideas whose ids were taken there are now ", join(done.renamed_ideas), "\n"));
  if (!done.paused.empty())
    print(cat("Paused in both places, to be resumed in one: ", join(done.paused), "\n"));
}

result<int> migrate_command(const common_options& options) {
  const client::endpoint server = STET_TRY(server_of(options));
  if (server.local() != nullptr) return invalid("name the server to migrate to, with --server");
  const client::endpoint local = STET_TRY(client::endpoint::make("", {}, server.bounds()));
  if (!os::exists(local.local()->log())) {
    return fail(errc::not_found, "there is no history in ", local.local()->root().native(),
                "; set STET_HOME to the home that has it");
  }
  // The local server is to open the home's own log.
  ::unsetenv("STET_KAFKA");
  client::client here(local);
  client::client there(server);
  // Nothing is paused for the sake of a server that is not there, or would refuse.
  STET_TRY(there.call<v1::StatusResponse>(v1::StatusRequest()));
  if (const auto who = STET_TRY(there.call<v1::IdentifyResponse>(v1::IdentifyRequest()));
      !who.rights().administers())
    return fail(errc::permission_denied, "`", who.principal(),
                "` may not bring runs into the team `", who.team(),
                "`, which needs the permission `administer`");

  migration done;
  STET_TRY(pause_open_runs(here, done));
  print_progress("Copying artifacts\n");
  STET_TRY(copy_artifacts(*local.local(), there));
  print_progress("Copying runs\n");
  STET_TRY(each_run(here, {}, 0, [&](const v1::Run& run) -> status {
    if (STET_TRY(copy_stream(here, there, run.id(), done))) ++done.runs;
    return {};
  }));
  STET_TRY(copy_standing_agents(here, there, done));
  for (const std::string& id : STET_TRY(other_stream_ids(here))) {
    const bool is_copied = stream::kind_of(id) == stream::kind::agent &&
                           id != mail::stream_for(mail::operator_address);
    // The server keeps its own policy and tokens.
    if (!is_copied && id != stream::team_id) STET_TRY(copy_stream(here, there, id, done));
  }
  print_migration(options, done);
  return done.refused.empty() ? 0 : 1;
}

}  // namespace

void add_migrate(const syntax& stet) {
  stet.add("migrate", "Copy all of this home's history to a shared server", migrate_command);
}

}  // namespace stet::cli
