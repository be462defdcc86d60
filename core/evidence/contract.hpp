#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/expression/evaluate.hpp"

namespace stet::evidence {

/// Where a piece of evidence comes from, and how it is read.
struct source {
  std::string name;
  /// The latest of these to finish counts.
  std::vector<std::string> tasks;
  std::string format;
  /// A glob; without one the report is standard output.
  std::string file;
  std::optional<value> schema;
};

struct claim {
  std::string name;
  expression::formula that;
  std::string description;
  bool optional = false;
  /// The names of the evidence that it reads.
  std::set<std::string> reads;
};

/// What must be proved before a run is accepted.
struct contract {
  std::optional<expression::node> request;
  std::vector<std::string> protect;
  std::map<std::string, source, std::less<>> sources;
  std::vector<claim> claims;
};

/// The facts that a format yields; none for an unknown format.
inline std::vector<std::string> facts_of(std::string_view format) {
  if (format == "exit") return {"code"};
  if (format == "json") return {"data"};
  if (format == "junit") return {"cases", "passed", "failed", "skipped", "flaky", "failures"};
  return {};
}

}  // namespace stet::evidence
