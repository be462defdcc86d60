#pragma once

#include "core/run/transaction.hpp"

namespace stet::run {

/// Describes as a subject a stored tree that no worker has brought. Its changes `from` another must
/// keep to `paths`, if there are any.
result<v1::Subject> examine_edit(transaction& txn, const std::string& from, const std::string& tree,
                                 const std::vector<std::string>& paths = {});

}  // namespace stet::run
