#pragma once

#include "core/change/outcomes.hpp"

namespace stet::change {

/// All the runs of the tests on one tree.
struct history {
  struct tally {
    std::uint32_t passes = 0;
    std::uint32_t fails = 0;

    bool ran() const { return passes + fails > 0; }
    bool only_fails() const { return fails > 0 && passes == 0; }
    bool is_unsteady() const { return fails > 0 && passes > 0; }
  };

  /// Adds a run. One of only some cases says nothing of the others, nor of what loads.
  void add(const outcomes& seen, bool is_whole);
  tally of(const std::string& name) const;

  std::map<std::string, tally> cases;
  /// A case may pass by itself and fail among the others, or the other way round. While its results
  /// differ so, only whole runs count for it.
  std::set<std::string> differ_alone;
  /// The cases skipped in the first whole run.
  std::set<std::string> skipped;
  /// The modules that failed to load in every whole run.
  std::set<std::string> unloaded;
  std::set<std::string> lack_code;
  std::uint32_t runs = 0;
  std::uint32_t whole_runs = 0;
  bool is_cut_off = false;

 private:
  std::map<std::string, tally> alone_;
  std::map<std::string, tally> among_others_;
};

/// The four pairings, some of which may be one and the same.
struct pairings {
  const history& base;
  const history& subject;
  const history& old_code;
  const history& old_tests;
};

struct comparison {
  using names = std::vector<std::string>;

  names proving;
  names undecided;
  names mended;
  names added;
  names broken;
  names rewritten;
  names dropped;
  names skipped;
  names failing_before;
  names flaky;

  /// The cases whose place above another run could change, by the pairing to run. An empty name
  /// asks for all cases.
  std::map<v1::Pairing::Kind, names> in_doubt;
};

/// Compares case by case. A case that fails three times in ten is misjudged less than once in a
/// hundred, provided that the doubts are run down.
comparison compare(const pairings& seen, const std::vector<std::string>& known_failures,
                   const std::set<std::string>& failed_earlier);

}  // namespace stet::change
