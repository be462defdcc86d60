#include "events/kafka/msk_iam.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/http_client.hpp"
#include "os/system.hpp"
#include "storage/aws.hpp"

namespace stet::events::kafka::msk_iam {
namespace {

constexpr auto lifetime = 900s;
constexpr std::string_view service = "kafka-cluster";
constexpr std::string_view algorithm = "AWS4-HMAC-SHA256";

/// A broker's name has it, as in `b-1.name.c2.kafka.eu-west-1.amazonaws.com`.
std::string region_of(std::string_view brokers) {
  const std::vector<std::string_view> labels = split(split(brokers, ',').front(), '.');
  const auto found = std::ranges::find(labels, "amazonaws");
  return found == labels.end() || found == labels.begin() ? storage::aws::region()
                                                          : std::string(found[-1]);
}

/// Signature Version 4 in the query, which libcurl makes only in a header.
std::string signed_url(const storage::aws::key& key, const std::string& region, time_us now) {
  std::string stamp = format_time(now).substr(0, 19) + "Z";
  std::erase_if(stamp, [](char each) { return each == '-' || each == ':'; });
  const std::string host = cat("kafka.", region, ".amazonaws.com");
  const std::string scope = cat(stamp.substr(0, 8), "/", region, "/", service, "/aws4_request");
  const std::string query = cat("Action=", service, "%3AConnect&X-Amz-Algorithm=", algorithm,
                                "&X-Amz-Credential=", os::url_escaped(cat(key.id, "/", scope)),
                                "&X-Amz-Date=", stamp, "&X-Amz-Expires=", lifetime.count(),
                                key.session_token.empty() ? "" : "&X-Amz-Security-Token=",
                                os::url_escaped(key.session_token), "&X-Amz-SignedHeaders=host");
  const std::string request =
      cat("GET\n/\n", query, "\nhost:", host, "\n\nhost\n", digits_of(empty_digest));
  std::string signing_key = "AWS4" + key.secret;
  for (const std::string_view part : split(scope, '/'))
    signing_key = hmac_sha256(signing_key, part);
  const std::string signature = hex(hmac_sha256(
      signing_key, cat(algorithm, "\n", stamp, "\n", scope, "\n", hex(sha256(request)))));
  return cat("https://", host, "/?", query, "&X-Amz-Signature=", signature, "&User-Agent=stet");
}

}  // namespace

bool is_wanted(const options& passed) {
  const auto is = [&](const char* name, std::string_view content) {
    return passed.contains(name) && passed.at(name) == content;
  };
  return (is("sasl.mechanism", "OAUTHBEARER") || is("sasl.mechanisms", "OAUTHBEARER")) &&
         !passed.contains("sasl.oauthbearer.token.endpoint.url") &&
         !is("enable.sasl.oauthbearer.unsecure.jwt", "true");
}

result<token> new_token(std::string_view brokers) {
  const storage::aws::key key = STET_TRY(storage::aws::current_key());
  const time_us now = os::now();
  token made{base64(signed_url(key, region_of(brokers), now)), key.id, later(now, lifetime)};
  if (key.expiry != 0) made.expiry = std::min(made.expiry, key.expiry);
  std::ranges::replace(made.text, '+', '-');
  std::ranges::replace(made.text, '/', '_');
  std::erase(made.text, '=');
  return made;
}

}  // namespace stet::events::kafka::msk_iam
