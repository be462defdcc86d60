#include "services/api/http/request_parser.hpp"

#include <utility>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "base/text.hpp"
#include "services/protocol/connect.hpp"

namespace stet::api {
namespace {

namespace http = boost::beast::http;
using boost::beast::string_view;
using boost::system::error_code;

/// Room for a company's JWT with many groups.
constexpr std::uint32_t largest_head = 16 * kib;

std::string* place_for(http_request& in, http::field known, string_view name) {
  switch (known) {
    case http::field::host: return &in.host;
    case http::field::content_type: return &in.content_type;
    case http::field::content_encoding: return &in.content_encoding;
    case http::field::authorization: return &in.authorization;
    case http::field::origin: return &in.origin;
    default: break;
  }
  const auto is = [&](const char* wanted) { return boost::beast::iequals(name, wanted); };
  return is(connect::team_header) ? &in.team
         : is(node_header)        ? &in.node_token
         : is(behalf_header)      ? &in.on_behalf_of
         : is("stet-session")     ? &in.session
                                  : nullptr;
}

}  // namespace

struct http_reader::parser final : http::basic_parser<true> {
  http_request request;
  bool expects = false;

  void on_request_impl(http::verb method, string_view /*word*/, string_view target, int /*version*/,
                       error_code& /*fault*/) override {
    request.is_post = method == http::verb::post;
    request.path.assign(target.data(), target.size());
  }
  void on_field_impl(http::field known, string_view name, string_view content,
                     error_code& /*fault*/) override {
    expects = expects || known == http::field::expect;
    if (std::string* place = place_for(request, known, name))
      place->assign(content.data(), content.size());
  }
  void on_body_init_impl(const boost::optional<std::uint64_t>& length,
                         error_code& /*fault*/) override {
    request.body.reserve(length.value_or(0));
  }
  std::size_t on_body_impl(string_view more, error_code& /*fault*/) override {
    request.body.append(more.data(), more.size());
    return more.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, string_view more,
                                 error_code& fault) override {
    return on_body_impl(more, fault);
  }
  void on_response_impl(int /*code*/, string_view /*reason*/, int /*version*/,
                        error_code& /*fault*/) override {}
  void on_header_impl(error_code& /*fault*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, string_view /*extensions*/,
                            error_code& /*fault*/) override {}
  void on_finish_impl(error_code& /*fault*/) override {}
};

http_reader::http_reader(const limits& bounds)
    : bounds_(bounds), parser_(std::make_unique<parser>()) {
  parser_->header_limit(largest_head);
  parser_->body_limit(bounds.message);
}

http_reader::~http_reader() = default;

status http_reader::take(std::string_view& bytes) {
  error_code fault;
  parser_->eager(has_head());
  bytes.remove_prefix(parser_->put(boost::asio::const_buffer(bytes.data(), bytes.size()), fault));
  if (fault == http::error::body_limit || (has_head() && most_body() > bounds_.message))
    return over_limit("the request", "message", bounds_.message);
  if (fault == http::error::header_limit ||
      (fault == http::error::need_more && bytes.size() > largest_head))
    return invalid("the request's headers are over ", format_size(largest_head),
                   "; send fewer, or a token with fewer groups");
  if (fault && fault != http::error::need_more)
    return invalid("the request is not HTTP/1.1 (", fault.message(),
                   "); if it is TLS, call this server by http://");
  return {};
}

bool http_reader::has_head() const { return parser_->is_header_done(); }
std::uint64_t http_reader::most_body() const {
  return parser_->chunked() ? bounds_.message : parser_->content_length().value_or(0);
}
bool http_reader::awaits_leave() const { return parser_->expects; }
bool http_reader::is_done() const { return parser_->is_done(); }
bool http_reader::keeps_alive() const { return parser_->keep_alive(); }
http_request http_reader::release() { return std::move(parser_->request); }

std::string head_of(const http_response& response, bool closes) {
  const string_view reason = http::obsolete_reason(http::int_to_status(response.status));
  return cat("HTTP/1.1 ", response.status, " ", std::string_view(reason.data(), reason.size()),
             "\r\ncontent-type: ", response.content_type,
             "\r\ncontent-length: ", response.body.size(), closes ? "\r\nconnection: close" : "",
             "\r\n", response.headers, "\r\n");
}

http_response refusal(const error& failure, int http_status) {
  const int code = http_status != 0 ? http_status : connect::http_status_of(failure.code);
  return {code, std::string(connect::json_type), connect::encode_error(failure),
          code == 401 ? "www-authenticate: Bearer\r\n" : ""};
}

}  // namespace stet::api
