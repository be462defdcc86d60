#include "storage/aws.hpp"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <condition_variable>
#include <mutex>

#include "base/text.hpp"
#include "os/await.hpp"
#include "os/http_client.hpp"
#include "os/system.hpp"

namespace stet::storage::aws {
namespace {

std::string setting(const std::string& name) {
  return std::string(trim(os::env(name.c_str()).value_or("")));
}

result<std::string> ask(os::http_call call, std::string_view whom) {
  call.patience = 10s;
  call.most_bytes = mib;
  os::http_client http;
  result<os::http_reply> answer =
      os::await<os::http_reply>([&](auto done) { http.send(std::move(call), std::move(done)); });
  if (!answer)
    return fail(errc::unavailable, whom, " gives no AWS key (", answer.failure().message, ")");
  if (answer->status == 200) return std::move(answer->body);
  const std::string_view said = element(answer->body, "Message");
  return fail(errc::unavailable, whom, " gives no AWS key (HTTP ", answer->status,
              said.empty() ? "" : ": ", plain_line(clip(said, 300)),
              answer->status >= 500 ? "); try again" : "); check the role, and whom it trusts");
}

result<key> whole_key(const std::function<std::string(const char*)>& field, const char* token,
                      std::string_view whom) {
  const std::optional<time_us> expiry = parse_time(field("Expiration"));
  key made{field("AccessKeyId"), field("SecretAccessKey"), field(token), expiry.value_or(0)};
  if (made.id.empty() || made.secret.empty() || !expiry)
    return fail(errc::unavailable, whom, " answered with no AWS key; check its address");
  return made;
}

/// The file is read each time, since the kubelet replaces it.
result<key> assume_role(const std::string& token_file) {
  constexpr std::string_view whom = "STS";
  if (setting("AWS_ROLE_ARN").empty())
    return fail(errc::failed_precondition,
                "AWS_WEB_IDENTITY_TOKEN_FILE needs a role; set AWS_ROLE_ARN");
  const std::string named = STET_TRY(endpoint_of("STS"));
  const std::string session = setting("AWS_ROLE_SESSION_NAME");
  const std::string token = STET_TRY(os::read_file(token_file, mib));
  const std::string xml = STET_TRY(
      ask({.url = named.empty() ? cat("https://sts.", region(), ".amazonaws.com/") : named + "/",
           .headers = {"content-type: application/x-www-form-urlencoded"},
           .body = cat("Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=",
                       os::url_escaped(setting("AWS_ROLE_ARN")),
                       "&RoleSessionName=", os::url_escaped(session.empty() ? "stet" : session),
                       "&WebIdentityToken=", os::url_escaped(trim(token)))},
          whom));
  return whole_key([&](const char* name) { return std::string(trim(element(xml, name))); },
                   "SessionToken", whom);
}

result<key> ask_container(const std::string& url) {
  constexpr std::string_view whom = "the container's endpoint";
  const std::string token_file = setting("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  const std::string token = token_file.empty() ? setting("AWS_CONTAINER_AUTHORIZATION_TOKEN")
                                               : STET_TRY(os::read_file(token_file, mib));
  os::http_call call{.method = "GET", .url = url, .direct = true};
  if (!trim(token).empty()) call.headers.push_back(cat("authorization: ", trim(token)));
  google::protobuf::Struct answer;
  if (!google::protobuf::util::JsonStringToMessage(STET_TRY(ask(std::move(call), whom)), &answer)
           .ok())
    answer.Clear();
  return whole_key(
      [&](const char* name) { return (*answer.mutable_fields())[name].string_value(); }, "Token",
      whom);
}

/// In the order of AWS's own SDKs.
result<key> new_key() {
  if (key given{setting("AWS_ACCESS_KEY_ID"), setting("AWS_SECRET_ACCESS_KEY"),
                setting("AWS_SESSION_TOKEN")};
      !given.id.empty() && !given.secret.empty())
    return given;
  if (const std::string file = setting("AWS_WEB_IDENTITY_TOKEN_FILE"); !file.empty())
    return assume_role(file);
  if (const std::string path = setting("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
      path.starts_with('/'))
    return ask_container("http://169.254.170.2" + path);
  if (const std::string url = setting("AWS_CONTAINER_CREDENTIALS_FULL_URI"); !url.empty())
    return ask_container(url);
  return fail(errc::failed_precondition,
              "there is no AWS key; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the "
              "pod a role");
}

/// Renews a key halfway through its life, so that an outage of its source has that long to pass.
class key_cache {
 public:
  result<key> current() {
    std::unique_lock lock(mutex_);
    const auto is_valid = [&] {
      return held_ && (held_->expiry == 0 || os::now() < held_->expiry);
    };
    // While one caller waits for a new key, the others go on with the old.
    renewed_.wait(lock, [&] { return !is_renewing_ || is_valid(); });
    if (is_renewing_ || os::now() < renewal_) return is_valid() ? *held_ : result<key>(failure_);
    is_renewing_ = true;
    lock.unlock();
    const result<key> fresh = new_key();
    lock.lock();
    is_renewing_ = false;
    renewed_.notify_all();
    if (fresh) held_ = *fresh;
    failure_ = fresh ? fail(errc::unavailable,
                            "the AWS key has expired as it came; set this machine's clock")
                     : fresh.failure();
    renewal_ = !fresh || !is_valid() ? later(os::now(), 1s)
               : fresh->expiry == 0  ? INT64_MAX
                                     : (os::now() + fresh->expiry) / 2;
    return is_valid() ? *held_ : result<key>(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable renewed_;
  bool is_renewing_ = false;
  std::optional<key> held_;
  error failure_;
  time_us renewal_ = 0;
};

}  // namespace

std::string region() {
  for (const char* name : {"AWS_REGION", "AWS_DEFAULT_REGION"}) {
    if (!setting(name).empty()) return setting(name);
  }
  return "us-east-1";
}

result<std::string> endpoint_of(std::string_view service) {
  std::string url = setting(cat("AWS_ENDPOINT_URL_", service));
  if (url.empty()) url = setting("AWS_ENDPOINT_URL");
  if (!url.empty() && !url.starts_with("http://") && !url.starts_with("https://"))
    return invalid("AWS_ENDPOINT_URL must start with https:// or http://");
  if (url.ends_with('/')) url.pop_back();
  return url;
}

std::string_view element(std::string_view xml, std::string_view name) {
  const std::size_t tag = xml.find(cat("<", name, ">"));
  if (tag == std::string_view::npos) return "";
  const std::string_view rest = xml.substr(tag + name.size() + 2);
  return rest.substr(0, rest.find('<'));
}

result<key> current_key() {
  static key_cache cache;
  return cache.current();
}

}  // namespace stet::storage::aws
