#include "services/protocol/connect.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wire_format_lite.h>

#include "base/text.hpp"
#include "core/value/json.hpp"

namespace stet::connect {

namespace {

using google::protobuf::internal::WireFormatLite;

/// Takes each field that it meets from `left`, and stops when none is. What is malformed ends the
/// count, and is for the parser to find.
void count_fields(google::protobuf::io::CodedInputStream& input,
                  const google::protobuf::Descriptor* type, std::uint64_t& left) {
  for (std::uint32_t tag = input.ReadTag(); tag != 0 && left > 0; tag = input.ReadTag()) {
    --left;
    const auto* field =
        type == nullptr ? nullptr : type->FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    const WireFormatLite::WireType form = WireFormatLite::GetTagWireType(tag);
    int length = 0;
    if (form == WireFormatLite::WIRETYPE_START_GROUP) {
      left = 0;  // No message of Stet's has one.
    } else if (field == nullptr || field->message_type() == nullptr ||
               form != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      if (!WireFormatLite::SkipField(&input, tag)) return;
    } else if (input.ReadVarintSizeAsInt(&length) && input.IncrementRecursionDepth()) {
      const auto outer = input.PushLimit(length);
      count_fields(input, field->message_type(), left);
      input.PopLimit(outer);
      input.DecrementRecursionDepth();
    }
  }
}

status check_json_shape(std::string_view text, std::uint64_t& left, std::uint64_t deepest) {
  std::uint64_t depth = 0;
  for (std::size_t at = 0; at < text.size() && left > 0; ++at) {
    const char sign = text[at];
    // Protobuf takes either kind of quote.
    if (sign == '"' || sign == '\'') {
      for (++at; at < text.size() && text[at] != sign;) at += text[at] == '\\' ? 2 : 1;
    }
    if (sign == ',' || sign == '{' || sign == '[') --left;
    if (sign == '}' || sign == ']') depth -= std::min<std::uint64_t>(depth, 1);
    if ((sign == '{' || sign == '[') && ++depth > deepest)
      return invalid("the request nests more than ", deepest,
                     " levels deep (the limit `nesting`); flatten it");
  }
  return {};
}

}  // namespace

status decode(std::string_view content_type, const std::string& body,
              google::protobuf::Message& message, const limits& bounds) {
  std::uint64_t left = bounds.parts;
  if (content_type != binary_type) {
    STET_TRY(check_json_shape(body, left, std::max<std::uint64_t>(bounds.nesting, 16)));
  } else if (body.size() > 2 * left) {
    google::protobuf::io::CodedInputStream in(reinterpret_cast<const std::uint8_t*>(body.data()),
                                              static_cast<int>(body.size()));
    count_fields(in, message.GetDescriptor(), left);
  }
  if (left == 0)
    return invalid("the request has more than ", bounds.parts,
                   " fields and items (the limit `parts`); send it as several");
  return decode(content_type, body, message);
}

std::string path_for(const google::protobuf::Descriptor& request) {
  const google::protobuf::FileDescriptor& api = *request.file();
  for (int service = 0; service < api.service_count(); ++service) {
    for (int index = 0; index < api.service(service)->method_count(); ++index) {
      const auto& method = *api.service(service)->method(index);
      if (method.input_type() == &request)
        return cat("/", method.service()->full_name(), "/", method.name());
    }
  }
  return "";
}

status decode(std::string_view content_type, const std::string& body,
              google::protobuf::Message& message) {
  if (content_type == binary_type) {
    if (message.ParseFromString(body)) return {};
    return invalid("the body is not a ", message.GetTypeName(), ", or text in it is not UTF-8");
  }
  const auto parsed =
      google::protobuf::util::JsonStringToMessage(body.empty() ? "{}" : body, &message);
  if (parsed.ok()) return {};
  return invalid("the body is not a ", message.GetTypeName(),
                 " in JSON: ", clip(plain_line(parsed.message().ToString()), 300));
}

std::string encode(std::string_view content_type, const google::protobuf::Message& message) {
  if (content_type == binary_type) return message.SerializeAsString();
  std::string json;
  if (google::protobuf::util::MessageToJsonString(message, &json).ok()) return json;
  return encode_error(
      fail(errc::internal, "the answer has no JSON form; ask for application/proto"));
}

int http_status_of(errc code) {
  switch (code) {
    case errc::invalid_argument:
    case errc::failed_precondition: return 400;
    case errc::unauthenticated: return 401;
    case errc::permission_denied: return 403;
    case errc::not_found: return 404;
    case errc::already_exists: return 409;
    case errc::resource_exhausted: return 429;
    case errc::unimplemented: return 501;
    case errc::unavailable: return 503;
    case errc::internal:
    case errc::data_loss: break;
  }
  return 500;
}

std::string encode_error(const error& failure) {
  return to_json(value::map{{"code", std::string(name_of(failure.code))},
                            {"message", valid_utf8(failure.message)}});
}

error decode_error(int http_status, std::string_view body) {
  const result<value> parsed = parse_json(body);
  const value* code = parsed ? parsed->field("code") : nullptr;
  const value* message = parsed ? parsed->field("message") : nullptr;
  if (code != nullptr && message != nullptr) {
    return {errc_named(to_text(*code)).value_or(errc::internal), to_text(*message)};
  }
  // Something between here and the server answered, or something else listens there.
  const bool passing = http_status == 429 || (http_status >= 502 && http_status <= 504);
  return fail(passing ? errc::unavailable : errc::internal, "the answer was HTTP ", http_status,
              ", and not from Stet; check the server's address");
}

status decode_answer(int http_status, const std::string& body, google::protobuf::Message& message) {
  return http_status == 200 ? decode(binary_type, body, message) : decode_error(http_status, body);
}

}  // namespace stet::connect
