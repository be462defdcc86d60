#include "services/cli/command_table.hpp"
#include "services/cli/grammar/grammar.hpp"

namespace stet::cli::grammar {
namespace {

void add_log_format(const syntax& to) {
  to.text("--log-format", "F", to.given().log_format, "text, or json for an object a line (text)")
      .one_of({"text", "json"});
}

}  // namespace

void add_teams(const syntax& stet, options& set) {
  const syntax team = stet.add_family("team", "Make teams, and set or show a team's policy");
  const syntax create = team.add("create", "Make a team, and print its first administrator's token",
                                 team_create_command);
  create.text("NAME", "", set.name, "Its name; `stet` is that of the server's administrators")
      .required();
  create.text("--admin", "PRINCIPAL", set.principal, "Its first administrator").required();
  create.text("--expires", "TIME", set.expires, "How long the token lasts (90d)");
  team.add("list", "List the server's teams", team_list_command);
  team.add("show", "Print the team's policy", team_show_command);
  const syntax apply = team.add("apply", "Replace the team's policy", team_apply_command);
  apply.text("FILE", "", set.file, "The policy file").required();
  apply.flag("--dry-run", set.dry_run, "Only check the file");
  const syntax share = team.add(
      "share", "Set the most that a team's queue may claim of the common pool", team_share_command);
  share.text("NAME", "", set.name, "The team").required();
  share.text("MOST", "", set.share, "The largest `share`, or 0 for none (10)").required();
  team.add("webhooks", "List the team's webhooks, with their secrets and faults",
           team_webhooks_command);

  const syntax token = stet.add_family("token", "Make, list or revoke the team's tokens");
  const syntax issue =
      token.add("create", "Print a new token, which no server stores", token_create_command);
  issue.text("PRINCIPAL", "", set.principal, "A member, or any name for a worker").required();
  issue.words("--may", "PERMISSION", set.permissions,
              "Only these of view, operate, approve, administer, amend and waive");
  issue.words("--queue", "NAME", set.queues,
              "A queue that it may work for, or '*'; alone, this makes a worker's token");
  issue.text("--expires", "TIME", set.expires, "How long it lasts (90d)");
  token.add("list", "List the tokens that are in force", token_list_command);
  const syntax revoke = token.add("revoke", "End a token on every node", token_revoke_command);
  revoke.text("ID", "", set.id, "Its id, or the token itself").required();
  add_reason(revoke, false);

  stet.add("whoami", "Say whom the server takes you for, and what you may do", whoami_command);
  const syntax spend =
      stet.add("spend", "Show what has been spent, by team, workflow and model", spend_command);
  spend.text("--since", "TIME", set.since,
             "From that day on, in UTC, such as 7d or 2030-01-31 (this month)");
  spend.text("--until", "TIME", set.until, "Up to and including that day");
  spend.words("--by", "WHAT", set.groupings, "Only by these of team, workflow and model");
  spend.flag("--all", set.all, "Of all teams, for an administrator of the server");
}

void add_catalog(const syntax& stet, options& set) {
  const syntax workflow =
      stet.add_family("workflow", "Keep named, versioned workflows on the server");
  const syntax publish = workflow.add("publish", "Store a workflow as the next version of its name",
                                      workflow_publish_command);
  publish.text("FILE", "", set.file, "The workflow file").required();
  publish.text("--name", "NAME", set.name, "In place of the workflow's own");
  workflow.add("list", "List the latest of each, or the versions of one", workflow_list_command)
      .text("NAME", "", set.workflow, "A workflow's name");
  workflow.add("show", "Print one as it was written", workflow_show_command)
      .text("NAME", "", set.workflow, "NAME, or NAME@VERSION")
      .required();

  const syntax schedule = stet.add_family("schedule", "Start a published workflow at set times");
  const syntax put = schedule.add("set", "Make or replace a schedule", schedule_set_command);
  put.text("NAME", "", set.name, "Its name, which begins the ids of its runs").required();
  put.text("--workflow", "NAME[@N]", set.workflow, "With no version, the latest at each firing")
      .required();
  put.text("--cron", "TIMES", set.cron,
           "Minute, hour, day, month and weekday, such as '30 2 * * mon-fri'")
      .required();
  put.text("--zone", "ZONE", set.zone, "Such as Europe/Paris (UTC)");
  put.text("--overlap", "RULE", set.overlap,
           "If its last run is open: skip, wait, replace or allow (skip)");
  put.text("--workspace", "DIR", set.workspace, "A folder that each run starts from, as it is now");
  add_input_flags(put);
  schedule.add("list", "List schedules, with their next and last firing", schedule_list_command);
  schedule.add("remove", "Remove one; its runs go on", schedule_remove_command)
      .text("NAME", "", set.name, "Its name")
      .required();
}

void add_serving(const syntax& stet, options& set) {
  const syntax serve = stet.add_offline("serve", "Run the server in the foreground", serve_command);
  server::network_flags& network = set.network;
  serve.text("--listen", "HOST:PORT", network.listen, "Also serve TCP, to callers with a token");
  serve.flag("--no-auth", network.no_auth,
             "For trials on loopback: take every caller for the owner");
  serve.text("--tls-cert", "FILE", network.tls_cert,
             "Its certificate chain, which it reads again when that changes");
  serve.text("--tls-key", "FILE", network.tls_key, "That certificate's key");
  serve.text("--tls-ca", "FILE", network.tls_ca,
             "The authority of the other nodes' certificates (the system's)");
  serve
      .flag("--no-tls", network.no_tls,
            "Beyond loopback with no TLS, where something else encrypts")
      .excludes("--tls-cert");
  serve.text("--oidc", "FILE", network.oidc, "The OpenID Connect issuers whose JWTs it takes");
  serve.words("--webhook-allow", "URL", network.webhook_roots,
              "Teams' webhooks may lie under this (or STET_WEBHOOK_ALLOW)");
  serve.text("--metrics", "HOST:PORT", network.metrics,
             "Serve /metrics, /ready and /live there, with no token or TLS");
  serve.text("--otlp", "URL", network.otlp,
             "An OpenTelemetry collector for runs' traces (or STET_OTLP)");
  add_log_format(serve);
  serve.text("--advertise", "URL", network.advertise, "By which other nodes reach this one");
  serve.text("--cluster-key", "FILE", network.cluster_key,
             "A secret that all nodes have, and nobody else");
  serve.text(
      "--artifacts", "DIR|URL", set.artifacts,
      "The artifact store, a folder or s3://BUCKET/PREFIX, in place of the one in STET_HOME");
  serve.text("--kafka", "BROKERS", set.kafka.brokers,
             "Be a node of the cluster whose log is there (or STET_KAFKA)");
  serve.text("--topic", "T", set.kafka.topic, "The log's topic (or STET_TOPIC; stet)");
  serve.number("--partitions", set.kafka.partitions, 1024, "How many partitions the log has (16)");
  serve.text("--kafka-config", "FILE", set.kafka.options_file,
             "librdkafka's settings, a NAME=VALUE a line (or STET_KAFKA_CONFIG)");
  serve.texts("--kafka-option", "NAME=VALUE", set.kafka.options, "One such setting")
      .one_at_a_time();
}

void add_operating(const syntax& stet, options& set) {
  const syntax worker = stet.add("worker", "Serve queues until stopped", worker_command);
  worker.texts("--queue", "NAME", set.queues, "The queues; a role's own is named after it")
      .required();
  add_worker_flags(worker);

  worker.text("--drain", "TIME", set.drain, "How long running tasks may go on after SIGTERM (10m)");
  add_log_format(worker);
  stet.add("mcp", "Serve an agent over MCP, on standard input and output", mcp_command);
  stet.add("workers", "List the workers that are about, with what they offer", workers_command);
  stet.add("cluster", "Show which node owns which partitions", cluster_command)
      .flag("--digest", set.digest, "Also a digest of the projections, to compare nodes by");
  stet.add("migrate", "Copy all of this home's history to a shared server", migrate_command);
  stet.add("rebuild", "Drop the projections and replay the log", rebuild_command);
  stet.add_offline("salvage", "Go on with what is left of a log that is not whole",
                   salvage_command);
  stet.add_offline("stop", "Stop the local server, until something needs it", stop_command);
  stet.add("doctor", "Check this machine, and its way to the server", doctor_command);
  stet.add_offline("completion", "Print the script that completes commands in a shell",
                   completion_command)
      .text("SHELL", "", set.name, "bash, zsh or fish")
      .required();
  stet.add_offline("manual", "Print the manual page, in roff", manual_command).hide();
}

}  // namespace stet::cli::grammar
