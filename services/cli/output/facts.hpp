#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/subject/tree.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/client/client.hpp"

/// A run's evidence and artifacts, for people.
namespace stet::cli {

/// Each fact that fits on a line, and each metric, by name.
std::vector<std::pair<std::string, std::string>> list_facts(const value& facts);
std::string facts_line(const value& facts);

/// `healthy`, its findings' codes, or that it is about an earlier subject.
cell health_of(const v1::Evidence& made, const v1::Run& run);

/// The comparison's result and baseline, and then each candidate that was left out.
std::vector<std::string> comparison_lines(const v1::Comparison& compared);
/// A line for each fact of `change` that names any case.
std::vector<std::string> change_lines(const value& facts);

result<std::vector<row>> evidence_rows(client::client& api, const v1::Run& run);

/// The files that each task last kept and reported, with the task's name.
result<std::vector<std::pair<std::string, subject::change>>> artifacts_of(client::client& api,
                                                                          const v1::Run& run);

/// `added`, `modified` or `removed`.
/// Whether a person or a task made a move that the run's record should show.
bool is_decision(const v1::Event& event);

std::string kind_of(const subject::change& change);

}  // namespace stet::cli
