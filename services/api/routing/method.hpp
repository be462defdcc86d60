#pragma once

#include <map>

#include "services/api/auth/authentication.hpp"

namespace stet::api {

/// The way back to a caller. It ends the call's turn, and counts it.
class responder {
 public:
  responder(metrics& counts, std::string_view method, callback<http_response> respond,
            std::shared_ptr<turn> own = nullptr)
      : counts_(&counts), method_(method), respond_(std::move(respond)), turn_(std::move(own)) {}

  void note_long_poll() { began_.reset(); }
  void operator()(http_response response) const;

 private:
  metrics* counts_;
  std::string_view method_;
  callback<http_response> respond_;
  std::shared_ptr<turn> turn_;
  std::optional<std::chrono::steady_clock::time_point> began_ = std::chrono::steady_clock::now();
};

struct method {
  who allowed;
  /// Decodes the request, takes it to the node that must serve it, and encodes the answer.
  void (*handle)(const call_context& call, std::string_view content_type, const http_request& sent,
                 responder respond);
};

/// By their paths. None can be added without a word on who may call it.
const std::map<std::string, method>& methods();

}  // namespace stet::api
