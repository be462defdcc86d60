#pragma once

#include "services/worker/adapters/adapter.hpp"

namespace stet::worker {

/// For `adopt`: makes each child's changes in the checkout, in turn, and merges where files have
/// moved on.
result<outcome> merge_children(client::client& api, const adapter_context& context);

}  // namespace stet::worker
