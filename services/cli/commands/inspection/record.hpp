#pragma once

#include "services/client/client.hpp"

namespace stet::cli {

/// A run as Markdown, in which no task's words can make a link, a mention or a tag.
result<std::string> task_record(client::client& api, const v1::Run& run);

}  // namespace stet::cli
