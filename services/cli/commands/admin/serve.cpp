#include "services/cli/commands/command.hpp"
#include "services/server/flags.hpp"
#include "services/server/server.hpp"
#include "services/server/storage/log_choice.hpp"

namespace stet::cli {
namespace {

struct serve_options : common_options {
  server::network_flags network;
  server::kafka_flags kafka;
  std::string artifacts;
};

result<int> serve_command(const serve_options& options) {
  server::settings terms{.network = options.network,
                         .kafka = server::with_environment(options.kafka)};
  if (!options.kafka.brokers.empty() && options.network.listen.empty())
    terms.network.listen = "127.0.0.1:7838";
  terms.artifacts = options.artifacts.empty() || is_url(options.artifacts)
                        ? options.artifacts
                        : STET_TRY(os::full_path(options.artifacts)).native();
  terms.on_ready = [&](const std::string& address, const std::string& metrics) {
    announce(options, {{"address", valid_utf8(address)}, {"metrics", or_null(metrics)}},
             "listening on " + address);
  };
  STET_TRY(server::run_in_foreground(STET_TRY(home::find()), terms, STET_TRY(configured_limits())));
  return 0;
}

}  // namespace

void add_serve(const syntax& stet) {
  const auto serve = stet.add_offline("serve", "Run the server in the foreground", serve_command);
  serve->resumes_agents = false;
  server::network_flags& network = serve->network;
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
  add_log_format(serve, *serve);
  serve.text("--advertise", "URL", network.advertise, "By which other nodes reach this one");
  serve.text("--cluster-key", "FILE", network.cluster_key,
             "A secret that all nodes have, and nobody else");
  serve.text(
      "--artifacts", "DIR|URL", serve->artifacts,
      "The artifact store, a folder or s3://BUCKET/PREFIX, in place of the one in STET_HOME");
  serve.text("--kafka", "BROKERS", serve->kafka.brokers,
             "Be a node of the cluster whose log is there (or STET_KAFKA)");
  serve.text("--topic", "T", serve->kafka.topic, "The log's topic (or STET_TOPIC; stet)");
  serve.number("--partitions", serve->kafka.partitions, 1024,
               "How many partitions the log has (16)");
  serve.text("--kafka-config", "FILE", serve->kafka.options_file,
             "librdkafka's settings, a NAME=VALUE a line (or STET_KAFKA_CONFIG)");
  serve.repeated("--kafka-option", "NAME=VALUE", serve->kafka.options, "One such setting");
}

}  // namespace stet::cli
