#include "storage/s3_bucket.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <thread>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/await.hpp"
#include "os/system.hpp"
#include "storage/aws.hpp"

namespace stet::storage {
namespace {

constexpr std::string_view scheme = "s3://";
constexpr int most_tries = 3;
constexpr std::uint64_t least_part = 16 * mib;
constexpr std::uint64_t most_parts = 10'000;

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

std::string said_in(const os::http_reply& answer, std::string_view name) {
  return plain_line(clip(aws::element(answer.body, name), 200));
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
  made->region_ = aws::region();
  const std::string server = STET_TRY(aws::endpoint_of("S3"));
  const std::string host = cat("s3.", made->region_, ".amazonaws.com");
  if (!server.empty()) {
    made->root_ = cat(server, "/", path, "/");
  } else if (names.front().find('.') != std::string_view::npos) {
    made->root_ = cat("https://", host, "/", path, "/");  // AWS has no certificate for such a host.
  } else {
    made->root_ = cat("https://", names.front(), ".", host, path.substr(names.front().size()), "/");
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
  const aws::key key = STET_TRY(aws::current_key());
  os::http_call made{
      .method = query.method,
      .url = cat(root_, query.object, query.query.empty() ? "" : "?", query.query),
      .headers = {cat("x-amz-content-sha256: ",
                      digits_of(query.digest.empty() ? empty_digest : query.digest))},
      .body = std::string(query.body),
      .signed_for = cat("aws:amz:", region_, ":s3"),
      .key_id = key.id,
      .key_secret = key.secret,
      .patience = 30s};
  if (query.method == "PUT" || query.method == "POST")
    made.headers.emplace_back("content-type: application/octet-stream");
  if (!query.range.empty()) made.headers.push_back("range: " + query.range);
  if (!key.session_token.empty())
    made.headers.push_back("x-amz-security-token: " + key.session_token);

  result<os::http_reply> answer =
      os::await<os::http_reply>([&](auto done) { http_.send(std::move(made), std::move(done)); });
  if (!answer) {
    return fail(errc::unavailable, "the artifact store ", url_, " is away (",
                answer.failure().message, "); try again once it is back");
  }
  constexpr int range_past_end = 416;
  if (answer->status == range_past_end) return os::http_reply();
  // S3 has sent its status before it joins an object's parts, which can still fail.
  if (query.method == "POST" && answer->status == 200 && !said_in(*answer, "Code").empty())
    answer->status = 500;
  return answer->status / 100 == 2 ? std::move(answer) : refusal(*answer);
}

status s3_bucket::put_file(const std::string& object, const fs::path& file) {
  const os::descriptor opened = STET_TRY(os::open(file, O_RDONLY));
  const std::uint64_t size = os::size_of(opened.get());
  if (size <= least_part) {
    const std::string whole = STET_TRY(os::read_at(opened.get(), 0, size));
    STET_TRY(call({.method = "PUT", .object = object, .digest = digest_of(whole), .body = whole}));
    return {};
  }
  const os::http_reply begun =
      STET_TRY(call({.method = "POST", .object = object, .query = "uploads="}));
  const std::string upload = "uploadId=" + os::url_escaped(aws::element(begun.body, "UploadId"));
  status stored = put_parts(object, upload, opened.get(), size);
  // The parts would be billed for ever.
  if (!stored) best_effort(call({.method = "DELETE", .object = object, .query = upload}));
  return stored;
}

status s3_bucket::put_parts(const std::string& object, const std::string& upload, int file,
                            std::uint64_t size) {
  const std::uint64_t part_size = std::max(least_part, size / most_parts + 1);
  std::string parts;
  for (std::uint64_t number = 1; (number - 1) * part_size < size; ++number) {
    const std::string part = STET_TRY(os::read_at(file, (number - 1) * part_size, part_size));
    os::http_reply taken = STET_TRY(call({.method = "PUT",
                                          .object = object,
                                          .digest = digest_of(part),
                                          .body = part,
                                          .query = cat("partNumber=", number, "&", upload)}));
    parts += cat("<Part><PartNumber>", number, "</PartNumber><ETag>", taken.headers["etag"],
                 "</ETag></Part>");
  }
  const std::string list = cat("<CompleteMultipartUpload>", parts, "</CompleteMultipartUpload>");
  STET_TRY(call({.method = "POST",
                 .object = object,
                 .digest = digest_of(list),
                 .body = list,
                 .query = upload}));
  return {};
}

/// Whatever is wrong with the store is no fault of the result that needs it, which should wait.
error s3_bucket::refusal(const os::http_reply& answer) const {
  const std::string code = said_in(answer, "Code");
  const std::string summary =
      cat("the artifact store ", url_, " answered HTTP ", answer.status,
          code.empty() ? "" : cat(" (", code, ": ", said_in(answer, "Message"), ")"));
  if (code == "NoSuchBucket") return fail(errc::unavailable, summary, "; create the bucket");
  if (code == "NoSuchUpload") return fail(errc::unavailable, summary, "; try again");
  if (answer.status == 404) return fail(errc::not_found, summary);
  if (answer.status >= 500 || answer.status == 429)
    return fail(errc::unavailable, summary, "; try again");
  return fail(errc::unavailable, summary,
              "; check that the bucket exists, AWS_REGION, and the key, which needs s3:GetObject, "
              "s3:PutObject and s3:ListBucket, and to erase, s3:DeleteObject");
}

}  // namespace stet::storage
