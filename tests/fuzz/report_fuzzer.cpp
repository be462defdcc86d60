// Built once for each format, which STET_FUZZ_FORMAT names.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/text.hpp"
#include "core/evidence/comparison.hpp"
#include "core/evidence/kept_cases.hpp"
#include "core/value/json.hpp"
#include "formats/reports/reports.hpp"

namespace stet {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

/// Facts are stored as JSON, and shown on terminals.
void require_storable(const value& facts) {
  const result<value> again = parse_json(to_json(facts));
  require(again && *again == facts);
}

void read(std::string bytes) {
  evidence::source source{.format = STET_FUZZ_FORMAT};
  source.journey = {
      .milestones = {"tap", "shown"}, .warmup = 1, .metrics = {{"open", {"tap", "shown"}}}};
  evidence::reading read;
  formats::read_report(source.format, "report", bytes, {.report = mib}, read);
  evidence::examination seen = evidence::examine(source, read, {});
  require(!seen.facts.is_null() || !seen.findings.empty());
  require_storable(seen.facts);
  require(plain(seen.detail) == seen.detail);

  const std::size_t findings = seen.findings.size();
  evidence::check_kept(evidence::cases_of(read, seen), read.tests, {}, seen);
  require(seen.findings.size() == findings);
  const value compared = evidence::compare({}, seen.metrics, seen.metrics).facts;
  require_storable(compared);
  require(compared["result"].is_null() || compared["result"] == value("unchanged"));
}

}  // namespace
}  // namespace stet

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  stet::read({data, data + size});
  return 0;
}
