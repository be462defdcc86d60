#pragma once

#include <list>

#include "services/audit/auditor.hpp"

namespace stet::audit {

/// Audits many of a server's runs, several at once.
class audit_pool {
 public:
  /// Told in the order in which the runs were added, on the caller's thread, and with no histories.
  using listener = std::function<void(const findings&)>;

  audit_pool(const client::client& api, listener told);

  /// Each fails if the server cannot be asked.
  status add(std::string run);
  status finish();

 private:
  struct member {
    explicit member(const client::client& like) : api(like.with(like.server())) {}

    client::client api;
    std::unique_ptr<archive> past = archive_of(api);
    auditor checking{*past, api.server().bounds()};
  };

  const listener told_;
  std::list<member> members_;
  std::vector<std::string> waiting_;
};

}  // namespace stet::audit
