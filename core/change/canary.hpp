#pragma once

#include "core/change/edit/edit.hpp"

namespace stet::change {

/// A case that must fail, slipped in among a subject's tests. If it passes, the code under test has
/// forged the report or patched the runner.
class canary {
 public:
  /// A canary for the files that the edit has touched, or else into those that mention `words`.
  static result<canary> for_edit(store& files, const edit& made,
                                 const evidence::change_terms& terms,
                                 const std::vector<std::string>& words);

  /// The word that each of a canary's cases has in its name.
  static std::string word_for(const std::string& subject);

  /// The tree with its cases added, which is the same tree if no file could take one.
  result<std::string> plant(store& files, const std::string& tree) const;

 private:
  std::string word_;
  std::vector<std::string> hosts_;
};

}  // namespace stet::change
