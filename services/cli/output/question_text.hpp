#pragma once

#include <string>

#include "services/cli/follow/live_view.hpp"
#include "services/cli/arguments/common_options.hpp"
#include "services/client/client.hpp"

namespace stet::cli {

/// All that a person needs in order to answer: what was asked for, the change, the claims, the
/// evidence, and the events that are open.
result<std::string> describe_question(client::client& api, const v1::Run& run,
                                      const v1::Question& question, const palette& paint);

/// Puts a run's questions to whoever watches it on a terminal. It never waits for them, since the
/// answer may come from elsewhere.
class asker {
 public:
  asker(client::client& api, live_view& view, const options& given)
      : api_(api), view_(view), given_(given) {}

  /// Shows a new question, and sends what has been typed. Gives whether it waits for an answer.
  result<bool> attend(const v1::Run& run);

 private:
  void prompt(const v1::Question& question);
  void take_line(const v1::Question& question);

  client::client& api_;
  live_view& view_;
  const options& given_;
  /// The question on the screen, as it was encoded.
  std::string shown_;
  bool input_closed_ = false;
};

}  // namespace stet::cli
