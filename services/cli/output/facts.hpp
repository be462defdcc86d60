#pragma once

#include "core/subject/tree.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/client/transfer.hpp"

/// A run's evidence and artifacts, for people.
namespace stet::cli {

/// Returns the name and text of each fact that fits on a line, and of each metric.
std::vector<std::pair<std::string, std::string>> list_facts(const value& facts);
std::string facts_line(const value& facts);

/// Returns `healthy` or the codes of the evidence's findings, with a note if it is about an earlier
/// subject than the run's.
cell health_of(const v1::Evidence& made, const v1::Run& run);

/// The comparison's result and baseline, and then each candidate that was left out.
std::vector<std::string> comparison_lines(const v1::Comparison& compared);

result<std::vector<row>> evidence_rows(client::client& api, const v1::Run& run);

/// The files that each task last kept and reported, with the task's name.
result<std::vector<std::pair<std::string, subject::change>>> artifacts_of(
    const client::artifact_reader& read, const v1::Run& run);

/// Whether a person or a task made a move that the run's record should show.
bool is_decision(const v1::Event& event);

/// Returns `added`, `modified` or `removed`.
std::string kind_of(const subject::change& change);

}  // namespace stet::cli
