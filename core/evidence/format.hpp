#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace stet::evidence {

/// Formats of one family yield the same facts.
enum class family : std::uint8_t {
  exit,
  data,
  tests,
  journey,
  benchmarks,
  analysis,
  coverage,
  file
};

inline const std::map<std::string, family, std::less<>>& formats() {
  static const std::map<std::string, family, std::less<>> all = {
      {"exit", family::exit},
      {"json", family::data},
      {"junit", family::tests},
      {"tap", family::tests},
      {"go-test", family::tests},
      {"cargo-test", family::tests},
      {"jest", family::tests},
      {"events", family::journey},
      {"google-benchmark", family::benchmarks},
      {"hyperfine", family::benchmarks},
      {"sarif", family::analysis},
      {"lcov", family::coverage},
      {"cobertura", family::coverage},
      {"file", family::file}};
  return all;
}

inline std::vector<std::string> facts_of(family kind) {
  switch (kind) {
    case family::exit: return {"code"};
    case family::data: return {"data"};
    case family::tests: return {"cases", "passed", "failed", "skipped", "flaky", "failures"};
    case family::journey: return {"cycles", "counts", "metrics"};
    case family::benchmarks: return {"metrics"};
    case family::analysis: return {"errors", "warnings", "results"};
    case family::coverage:
      return {"line_rate", "branch_rate", "lines", "changed_line_rate", "changed_lines"};
    case family::file: return {"size", "digest"};
  }
  return {};
}

}  // namespace stet::evidence
