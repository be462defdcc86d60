#pragma once

#include <utility>

#include <boost/beast/http/basic_parser.hpp>

#include "base/units.hpp"
#include "services/api/http/message.hpp"

namespace stet::api {

/// A body up to this size needs no room under `intake`, so that large requests never shut small
/// ones out.
inline constexpr std::uint64_t small_body = 16 * kib;

/// Beast's parser, filling one `http_request` with no copy in between. It pauses after the head of
/// a large request, before any memory is set aside for the body. Beast is slow to compile, so only
/// the server includes this.
class request_parser final : public boost::beast::http::basic_parser<true> {
 public:
  explicit request_parser(std::uint64_t largest_body);

  /// The most bytes that the body can have. The head must have been read.
  std::uint64_t most_body() const;
  /// Whether the caller awaits `100 Continue` before it sends the body.
  bool expects_continue() const { return expects_continue_; }
  http_request release() { return std::move(request_); }
  /// Frees the body, and drops whatever more of it comes.
  void discard_body();

  /// Whether a read failed by what the caller sent, and not because the connection ended.
  static bool is_malformed(const boost::system::error_code& fault);
  /// What to tell the caller of a malformed request.
  error explain(const boost::system::error_code& fault) const;

 private:
  using text = boost::beast::string_view;
  using error_code = boost::system::error_code;

  void on_request_impl(boost::beast::http::verb method, text /*word*/, text target, int /*version*/,
                       error_code& /*fault*/) override;
  void on_field_impl(boost::beast::http::field known, text name, text content,
                     error_code& /*fault*/) override;
  void on_header_impl(error_code& /*fault*/) override { eager(most_body() <= small_body); }
  void on_body_init_impl(const boost::optional<std::uint64_t>& length,
                         error_code& /*fault*/) override;
  std::size_t on_body_impl(text more, error_code& /*fault*/) override;
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, text more, error_code& fault) override {
    return on_body_impl(more, fault);
  }
  void on_response_impl(int /*code*/, text /*reason*/, int /*version*/,
                        error_code& /*fault*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, text /*extensions*/,
                            error_code& /*fault*/) override {}
  void on_finish_impl(error_code& /*fault*/) override {}

  const std::uint64_t largest_body_;
  http_request request_;
  bool expects_continue_ = false;
  bool discards_ = false;
};

}  // namespace stet::api
