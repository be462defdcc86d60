#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/callback.hpp"
#include "os/files.hpp"

namespace stet::os {

struct http_call {
  std::string method = "POST";
  std::string url;
  /// If set, the connection goes here, whatever host the URL names.
  fs::path unix_socket;
  /// Passes by any proxy that the environment names.
  bool direct = false;
  /// The authorities to trust, in place of the system's.
  fs::path authorities;
  /// Each is `name: value`.
  std::vector<std::string> headers;
  std::string body;

  /// AWS Signature Version 4: `aws:amz:REGION:SERVICE`, and the key.
  std::string signed_for;
  std::string key_id;
  std::string key_secret;

  /// It fails if the reply's body is longer.
  std::uint64_t most_bytes = UINT64_MAX;
  /// It fails once nothing has moved for this long; zero for never.
  std::chrono::seconds patience{0};
  /// Asked often, on the client's thread. Once it says no, the call fails.
  std::function<bool()> is_wanted;
};

struct http_reply {
  int status = 0;
  std::string content_type;
  /// As the header gives it, which for HEAD is not the body's.
  std::uint64_t content_length = 0;
  std::string body;
  /// By names in lower case.
  std::map<std::string, std::string> headers;
  /// From `Retry-After`, in either of its forms.
  std::chrono::seconds retry_after{0};
};

/// The text as a part of a query, with all but letters, digits and `-._~` escaped.
std::string url_escaped(std::string_view text);

/// Any number of HTTP calls at once on one thread, over connections that it keeps. A call that gets
/// no reply fails as `unavailable`. libcurl stays behind this interface. Any thread may use it.
class http_client {
 public:
  http_client();

  /// Fails the calls that are under way.
  ~http_client();

  /// `done` runs on the client's thread, and must not block.
  void send(http_call call, reply<http_reply> done);

 private:
  class loop;
  std::unique_ptr<loop> loop_;
};

}  // namespace stet::os
