#pragma once

#include "services/api/call_context.hpp"
#include "services/server/jobs/loopback_client.hpp"

namespace stet::server {

/// Tells this node's teams' webhooks of each open request in their inbox, at least once, in the
/// form of Standard Webhooks. What has been delivered is in the log; the rest can be lost. For one
/// thread.
class webhooks {
 public:
  using key_source =
      std::function<std::string(const std::string& team, const v1::Policy::Webhook&)>;

  webhooks(const loopback_client& loopback, const api::access_settings& access, key_source key_of)
      : loopback_(loopback), access_(access), key_of_(std::move(key_of)) {}

  /// Starts the calls that are due, and records those that have ended. It waits for no receiver.
  void tend();

 private:
  struct inbox {
    std::string cursor;
    std::vector<v1::Question> open;
  };
  struct receiver {
    std::vector<std::pair<std::string, std::future<result<os::http_reply>>>> under_way;
    /// By request, so that one which is always refused does not hold up the others.
    std::map<std::string, int> refusals;
    time_us next_try = 0;
    duration backoff{};
  };

  status read_inbox(const std::string& team, inbox& cached) const;
  status tend(const std::string& team, const team::settings& settings,
              const v1::Policy::Webhook& hook, const inbox& asks, receiver& target);
  status settle(const std::string& team, const team::settings& settings,
                const v1::Policy::Webhook& hook, const inbox& asks, receiver& target) const;
  std::future<result<os::http_reply>> send(const std::string& team, const v1::Policy::Webhook& hook,
                                           const v1::Question& question, bool is_private);

  const loopback_client& loopback_;
  const api::access_settings& access_;
  key_source key_of_;
  std::map<std::string, inbox> inboxes_;
  /// By team, name and address.
  std::map<std::string, receiver> receivers_;
  std::unique_ptr<os::http_client> http_;
};

}  // namespace stet::server
