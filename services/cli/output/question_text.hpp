#pragma once

#include <string>

#include "services/cli/output/terminal.hpp"
#include "services/client/client.hpp"

namespace stet::cli {

/// Returns all that a person needs to answer a question: what was asked for, the change, the
/// claims, the evidence, and the events that are open.
result<std::string> describe_question(client::client& api, const v1::Run& run,
                                      const v1::Question& question, const palette& paint);

}  // namespace stet::cli
