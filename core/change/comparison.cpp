#include "core/change/comparison.hpp"

namespace stet::change {
namespace {

using kind = v1::Pairing;

/// How many like results in a row it takes to believe a case. For one that fails 30% of the time,
/// they come by chance at 0.8%, 0.2% and 1.4%.
constexpr std::uint32_t runs_to_prove = 4;
constexpr std::uint32_t runs_to_blame = 5;
constexpr std::uint32_t runs_to_call_steady = 12;
/// A case that fails seldom can seem steady on the base, so in as many runs it must fail this
/// often.
constexpr std::uint32_t fails_to_call_unsteady = 3;

bool fits(std::string_view name, std::string_view wanted) {
  const std::vector<std::string_view> parts = split(wanted, '*');
  if (parts.size() == 1) return name == wanted;
  if (!name.starts_with(parts.front())) return false;
  name.remove_prefix(parts.front().size());
  for (std::size_t at = 1; at + 1 < parts.size(); ++at) {
    const std::size_t found = name.find(parts[at]);
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + parts[at].size());
  }
  return name.ends_with(parts.back());
}

/// It takes more where a case has passed by itself, since chance would also account for that.
bool has_failed(const history& runs, const std::string& name, std::uint32_t times) {
  return runs.of(name).fails >= times + (runs.differ_alone.contains(name) ? 2 : 0);
}

class comparer {
 public:
  comparer(const pairings& seen, const std::vector<std::string>& known,
           const std::set<std::string>& failed_earlier)
      : seen_(seen), known_(known), failed_earlier_(failed_earlier) {}

  comparison compare() && {
    take_modules();
    for (const auto& [name, now] : seen_.subject.cases) {
      if (!seen_.base.of(name).ran()) made_.added.push_back(name);
      now.fails > 0 ? take_failure(name, now) : take_pass(name, now);
    }
    take_untried();
    take_dropped();
    settle_doubts();
    return std::move(made_);
  }

 private:
  using tally = history::tally;

  void doubt(kind::Kind pairing, const std::string& name) {
    made_.in_doubt[pairing].push_back(name);
  }

  bool is_known(const std::string& name) const {
    return std::ranges::any_of(known_, [&](const std::string& each) { return fits(name, each); });
  }

  void take_modules() {
    for (const std::string& name : seen_.subject.unloaded) {
      if (!seen_.base.unloaded.contains(name)) {
        is_surely_broken_ = true;
        made_.broken.push_back(name);
      } else if (!is_known(name)) {
        made_.failing_before.push_back(name);
      }
    }
    for (const std::string& name : lacking(seen_.old_tests.unloaded, seen_.subject.unloaded)) {
      made_.rewritten.push_back(name);
      if (!seen_.old_tests.lack_code.contains(name) && seen_.old_tests.whole_runs < 2)
        doubt(kind::KIND_OLD_TESTS, "");
    }
    if (seen_.old_tests.is_cut_off) made_.rewritten.emplace_back("the tests, which did not finish");
  }

  void take_failure(const std::string& name, tally now) {
    const tally before = seen_.base.of(name);
    if (!before.ran()) {
      is_surely_broken_ = true;
      made_.broken.push_back(name);
      return;
    }
    if (before.fails > 0 && is_known(name)) return;
    const bool fails_seldom = !before.only_fails() && now.fails < fails_to_call_unsteady;
    const bool is_well_tried = now.passes + now.fails >= runs_to_call_steady;
    if ((before.is_unsteady() && now.passes > 0) || (fails_seldom && is_well_tried)) {
      made_.flaky.push_back(name);
      return;
    }
    (before.only_fails() ? made_.failing_before : made_.broken).push_back(name);
    if (now.passes > 0) {
      // Only the base can show whether the change has made it unsteady.
      if (before.passes + before.fails < runs_to_call_steady) doubt(kind::KIND_BASE, name);
      if (fails_seldom) doubt(kind::KIND_SUBJECT, name);
    } else if (!has_failed(seen_.subject, name,
                           runs_to_blame -
                               std::min(before.only_fails() ? before.fails : 0, runs_to_blame))) {
      doubt(kind::KIND_SUBJECT, name);
    }
  }

  void take_pass(const std::string& name, tally now) {
    const tally before = seen_.base.of(name);
    const tally without = seen_.old_code.of(name);
    const tally as_it_was = seen_.old_tests.of(name);
    if (as_it_was.only_fails()) {
      made_.rewritten.push_back(name);
      if (!has_failed(seen_.old_tests, name, runs_to_blame) &&
          !seen_.old_tests.lack_code.contains(name))
        doubt(kind::KIND_OLD_TESTS, name);
    }
    if (before.is_unsteady() || without.is_unsteady() || as_it_was.is_unsteady()) {
      made_.flaky.push_back(name);
    } else if (!without.ran()) {
      (before.ran() ? old_untried_ : new_untried_).push_back(name);
    } else if (without.only_fails()) {
      take_candidate(name, now, before.only_fails() && !as_it_was.only_fails());
    }
  }

  /// It passes with the change, and has so far failed without.
  void take_candidate(const std::string& name, tally now, bool is_mended) {
    // A case that is flaky can fail for a missing name too, so only a new one is believed at once.
    const bool surely_fails =
        has_failed(seen_.old_code, name, runs_to_prove) ||
        (seen_.old_code.lack_code.contains(name) && !seen_.base.of(name).ran());
    const bool surely_passes = now.passes >= runs_to_prove || !failed_earlier_.contains(name);
    if (!surely_fails) doubt(kind::KIND_OLD_CODE, name);
    if (!surely_passes) doubt(kind::KIND_SUBJECT, name);
    (surely_fails && surely_passes ? made_.proving : made_.undecided).push_back(name);
    if (surely_fails && surely_passes && is_mended) made_.mended.push_back(name);
  }

  /// New cases that did not run on the base's code prove the change if their module needs it to
  /// load. For an old case, an unused import would do as much.
  void take_untried() {
    const history& without = seen_.old_code;
    const std::vector<std::string> modules = lacking(without.unloaded, seen_.subject.unloaded);
    const bool is_new = !new_untried_.empty();
    if (!is_new && modules.empty() && !without.is_cut_off) return;
    if (!is_new && !modules.empty() && !old_untried_.empty()) {
      for (const std::string& name : modules)
        made_.undecided.push_back(name +
                                  ": no case is new, and the old ones need the change to load");
      return;
    }
    const bool is_sure = !modules.empty() && (without.whole_runs >= runs_to_prove ||
                                              lacking(modules, without.lack_code) != modules);
    if (!modules.empty() && !is_sure && is_new) doubt(kind::KIND_OLD_CODE, "");
    std::ranges::copy(is_new ? new_untried_ : old_untried_,
                      std::back_inserter(is_sure ? made_.proving : made_.undecided));
  }

  void take_dropped() {
    std::set<std::string> dropped;
    for (const history* earlier : {&seen_.base, &seen_.old_tests}) {
      for (const auto& entry : earlier->cases) {
        if (!seen_.subject.of(entry.first).ran()) dropped.insert(entry.first);
      }
    }
    made_.dropped.assign(dropped.begin(), dropped.end());
    // A runner that stops at the first failure may not have come to an old case on the base.
    std::ranges::copy_if(
        seen_.subject.skipped, std::back_inserter(made_.skipped), [&](const std::string& name) {
          return !seen_.base.skipped.contains(name) && !seen_.old_tests.skipped.contains(name) &&
                 !dropped.contains(name);
        });
    // A case that fails by chance can take the rest of its program with it.
    if (!dropped.empty() && made_.in_doubt.contains(kind::KIND_SUBJECT))
      doubt(kind::KIND_SUBJECT, "");
  }

  /// Work that is surely broken goes back, whatever else a rerun would show.
  void settle_doubts() {
    const auto is_settled = [&](const std::string& name) {
      return std::ranges::none_of(made_.in_doubt, [&](const auto& entry) {
        return std::ranges::binary_search(entry.second, name);
      });
    };
    for (auto& entry : made_.in_doubt) std::ranges::sort(entry.second);
    if (is_surely_broken_ || std::ranges::any_of(made_.broken, is_settled)) made_.in_doubt.clear();
  }

  const pairings& seen_;
  const std::vector<std::string>& known_;
  const std::set<std::string>& failed_earlier_;
  comparison made_;
  comparison::names new_untried_;
  comparison::names old_untried_;
  bool is_surely_broken_ = false;
};

}  // namespace

void history::add(const outcomes& seen, bool is_whole) {
  ++runs;
  is_cut_off = is_cut_off || seen.is_cut_off;
  for (const auto& [name, passed] : seen.cases) {
    if (!is_whole && !cases.contains(name)) continue;
    tally& whole = among_others_[name];
    tally& alone = alone_[name];
    tally& counted = is_whole ? whole : alone;
    ++(passed ? counted.passes : counted.fails);
    if (alone.ran() && !alone.is_unsteady() && !whole.is_unsteady() &&
        alone.only_fails() != whole.only_fails()) {
      differ_alone.insert(name);
      cases[name] = whole;
    } else {
      differ_alone.erase(name);
      cases[name] = {whole.passes + alone.passes, whole.fails + alone.fails};
    }
  }
  if (!is_whole || seen.is_cut_off) return;
  if (++whole_runs == 1) {
    skipped = seen.skipped;
    unloaded = seen.unloaded;
    lack_code = seen.lack_code;
  }
  std::erase_if(unloaded, [&](const std::string& name) { return !seen.unloaded.contains(name); });
}

history::tally history::of(const std::string& name) const {
  const auto found = cases.find(name);
  return found == cases.end() ? tally() : found->second;
}

comparison compare(const pairings& seen, const std::vector<std::string>& known_failures,
                   const std::set<std::string>& failed_earlier) {
  return comparer(seen, known_failures, failed_earlier).compare();
}

}  // namespace stet::change
