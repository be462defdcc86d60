#pragma once

#include "services/cli/arguments/common_options.hpp"
#include "services/client/client.hpp"

/// The edits of single attempts, whether or not they became the subject.
namespace stet::cli {

/// The trees before and after: the run's, or with --task those of that task's latest edit.
result<std::pair<std::string, std::string>> trees_meant_by(client::client& api,
                                                           const options& given,
                                                           const v1::Run& run);

/// Tells how to see the latest few that did not become the subject.
status mention_kept_edits(client::client& api, const v1::Run& run);

}  // namespace stet::cli
