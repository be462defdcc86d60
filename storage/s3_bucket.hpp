#pragma once

#include <memory>
#include <string>

#include "os/http_client.hpp"

namespace stet::storage {

/// Signed requests for the objects under one prefix of an S3 bucket. Safe to use from many threads.
class s3_bucket {
 public:
  /// `url` is `s3://BUCKET/PREFIX`; the rest comes from the environment. It makes no request.
  static result<std::unique_ptr<s3_bucket>> open(const std::string& url);

  struct request {
    std::string method;
    std::string object;
    /// The value of a `Range` header.
    std::string range;
    /// The body's digest, which S3 checks.
    std::string digest;
    std::string_view body;
    /// Its parameters in the order of their names, and each with an `=`, as a signature has them.
    std::string query;
  };

  /// Blocks, and tries again a few times if the server is busy or away. Only a success is a reply;
  /// an object that is not there is `not_found`.
  result<os::http_reply> call(const request& query);

  /// Stores a file, which goes in parts if it is large. The object appears whole or not at all.
  status put_file(const std::string& object, const fs::path& file);

 private:
  s3_bucket() = default;

  result<os::http_reply> call_once(const request& query);
  status put_parts(const std::string& object, const std::string& upload, int file,
                   std::uint64_t size);
  error refusal(const os::http_reply& answer) const;

  std::string url_;
  /// The URL to which an object's name is appended.
  std::string root_;
  std::string region_;
  os::http_client http_;
};

}  // namespace stet::storage
