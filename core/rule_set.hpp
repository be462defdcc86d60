#pragma once

#include <cstdint>

namespace stet {

inline constexpr std::uint32_t newest_rules = 2;

/// All that differs between versions of the rules. A run records the version that it starts under,
/// and is decided and audited by that for life. A change that would give a stored run another
/// result takes a new version, and a line here.
struct rule_set {
  std::uint32_t version = newest_rules;

  /// `9 / 10` is 0.9 in a claim, and wherever it meets a real number.
  bool exact_ratios = version >= 2;
  /// `has` needs a map, and a claim compares only values of one type.
  bool strict_types = version >= 2;
  /// `counts.NAME` is an error if only an event of nearly that name came.
  bool checks_count_names = version >= 2;
  /// A number whose spelling would be lost, such as `3.10`, keeps a run from starting.
  bool checks_spelling = version >= 2;

  /// JUnit's totals, and SARIF's kinds and rules, can make a report unclean.
  bool strict_reports = version >= 2;
  /// Addresses in a case's name are no part of it.
  bool stable_case_names = version >= 2;
  /// Coverage has the rate of changed lines.
  bool covers_changed_lines = version >= 2;

  /// A child run inherits the failures of an earlier one with the same workflow and input.
  bool children_share_failures = version >= 2;
  /// A healthy element's failure stands beside an unhealthy sibling.
  bool weighs_healthy_elements = version >= 2;
  /// A role's later event that does not approve withdraws its approval.
  bool withdraws_approvals = version >= 2;
  /// A task that leaves the files as they were adds nothing to a track record.
  bool ignores_unchanged_work = version >= 2;
  /// An attempt that was stopped or lost need not have told its cost.
  bool excuses_cut_off_costs = version >= 2;
  /// A private run's events withhold all their text, where they had only quotations cut off.
  bool withholds_text = version >= 2;
  /// An effect that one child leaves in doubt is in doubt in the next.
  bool children_share_doubts = version >= 2;
  /// A request says whether its task may edit.
  bool marks_editing_requests = version >= 2;
};

/// The first version was recorded as zero.
constexpr rule_set rules_of(std::uint32_t recorded) { return {recorded == 0 ? 1 : recorded}; }

}  // namespace stet
