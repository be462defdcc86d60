#pragma once

#include <map>
#include <set>

#include "core/evidence/health.hpp"

namespace stet::change {

/// What one run of the tests showed.
struct outcomes {
  /// Whether each case passed. A name that comes again is numbered, the failures first.
  std::map<std::string, bool> cases;
  std::set<std::string> skipped;
  /// Modules and packages that failed before their cases could run.
  std::set<std::string> unloaded;
  /// The cases and modules that failed for code that is not there, which is never a matter of
  /// chance.
  std::set<std::string> lack_code;
  /// The task did not finish.
  bool is_cut_off = false;
};

outcomes outcomes_of(const evidence::source& source, const evidence::reading& read,
                     const evidence::circumstances& attempt);

value to_value(const outcomes& seen);
outcomes outcomes_in(const value& stored);

/// A word of a case's name, by which a runner can select it. Empty if it has none.
std::string word_for(const std::string& name, std::string_view format);

}  // namespace stet::change
