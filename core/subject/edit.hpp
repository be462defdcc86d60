#pragma once

#include <string>
#include <vector>

#include "core/subject/tree.hpp"
#include "stet/v1/common.pb.h"

namespace stet::subject {

// These note the paths that must be put back, and the tree with that done, which is among the
// forest's new folders.

/// Describes the tree that `changes` led to as a subject, for a role whose `paths` confine it.
result<v1::Subject> confine_edit(forest& trees, const std::string& edited,
                                 std::vector<change> changes,
                                 const std::vector<std::string>& paths);

/// The same for a tree that was edited `from` another. It fails for a link that leads out.
result<v1::Subject> examine_edit(forest& trees, const std::string& from, const std::string& edited,
                                 const std::vector<std::string>& paths);

/// Makes the change from `base` to `edited` in a third tree. It fails if that has another change to
/// one of the same paths.
result<std::string> replay_edit(forest& trees, const std::string& base, const std::string& edited,
                                const std::string& onto);

/// Holds a subject against the contract's `protect`, whatever it was held against before.
result<v1::Subject> hold_to_base(forest& trees, v1::Subject subject, const std::string& base,
                                 const std::vector<std::string>& protect);

inline bool trespasses(const v1::Subject& subject) { return !subject.mended().empty(); }

/// The first of the changes that is a link out of the edited tree, if any is.
result<const change*> link_outside(forest& trees, const std::string& edited,
                                   const std::vector<change>& changes);

}  // namespace stet::subject
