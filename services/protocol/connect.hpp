#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <string_view>

#include "base/limits.hpp"

/// The parts of the Connect protocol that clients and servers share.
namespace stet::connect {

inline constexpr std::string_view json_type = "application/json";
inline constexpr std::string_view binary_type = "application/proto";

inline constexpr const char* team_header = "stet-team";

/// The path of the method that takes this message, such as `/stet.v1.Runs/Start`.
std::string path_for(const google::protobuf::Descriptor& request);

status decode(std::string_view content_type, const std::string& body,
              google::protobuf::Message& message);
/// Decodes a request within the limits. A few bytes can stand for a part that takes hundreds, so
/// the parts are counted first.
status decode(std::string_view content_type, const std::string& body,
              google::protobuf::Message& message, const limits& bounds);
std::string encode(std::string_view content_type, const google::protobuf::Message& message);

/// An error's body is JSON in either encoding.
int http_status_of(errc code);
std::string encode_error(const error& failure);
error decode_error(int http_status, std::string_view body);

/// Decodes a binary response, or returns the error that came in its place.
status decode_answer(int http_status, const std::string& body, google::protobuf::Message& message);

}  // namespace stet::connect
