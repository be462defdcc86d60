#pragma once

#include "core/change/store.hpp"
#include "core/evidence/contract.hpp"

namespace stet::change {

/// How a subject differs from the base, told apart into tests and code.
struct edit {
  std::string base;
  std::string subject;
  /// The trees of the subject's tests on the base's code, and of the base's tests on the subject's
  /// code. Where only one part has changed, each is the base or the subject itself.
  std::string old_code;
  std::string old_tests;

  std::vector<subject::change> files;
  std::vector<std::string> settings;
  /// `PATH: LINE` for each line of an old test that is gone.
  std::vector<std::string> altered;
  /// Lines that are gone from Python doctests, by their file's name. Only a report shows if they
  /// run.
  std::multimap<std::string, std::string> altered_examples;
  /// Tests that are new, and go with the code, so that they cannot be tried without it.
  std::vector<std::string> inseparable;
  /// New files that look like an agent's scratch files.
  std::vector<std::string> scratch;

  bool changes_code() const { return old_code != subject; }
};

result<edit> describe_edit(store& files, const std::string& base, const std::string& subject,
                           const evidence::change_terms& terms);

}  // namespace stet::change
