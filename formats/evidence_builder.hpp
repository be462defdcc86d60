#pragma once

#include <functional>

#include "core/evidence/health.hpp"
#include "core/run/state.hpp"
#include "core/value/payload.hpp"
#include "core/workflow/model.hpp"

namespace stet::formats {

struct stored_report {
  /// What messages call it.
  std::string name;
  v1::Blob content;
  /// Why it was not kept whole, if it was not.
  std::optional<error> refusal;
};

/// One attempt of a task that is a source of evidence. The engine and an audit read it alike.
struct report_input {
  const workflow::task& task;
  const evidence::contract& terms;
  const run::state& run;
  const v1::AttemptStarted& attempt;
  const v1::AttemptEnd& end;
  evidence::circumstances known;
  /// For each of the task's sources, in the order of their paths.
  std::vector<std::vector<stored_report>> reports;

  std::function<result<std::string>(const std::string& digest)> fetch;
  /// Finds a trusted or pinned run, fills in the comparison's account of that choice, and gives the
  /// run's samples.
  std::function<result<std::optional<v1::Payload>>(v1::Evidence& made)> choose_run;
};

/// Reads the reports into facts, checks their health, and holds them against the base or a
/// baseline. `made` has an entry for each source. A later pairing leaves just that of the one with
/// `tests`.
status build_evidence(const report_input& stored, const limits& bounds, packer& packing,
                      std::vector<v1::Evidence>& made);

}  // namespace stet::formats
