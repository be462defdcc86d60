#pragma once

#include <string>

#include "services/cli/arguments/common_options.hpp"
#include "services/cli/follow/live_view.hpp"
#include "services/client/client.hpp"

namespace stet::cli {

/// Puts a run's questions to whoever watches it on a terminal. It never waits for them, since the
/// answer may come from elsewhere.
class question_prompt {
 public:
  question_prompt(client::client& api, live_view& view, const common_options& options)
      : api_(api), view_(view), options_(options) {}

  /// Shows a new question, and sends what has been typed. Returns whether an answer is awaited.
  result<bool> poll(const v1::Run& run);

 private:
  void prompt(const v1::Question& question);
  void take_line(const v1::Question& question);

  client::client& api_;
  live_view& view_;
  const common_options& options_;
  /// The question on the screen, as it was encoded.
  std::string shown_;
  bool input_closed_ = false;
};

}  // namespace stet::cli
