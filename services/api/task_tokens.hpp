#pragma once

#include <string>

#include "base/result.hpp"
#include "core/run/commands.hpp"
#include "stet/v1/common.pb.h"

namespace stet::api {

/// A token names a task's attempt, or an agent's incarnation, and is signed with the server's key,
/// so none need be stored. Whether that is still alive is for its stream's state to say.
class task_tokens {
 public:
  /// The key derives from the log's id, which all nodes know and the API tells nobody.
  explicit task_tokens(std::string_view secret);

  std::string issue(const std::string& team, const v1::AttemptId& attempt) const;

  std::string issue(const std::string& team, const v1::AgentId& agent) const;

  /// Reads an Authorization header.
  result<run::caller> verify(const std::string& team, std::string_view header) const;

 private:
  std::string sign(std::string_view kind, const std::string& team, const std::string& named) const;

  std::string inner_pad_;
  std::string outer_pad_;
};

}  // namespace stet::api
