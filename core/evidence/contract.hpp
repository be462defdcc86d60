#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/expression/evaluate.hpp"
#include "core/value/value.hpp"

namespace stet::evidence {

/// What an application's truth events must show.
struct journey {
  /// The time between two events of a cycle. With no `from` it is the `ms` of `to` itself.
  struct interval {
    std::string from;
    std::string to;
    bool operator==(const interval&) const = default;
  };

  std::vector<std::string> milestones;
  std::uint64_t cycles = 1;
  std::uint64_t warmup = 0;
  std::map<std::string, interval> metrics;

  bool operator==(const journey&) const = default;
};

struct comparison_terms {
  /// Whether the baseline is the base. Otherwise it is a trusted or pinned run.
  bool against_base = true;
  double tolerance = 0.05;
  std::set<std::string> higher_is_better;
  bool skip_if_missing = false;
};

/// What it takes to compare the subject with the base, case by case.
struct change_terms {
  /// Globs of the tests, and of the files that hold dependencies or choose the tests.
  std::vector<std::string> tests;
  std::vector<std::string> settings;
  /// Names of cases, in which `*` stands for any text.
  std::vector<std::string> known_failures;
};

/// Where a piece of evidence comes from, and how it is read.
struct source {
  std::string name;
  /// The tasks that produce it, of which the latest to finish counts.
  std::vector<std::string> tasks;
  /// Its tasks have `for_each`, so its facts are a list.
  bool is_list = false;
  std::string format;
  /// A glob; without one the report is standard output.
  std::string file;
  std::optional<value> schema;
  bool optional = false;
  std::optional<expression::formula> healthy;
  bool keep_cases = false;
  std::optional<change_terms> change;
  /// The folder of its hidden files, by its path from the first file.
  std::string hidden;
  evidence::journey journey;
  std::optional<comparison_terms> compare;
  /// The source as it stands in the contract, to tell what an amendment changes.
  value written;

  bool needs_base() const { return keep_cases || change || (compare && compare->against_base); }
};

struct claim {
  std::string name;
  expression::formula that;
  std::string description;
  bool optional = false;
  /// The one state in which it is judged, if it has one.
  std::string at;
  /// The names of the evidence that it reads, and of that whose comparison it reads.
  std::set<std::string> reads;
  std::set<std::string> compares;
};

/// What must be proved before a run is accepted.
struct contract {
  std::vector<expression::node> request;
  std::vector<std::string> protect;
  std::set<std::string> approvers;
  std::set<std::string> cohort;
  std::map<std::string, source, std::less<>> sources;
  std::vector<claim> claims;
  /// The digest of all that it asks for, however that is laid out. Empty if it has no claim.
  std::string digest;

  /// Null if there is none of that name.
  const claim* find_claim(std::string_view name) const;
};

std::string digest_of_terms(const contract& terms);

/// What an amendment adds, changes or removes. A claim changes with the evidence that it reads.
struct difference {
  std::set<std::string> claims;
  std::set<std::string> evidence;
};

difference compare_contracts(const contract& before, const contract& after);

}  // namespace stet::evidence
