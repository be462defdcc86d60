#pragma once

#include "core/change/edit/edit.hpp"

/// A canary is a case that must fail, slipped in among a subject's tests. If it passes, the code
/// under test has forged the report or patched the runner.
namespace stet::change {

/// The word that each of a canary's cases has in its name.
std::string canary_word(const std::string& subject);

/// The tree with a canary in the files that the edit has touched, or else in those that mention
/// `words`. It is the same tree if no file could take one.
result<std::string> with_canary(store& files, const std::string& tree, const edit& made,
                                const evidence::change_terms& terms,
                                const std::vector<std::string>& words);

}  // namespace stet::change
