#pragma once

#include "core/workflow/read/workflow.hpp"

/// Tests of a workflow, in which nothing is executed: each result is scripted.
namespace stet::workflow_test {

struct scripted_result {
  std::optional<value> output;
  int exit_code = 0;
  /// By the name of the evidence: the facts that differ from a clean report's, and the result of
  /// its comparison.
  value::map facts;
  value::map comparisons;
  /// For evidence with `tests`: the facts of `change` that differ from those of proved work.
  value::map change;
  /// The code of a finding against all of its evidence.
  std::string unhealthy;
  /// An editing task leaves the subject as it is.
  bool unchanged = false;
  workflow::budget spent;
  /// The task never ends.
  bool hangs = false;
  /// How a child run ends.
  v1::Outcome outcome = v1::OUTCOME_ACCEPTED;
  /// A named event that it sends while it runs.
  std::string sends;
};

/// A named event, an answer about an effect, or `timeout`.
struct scripted_event {
  std::string name;
  value data;
  std::string reason;
  bool refused = false;
};

struct expectation {
  std::optional<std::vector<std::string>> path;
  /// An end, or `waiting`.
  std::optional<std::string> outcome;
  /// A part of the run's reason.
  std::string reason;
  std::optional<value> output;
};

struct script {
  std::string name;
  workflow::place at;
  value input;
  /// A task's results in turn. The last is repeated.
  workflow::by_name<std::vector<scripted_result>> results;
  /// One is taken each time that the run can do no more by itself.
  std::vector<scripted_event> events;
  expectation expected;
};

/// The path under a file's `workflow`, if it has one.
std::string workflow_named_in(const workflow::node& document);

/// Checks a file of tests against its workflow, adding all that is wrong to `problems`.
std::vector<script> read_scripts(const workflow::node& document, const workflow::model& flow,
                                 std::vector<workflow::problem>& problems);

}  // namespace stet::workflow_test
