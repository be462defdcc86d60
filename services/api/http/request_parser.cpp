#include "services/api/http/request_parser.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "services/protocol/connect.hpp"

namespace stet::api {
namespace {

namespace http = boost::beast::http;

/// Room for a company's JWT with many groups.
constexpr std::uint32_t largest_head = 16 * kib;

/// Where a header's content belongs, or null if the server has no use for it.
std::string* member_for(http_request& request, http::field known, boost::beast::string_view name) {
  switch (known) {
    case http::field::host: return &request.host;
    case http::field::content_type: return &request.content_type;
    case http::field::content_encoding: return &request.content_encoding;
    case http::field::authorization: return &request.authorization;
    case http::field::origin: return &request.origin;
    default: break;
  }
  const auto is = [&](const char* wanted) { return boost::beast::iequals(name, wanted); };
  return is(connect::team_header) ? &request.team
         : is(node_header)        ? &request.node_token
         : is(behalf_header)      ? &request.on_behalf_of
         : is("stet-session")     ? &request.session
                                  : nullptr;
}

}  // namespace

request_parser::request_parser(std::uint64_t largest_body) : largest_body_(largest_body) {
  header_limit(largest_head);
  body_limit(largest_body);
}

std::uint64_t request_parser::most_body() const {
  return chunked() ? largest_body_ : content_length().value_or(0);
}

void request_parser::discard_body() {
  discards_ = true;
  std::string().swap(request_.body);
}

bool request_parser::is_malformed(const boost::system::error_code& fault) {
  const error_code ended = http::error::end_of_stream;
  return fault.category() == ended.category() && fault != ended &&
         fault != http::error::partial_message;
}

error request_parser::explain(const boost::system::error_code& fault) const {
  if (fault == http::error::body_limit) return over_limit("the request", "message", largest_body_);
  if (fault == http::error::header_limit || fault == http::error::buffer_overflow)
    return invalid("the request's headers are over ", format_size(largest_head),
                   "; send fewer, or a token with fewer groups");
  return invalid("the request is not HTTP/1.1 (", fault.message(),
                 "); if it is TLS, call this server by http://");
}

void request_parser::on_request_impl(http::verb method, text /*word*/, text target, int /*version*/,
                                     error_code& /*fault*/) {
  request_.is_post = method == http::verb::post;
  request_.path.assign(target.data(), target.size());
}

void request_parser::on_field_impl(http::field known, text name, text content,
                                   error_code& /*fault*/) {
  expects_continue_ = expects_continue_ || known == http::field::expect;
  if (std::string* member = member_for(request_, known, name))
    member->assign(content.data(), content.size());
}

void request_parser::on_body_init_impl(const boost::optional<std::uint64_t>& length,
                                       error_code& /*fault*/) {
  if (!discards_) request_.body.reserve(length.value_or(0));
}

std::size_t request_parser::on_body_impl(text more, error_code& /*fault*/) {
  if (!discards_) request_.body.append(more.data(), more.size());
  return more.size();
}

}  // namespace stet::api
