#pragma once

#include <string>
#include <vector>

#include "core/subject/tree.hpp"
#include "stet/v1/common.pb.h"

namespace stet::subject {

/// Describes an edited tree as a subject: which protected paths differ from the base, and the tree
/// with those put back, which is among the forest's new folders.
result<v1::Subject> describe_edit(forest& trees, const std::string& base, const std::string& edited,
                                  const std::vector<std::string>& protect);

/// The first of the changes that is a link out of the edited tree, if any is.
result<const change*> link_outside(forest& trees, const std::string& edited,
                                   const std::vector<change>& changes);

}  // namespace stet::subject
