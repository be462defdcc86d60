#pragma once

#include "core/run/transaction.hpp"

namespace stet::run {

/// Describes as a subject a stored tree that takes the place of the base.
result<v1::Subject> examine_proposal(transaction& txn, const std::string& tree);

/// The subject with a person's change from one stored tree to another. Unlike an agent, they can be
/// asked again at no cost, so it fails for a change outside `paths`, or to what is protected.
result<v1::Subject> examine_handback(transaction& txn, const std::string& base,
                                     const std::string& edited,
                                     const std::vector<std::string>& paths);

}  // namespace stet::run
