#pragma once

#include <string>

#include "base/result.hpp"
#include "stet/v1/common.pb.h"

namespace stet::api {

/// A task's token names its attempt and is signed with the server's key, so none need be stored.
/// Whether the attempt is still alive is for the run's state to say.
class task_tokens {
 public:
  /// The key derives from the log's id, which all nodes know and the API tells nobody.
  explicit task_tokens(std::string_view secret);

  std::string issue(const std::string& team, const v1::AttemptId& attempt) const;

  /// Reads an Authorization header.
  result<v1::AttemptId> verify(const std::string& team, std::string_view header) const;

 private:
  std::string inner_pad_;
  std::string outer_pad_;
};

}  // namespace stet::api
