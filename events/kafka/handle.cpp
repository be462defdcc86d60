#include "events/kafka/handle.hpp"

#include <syslog.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "events/kafka/msk_iam.hpp"
#include "os/system.hpp"

namespace stet::events::kafka {
namespace {

using configuration = std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)>;
using error_buffer = std::array<char, 512>;

configuration new_configuration() { return {rd_kafka_conf_new(), rd_kafka_conf_destroy}; }

status set(const configuration& conf, const std::string& name, const std::string& content) {
  error_buffer reason{};
  const rd_kafka_conf_res_t outcome =
      rd_kafka_conf_set(conf.get(), name.c_str(), content.c_str(), reason.data(), reason.size());
  if (outcome == RD_KAFKA_CONF_OK) return {};
  return invalid("librdkafka ", rd_kafka_version_str(), " refuses the setting `", clip(name, 100),
                 "`: ", reason.data(), "; its CONFIGURATION.md lists them");
}

bool is_refusal(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
         code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ||
         code == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED;
}

/// Such a line starts with the broker's address, in which these words are in lower case.
bool concerns_security(std::string_view last_error) {
  return std::ranges::any_of(std::array{"SSL", "SASL", "security.protocol"}, [&](const char* word) {
    return last_error.find(word) != std::string_view::npos;
  });
}

}  // namespace

status check_option(const std::string& name, const std::string& content) {
  return set(new_configuration(), name, content);
}

result<std::unique_ptr<handle>> handle::open(rd_kafka_type_t type, const settings& config,
                                             options defaults) {
  defaults.insert({{"bootstrap.servers", config.brokers},
                   {"client.id", "stet"},
                   // A stranger's open transaction would otherwise hide all records after it.
                   {"isolation.level", "read_uncommitted"},
                   {"allow.auto.create.topics", "false"},
                   {"socket.nagle.disable", "true"},
                   {"socket.keepalive.enable", "true"},
                   {"log.thread.name", "false"},
                   {"reconnect.backoff.max.ms", "1000"},
                   {"topic.metadata.refresh.fast.interval.ms", "100"}});
  configuration all = new_configuration();
  for (const auto& [name, content] : defaults) STET_TRY(set(all, name, content));
  for (const auto& [name, content] : config.passed) STET_TRY(set(all, name, content));

  std::unique_ptr<handle> made(new handle(config));
  rd_kafka_conf_set_opaque(all.get(), made.get());
  rd_kafka_conf_set_log_cb(all.get(), on_log);
  rd_kafka_conf_set_events(all.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_REBALANCE);
  const bool uses_iam = msk_iam::is_wanted(config.passed);
  if (uses_iam) {
    // So that a token comes though nobody polls the client, as nobody does while it starts.
    rd_kafka_conf_enable_sasl_queue(all.get(), 1);
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(all.get(), on_token_wanted);
  }
  error_buffer reason{};
  rd_kafka_conf_t* handed = all.release();
  made->client_ = rd_kafka_new(type, handed, reason.data(), reason.size());
  if (made->client_ != nullptr && uses_iam)
    rd_kafka_error_destroy(rd_kafka_sasl_background_callbacks_enable(made->client_));
  if (made->client_ != nullptr) return made;
  all.reset(handed);
  return invalid("the Kafka settings do not work: ", reason.data());
}

handle::~handle() {
  if (client_ != nullptr) rd_kafka_destroy_flags(client_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void handle::on_log(const rd_kafka_t* client, int level, const char* facility, const char* text) {
  // There are such lines only if the user has set `debug`.
  if (level == LOG_DEBUG) os::log(cat("librdkafka: ", facility, ": ", text));
  if (std::string_view(facility) != "FAIL") return;
  auto& self = *static_cast<handle*>(rd_kafka_opaque(client));
  // What follows differs each time, and the same trouble should read the same.
  const std::string_view whole = text;
  self.note_error(whole.substr(0, whole.rfind(" (after ")));
}

void handle::on_token_wanted(rd_kafka_t* client, const char* /*config*/, void* own) {
  auto& self = *static_cast<handle*>(own);
  const result<msk_iam::token> made = msk_iam::new_token(self.brokers_);
  error_buffer reason{};
  if (made && rd_kafka_oauthbearer_set_token(client, made->text.c_str(), made->expiry / 1000,
                                             made->principal.c_str(), nullptr, 0, reason.data(),
                                             reason.size()) == RD_KAFKA_RESP_ERR_NO_ERROR)
    return;
  const std::string why =
      cat("SASL has no token for MSK: ", made ? reason.data() : made.failure().message);
  self.note_error(why);
  // It then asks again in ten seconds.
  rd_kafka_oauthbearer_set_token_failure(client, why.c_str());
}

void handle::note_error(std::string_view text) {
  const std::lock_guard lock(mutex_);
  last_error_ = plain_line(clip(text, 400));
  last_error_at_ = os::now();
}

error handle::failure(rd_kafka_resp_err_t code) const {
  if (is_refusal(code)) {
    return fail(errc::failed_precondition, "Kafka at ", brokers_, " says: ", rd_kafka_err2str(code),
                "; allow Stet's principal the topic `", topic_, "` and its consumer group");
  }
  const std::lock_guard lock(mutex_);
  const bool is_recent = later(last_error_at_, std::chrono::minutes(1)) > os::now();
  if (is_recent && concerns_security(last_error_)) {
    return fail(errc::unavailable, "Kafka at ", brokers_, " cannot be reached (", last_error_,
                "); check the Kafka settings for TLS and SASL");
  }
  return fail(errc::unavailable, "Kafka at ", brokers_, " is away (",
              is_recent ? last_error_ : rd_kafka_err2str(code), "); try again once it is back");
}

}  // namespace stet::events::kafka
