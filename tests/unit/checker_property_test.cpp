#include <random>

#include "base/text.hpp"
#include "core/analysis/check.hpp"
#include "os/system.hpp"
#include "tests/support/must.hpp"
#include "tests/unit/brute_force.hpp"
#include "tests/unit/simulated_run.hpp"

namespace stet::testing {
namespace {

/// A few states of every kind, some of them in a parent, joined at random.
class random_workflow {
 public:
  explicit random_workflow(unsigned seed)
      : chance_(seed), count_(2 + below(3)), nested_(one_in(3)), guarded_(one_in(4)) {}

  std::string text() {
    const unsigned tester = below(count_);
    std::string states;
    for (unsigned at = 0; at < count_; ++at) {
      const bool is_inner = nested_ && at + 2 >= count_;
      if (is_inner && at + 2 == count_) states += parent(at);
      states += cat(is_inner ? "      s" : "  s", at, ": {", state(at, at == tester), "}\n");
    }
    return cat("stet: 1\nname: generated\ninputs: {flag: {type: boolean}",
               guarded_ ? ", guarded: {default: true}" : "", "}\n",
               "roles:\n  coder: {kind: agent, may: [edit], run: x}\n  ci: {kind: runner, run: x}\n"
               "  lead: {kind: human}\n  critic: {kind: agent, run: x}\n"
               "contract:\n  evidence: {tests: {from: [",
               join(tests_),
               "], format: exit}}\n"
               "  claims: {green: evidence.tests.code == 0}\n",
               one_in(6) ? "  approver: lead\n" : "",
               "initial: ", nested_ && count_ == 2 ? "outer" : "s0", "\nstates:\n", states);
  }

 private:
  unsigned below(unsigned bound) { return chance_() % bound; }
  bool one_in(unsigned many) { return below(many) == 0; }

  std::string target() {
    if (one_in(5)) return one_in(4) ? "rejected" : "accepted";
    if (one_in(12)) return "back";
    return nested_ && one_in(8) ? "outer" : cat("s", below(count_));
  }

  std::string cell(const std::string& more = "") {
    const std::string first = cat("{to: ", target(), more);
    if (!guarded_ || !one_in(3)) return first + "}";
    const std::string guarded =
        cat(first, ", if: 'input.flag == ", one_in(2) ? "true" : "false", "'}");
    return one_in(2) ? guarded : cat("[", guarded, ", {to: ", target(), more, "}]");
  }

  std::string parent(unsigned first) {
    const bool timed = one_in(4);
    return cat("  outer:\n    initial: s", first, "\n", timed ? "    timeout: 2h\n" : "",
               "    on: {",
               timed && one_in(2) ? "timeout"
               : one_in(2)        ? "error"
                                  : "failed",
               ": ", cell(), "}\n    states:\n");
  }

  std::string state(unsigned at, bool must_test) {
    const bool edits = one_in(3);
    const bool tests = must_test || one_in(4);
    const bool judges = one_in(tests ? 1 + below(2) : 6);
    const bool decides = one_in(6);
    const bool timed = one_in(10);
    std::vector<std::string> tasks;
    if (edits) tasks.push_back(cat("edit", at, ": {role: coder}"));
    if (tests)
      tasks.push_back(cat(tests_.emplace_back(cat("test", at)), ": {role: ci",
                          edits ? cat(", needs: [edit", at, "]") : "", "}"));
    std::vector<std::string> cells;
    const auto maybe = [&](const char* event, bool has_cell) {
      if (has_cell) cells.push_back(cat(event, ": ", cell()));
    };
    maybe(judges ? "passed" : "done", decides ? one_in(4) : !one_in(8));
    maybe("failed", judges && !one_in(3));
    maybe("incomplete", judges && one_in(2));
    maybe("error", edits && one_in(2));
    maybe("timeout", timed && !one_in(3));
    maybe("go", decides || one_in(8));
    if (decides && one_in(2)) cells.push_back("sign: " + cell(", approves: true"));
    if (edits && one_in(10)) cells.push_back(cat("ask: {to: s", below(count_), ", by: [coder]}"));
    return cat(
        tasks.empty() ? "" : cat("tasks: {", join(tasks), "}, "), judges ? "judge: true, " : "",
        !decides    ? ""
        : one_in(3) ? "decide: critic, "
                    : "decide: lead, ",
        timed ? "timeout: 1h, " : "", one_in(10) ? cat("max_visits: ", 1 + below(2), ", ") : "",
        "on: {", join(cells), "}");
  }

  std::mt19937 chance_;
  const unsigned count_;
  const bool nested_;
  const bool guarded_;
  std::vector<std::string> tests_;
};

class comparison {
 public:
  comparison(const workflow::model_ptr& flow, std::map<std::string, int>& seen)
      : flow_(*flow),
        real_(search_by_brute_force(flow)),
        found_(analysis::check(*flow, {})),
        seen_(seen) {}

  /// What the checker calls sure must happen, and all that happens it must have thought possible.
  void check_moves() const {
    const analysis::exploration map(flow_);
    std::set<std::size_t> possible;
    for (std::size_t from = 0; from < map.nodes().size(); ++from) {
      const auto& node = map.nodes()[from];
      if (node.sure)
        expect(real_.states.contains(node.at.at->name), "no run comes to ", node.at.at->name);
      for (const analysis::move& made : node.moves) {
        if (made.route == nullptr) continue;
        possible.insert(made.route->number);
        if (map.is_sure(from, made))
          expect(real_.routes.contains(made.route->number), "no run takes ", made.event, " in ",
                 node.at.at->name);
      }
    }
    for (const std::string& state : real_.states)
      expect(map.first_in(flow_.states.at(state)).has_value(), "it misses ", state);
    for (const std::size_t route : real_.routes)
      expect(possible.contains(route), "it misses route ", route);
  }

  void check_findings() const {
    for (const analysis::finding& each : found_) {
      ++seen_[cat(each.code, each.is_error ? " error" : " warning")];
      if (each.code == "unjudged_acceptance" && each.is_error)
        expect(real_.unjudged_acceptances.contains(route_at(each.at)),
               "no run shows: ", each.message);
      if (each.code == "no_way_out" && each.is_error)
        expect(!real_.traps.empty(), "no run shows: ", each.message);
      if (each.code == "shadowed")
        expect(!real_.routes.contains(route_at(each.at)), "a run belies: ", each.message);
    }
    for (const std::size_t route : real_.unjudged_acceptances) {
      expect(std::ranges::any_of(found_,
                                 [&](const analysis::finding& each) {
                                   return each.code == "unjudged_acceptance" &&
                                          route_at(each.at) == route;
                                 }),
             "it misses the unjudged acceptance by route ", route);
    }
    // It cannot tell that some input shuts a guard for good.
    if (!real_.traps.empty() && !flow_.input_schemas.contains("guarded"))
      expect(has("no_way_out") || has("unbounded_loop"), "it misses the trap at ",
             *real_.traps.begin());
    if (real_.traps.empty() && real_.unjudged_acceptances.empty()) ++seen_["sound"];
  }

 private:
  template <class... Parts>
  static void expect(bool holds, const Parts&... why) {
    if (!holds) BOOST_ERROR(cat(why...));
  }

  bool has(std::string_view code) const {
    return std::ranges::count(found_, code, &analysis::finding::code) > 0;
  }

  std::size_t route_at(workflow::place at) const {
    for (const workflow::state* row : flow_.all_states()) {
      for (const workflow::cell_route& each : workflow::routes_of(*row)) {
        if (each.way->at == at) return each.way->number;
      }
    }
    return SIZE_MAX;
  }

  const workflow::model& flow_;
  const behaviour real_;
  const analysis::findings found_;
  std::map<std::string, int>& seen_;
};

BOOST_AUTO_TEST_SUITE(checker_properties_suite)

BOOST_AUTO_TEST_CASE(the_checker_agrees_with_a_search_of_the_real_rules) {
  const unsigned first = number_in<unsigned>(os::env("STET_SEED").value_or("")).value_or(0);
  const unsigned count =
      number_in<unsigned>(os::env("STET_WORKFLOWS").value_or("")).value_or(10'000);
  std::map<std::string, int> seen;
  for (unsigned seed = first; seed < first + count; ++seed) {
    const std::string text = random_workflow(seed).text();
    BOOST_TEST_CONTEXT("seed " << seed << "\n" << text) {
      const workflow::model_ptr flow = workflow_of(text);
      const comparison both(flow, seen);
      both.check_moves();
      both.check_findings();
    }
  }
  for (const char* kind : {"sound", "no_way_out error", "no_way_out warning",
                           "unjudged_acceptance error", "unjudged_acceptance warning",
                           "unreachable warning", "shadowed warning", "unbounded_loop warning"}) {
    BOOST_TEST_MESSAGE(kind << ": " << seen[kind]);
    BOOST_TEST(seen[kind] >= int(count / 1000), kind << " is too rare for this test to tell");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
