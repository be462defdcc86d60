#pragma once

#include <optional>

#include "base/limits.hpp"
#include "services/api/http/message.hpp"

namespace stet::api {

/// Makes one request of the bytes of a connection. Beast is slow to compile, so it stays behind
/// this interface.
class http_reader {
 public:
  explicit http_reader(const limits& bounds);
  ~http_reader();

  /// Takes what it can from the front of `bytes`. It stops once after the head, before any memory
  /// is set aside for the body.
  status take(std::string_view& bytes);
  bool has_head() const;
  /// Once it has the head: the most that the body can be, and whether the caller awaits a go-ahead.
  std::uint64_t most_body() const;
  bool awaits_leave() const;
  bool is_done() const;
  bool keeps_alive() const;
  http_request release();

 private:
  struct parser;
  const limits& bounds_;
  const std::unique_ptr<parser> parser_;
};

std::string head_of(const http_response& response, bool closes);

}  // namespace stet::api
