#pragma once

#include <string>

#include "base/result.hpp"
#include "base/units.hpp"

/// What S3 and MSK share: the region, and a key that may expire.
namespace stet::storage::aws {

struct key {
  std::string id;
  std::string secret;
  std::string session_token;
  /// By the wall clock. Zero for never.
  time_us expiry = 0;
};

std::string region();

/// The address that the environment gives for a service, such as `S3`, or else an empty one.
result<std::string> endpoint_of(std::string_view service);

/// The text of the first such element of one of AWS's documents.
std::string_view element(std::string_view xml, std::string_view name);

/// This process's key: from the environment, by web identity, or from its container's endpoint. It
/// may block to renew that. It fails as `failed_precondition` if the environment names none.
result<key> current_key();

}  // namespace stet::storage::aws
