#include "storage/s3_bucket.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <thread>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/await.hpp"
#include "os/system.hpp"

namespace stet::storage {
namespace {

constexpr std::string_view scheme = "s3://";
constexpr int most_tries = 3;

/// Names of these letters need no escaping, in a URL or in a signature.
bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && std::ranges::all_of(name, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' ||
           letter == '_' || letter == '.';
  });
}

std::string_view without_last_slash(std::string_view text) {
  return text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
}

std::string first_set(std::initializer_list<const char*> variables, const char* otherwise = "") {
  for (const char* name : variables) {
    if (auto content = os::env(name)) return *content;
  }
  return otherwise;
}

/// The text of an element of S3's error document.
std::string element(std::string_view xml, std::string_view name) {
  const std::size_t tag = xml.find(cat("<", name, ">"));
  if (tag == std::string_view::npos) return "";
  const std::string_view rest = xml.substr(tag + name.size() + 2);
  return plain_line(clip(rest.substr(0, rest.find('<')), 200));
}

}  // namespace

result<std::unique_ptr<s3_bucket>> s3_bucket::open(const std::string& url) {
  const std::string_view path =
      url.starts_with(scheme) ? without_last_slash(std::string_view(url).substr(scheme.size()))
                              : "";
  const std::vector<std::string_view> names = split(path, '/');
  if (!std::ranges::all_of(names, is_plain_name)) {
    return invalid(
        "the artifact store `", url,
        "` is neither a folder nor s3://BUCKET/PREFIX, with names of "
        "letters, digits, `-`, `_` and `.`; another server than AWS goes in AWS_ENDPOINT_URL");
  }
  std::unique_ptr<s3_bucket> made(new s3_bucket());
  made->url_ = url;
  made->region_ = first_set({"AWS_REGION", "AWS_DEFAULT_REGION"}, "us-east-1");
  made->key_id_ = first_set({"AWS_ACCESS_KEY_ID"});
  made->key_secret_ = first_set({"AWS_SECRET_ACCESS_KEY"});
  made->session_token_ = trim(first_set({"AWS_SESSION_TOKEN"}));
  if (made->key_id_.empty() || made->key_secret_.empty()) {
    return fail(errc::failed_precondition, "there is no key for ", url,
                "; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  }
  const std::string server = first_set({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  if (!server.empty() && !server.starts_with("http://") && !server.starts_with("https://")) {
    return invalid("AWS_ENDPOINT_URL must start with https:// or http://");
  }
  const std::string aws = cat("s3.", made->region_, ".amazonaws.com");
  if (!server.empty()) {
    made->root_ = cat(without_last_slash(server), "/", path, "/");
  } else if (names.front().find('.') != std::string_view::npos) {
    made->root_ = cat("https://", aws, "/", path, "/");  // AWS has no certificate for such a host.
  } else {
    made->root_ = cat("https://", names.front(), ".", aws, path.substr(names.front().size()), "/");
  }
  return made;
}

result<os::http_reply> s3_bucket::call(const request& query) {
  for (int tries = 1;; ++tries) {
    result<os::http_reply> answer = call_once(query);
    if (answer || answer.failure().code != errc::unavailable || tries == most_tries) return answer;
    std::this_thread::sleep_for(tries * 100ms);
  }
}

result<os::http_reply> s3_bucket::call_once(const request& query) {
  os::http_call made{
      .method = query.method,
      .url = root_ + query.object,
      .headers = {cat("x-amz-content-sha256: ",
                      digits_of(query.digest.empty() ? empty_digest : query.digest))},
      .body = std::string(query.body),
      .signed_for = cat("aws:amz:", region_, ":s3"),
      .key_id = key_id_,
      .key_secret = key_secret_,
      .patience = 30s};
  if (query.method == "PUT") made.headers.emplace_back("content-type: application/octet-stream");
  if (!query.range.empty()) made.headers.push_back("range: " + query.range);
  if (!session_token_.empty()) made.headers.push_back("x-amz-security-token: " + session_token_);
  if (!query.body_file.empty()) made.body_file = STET_TRY(os::open(query.body_file, O_RDONLY));

  result<os::http_reply> answer =
      os::await<os::http_reply>([&](auto done) { http_.send(std::move(made), std::move(done)); });
  if (!answer) {
    return fail(errc::unavailable, "the artifact store ", url_, " is away (",
                answer.failure().message, "); try again once it is back");
  }
  constexpr int range_past_end = 416;
  if (answer->status == range_past_end) return os::http_reply();
  return answer->status / 100 == 2 ? std::move(answer) : refusal(*answer);
}

/// Whatever is wrong with the store is no fault of the result that needs it, which should wait.
error s3_bucket::refusal(const os::http_reply& answer) const {
  const std::string code = element(answer.body, "Code");
  const std::string summary =
      cat("the artifact store ", url_, " answered HTTP ", answer.status,
          code.empty() ? "" : cat(" (", code, ": ", element(answer.body, "Message"), ")"));
  if (code == "NoSuchBucket") return fail(errc::unavailable, summary, "; create the bucket");
  if (answer.status == 404) return fail(errc::not_found, summary);
  if (answer.status >= 500 || answer.status == 429)
    return fail(errc::unavailable, summary, "; try again");
  return fail(errc::unavailable, summary,
              "; check that the bucket exists, AWS_REGION, and the key, which needs s3:GetObject, "
              "s3:PutObject and s3:ListBucket, and to erase, s3:DeleteObject");
}

}  // namespace stet::storage
