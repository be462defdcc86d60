#pragma once

#include "base/units.hpp"
#include "events/kafka/settings.hpp"

/// Amazon MSK takes a signed request of AWS's as an OAUTHBEARER token.
namespace stet::events::kafka::msk_iam {

/// Whether the settings ask for OAUTHBEARER, and give librdkafka no way of its own to a token.
bool is_wanted(const options& passed);

struct token {
  std::string text;
  std::string principal;
  time_us expiry = 0;
};

/// It may block to get a key.
result<token> new_token(std::string_view brokers);

}  // namespace stet::events::kafka::msk_iam
