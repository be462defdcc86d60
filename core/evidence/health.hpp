#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/evidence/contract.hpp"
#include "core/evidence/reading.hpp"
#include "stet/v1/common.pb.h"

/// Whether evidence can be trusted, apart from what it says.
namespace stet::evidence {

/// What is known of the attempt that made a report.
struct circumstances {
  /// None for a report that is read on its own.
  std::optional<int> exit_code;
  /// Files of the subject that the attempt changed or removed.
  std::vector<std::string> changed;
  /// The end of what it printed.
  std::string tail;
};

struct examination {
  value facts;
  std::vector<v1::Finding> findings;
  /// What an agent needs in order to act on it.
  std::string detail;
  /// A failing exit code that only the claims can account for.
  int unexplained_exit = 0;
};

examination examine(const source& of, const reading& read, const circumstances& attempt);

v1::Finding finding(std::string_view code, v1::Owner owner, const std::string& evidence,
                    std::string_view message);

}  // namespace stet::evidence
