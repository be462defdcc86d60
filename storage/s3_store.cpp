#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "storage/artifact_store.hpp"
#include "storage/s3_bucket.hpp"

namespace stet::storage {
namespace {

constexpr std::size_t most_at_once = 16;
constexpr std::uint64_t piece_bytes = 16 * mib;

/// An object appears whole or not at all, and S3 checks each request against its digest.
class s3_store final : public artifact_store {
 public:
  s3_store(std::unique_ptr<s3_bucket> bucket, fs::path incoming)
      : artifact_store(std::move(incoming)), bucket_(std::move(bucket)) {}

  /// A missing bucket or a wrong key should stop the server's start, and not somebody's run.
  status probe() {
    STET_TRY(prepare_incoming());
    STET_TRY(bucket_->call({.method = "PUT", .object = ".writable"}));
    return {};
  }

  result<std::uint64_t> size(const std::string& team, const std::string& digest) override {
    if (digest == empty_digest) return 0;
    return STET_TRY(look_up("HEAD", team, digest, "")).content_length;
  }

  result<std::string> read(const std::string& team, const std::string& digest, std::uint64_t offset,
                           std::uint64_t most) override {
    if (digest == empty_digest || most == 0) return "";
    if (offset > INT64_MAX) return "";
    const std::string last = most > INT64_MAX - offset ? "" : cat(offset + most - 1);
    return STET_TRY(look_up("GET", team, digest, cat("bytes=", offset, "-", last))).body;
  }

  result<std::vector<std::string>> write(const std::string& team,
                                         const std::vector<std::string>& contents) override {
    std::vector<std::string> digests(contents.size());
    STET_TRY(for_each(contents.size(), [&](std::size_t index) -> status {
      digests[index] = digest_of(contents[index]);
      if (contents[index].empty()) return {};
      const std::string object = STET_TRY(object_name(team, digests[index]));
      STET_TRY(bucket_->call(
          {.method = "PUT", .object = object, .digest = digests[index], .body = contents[index]}));
      return {};
    }));
    return digests;
  }

  status for_each(std::size_t count, const std::function<status(std::size_t)>& use) override {
    std::atomic<std::size_t> next = 0;
    const auto take_share = [&]() -> status {
      for (std::size_t index = next++; index < count; index = next++) {
        if (status used = use(index); !used) {
          next = count;
          return used;
        }
      }
      return {};
    };
    std::vector<std::future<status>> others;
    while (others.size() + 1 < std::min(count, most_at_once))
      others.push_back(std::async(std::launch::async, take_share));
    STET_TRY(take_share());
    for (std::future<status>& each : others) STET_TRY(each.get());
    return {};
  }

  status withdraw(const std::string& team, const std::string& digest,
                  const fs::path& file) override {
    const os::descriptor copy = STET_TRY(os::open(file, O_WRONLY | O_CREAT | O_EXCL, 0600));
    const std::uint64_t whole = STET_TRY(size(team, digest));
    for (std::uint64_t offset = 0; offset < whole; offset += piece_bytes)
      STET_TRY(os::write_all(copy.get(), STET_TRY(read(team, digest, offset, piece_bytes)), file));
    STET_TRY(look_up("DELETE", team, digest, ""));
    return {};
  }

  status take_file(const std::string& team, const std::string& digest,
                   const fs::path& file) override {
    return bucket_->put_file(STET_TRY(object_name(team, digest)), file);
  }

 private:
  result<os::http_reply> look_up(const char* method, const std::string& team,
                                 const std::string& digest, std::string range) {
    std::string object = STET_TRY(object_name(team, digest));
    result<os::http_reply> answer = bucket_->call({method, std::move(object), std::move(range)});
    if (!answer && answer.failure().code == errc::not_found) return not_stored(digest);
    return answer;
  }

  const std::unique_ptr<s3_bucket> bucket_;
};

}  // namespace

result<std::unique_ptr<artifact_store>> open_s3_store(const std::string& url,
                                                      const fs::path& incoming) {
  auto store = std::make_unique<s3_store>(STET_TRY(s3_bucket::open(url)), incoming);
  STET_TRY(store->probe());
  return store;
}

}  // namespace stet::storage
