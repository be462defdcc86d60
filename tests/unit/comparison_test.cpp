// With --log_level=message this prints the error rates that docs/comparison.md gives.

#include "core/evidence/comparison.hpp"

#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include "base/text.hpp"
#include "core/evidence/statistics.hpp"
#include "core/value/json.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

using evidence::sample;

/// Noise around 1. The standard's distributions differ between libraries, so it has its own.
class machine {
 public:
  double normal(double noise) { return 1 + noise * gaussian(); }
  double skewed(double noise) { return std::exp(noise * gaussian()); }
  /// One run in ten is disturbed, and takes up to three times as long.
  double disturbed(double noise) { return normal(noise) * (unit() < 0.1 ? 1 + 2 * unit() : 1); }
  /// A clock with steps of 5%, which gives many ties.
  double coarse(double noise) { return std::round(normal(noise) * 20) / 20; }

 private:
  double unit() { return (double(chance_()) + 0.5) / 4294967296.0; }
  double gaussian() {
    const double radius = std::sqrt(-2 * std::log(unit()));
    return radius * std::cos(2 * std::numbers::pi * unit());
  }

  std::mt19937 chance_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): it must repeat
};

struct shape {
  const char* name;
  double (machine::*draw)(double);
};

constexpr std::array<shape, 4> shapes = {{{"normal", &machine::normal},
                                          {"skewed", &machine::skewed},
                                          {"disturbed", &machine::disturbed},
                                          {"coarse", &machine::coarse}}};

struct experiment {
  shape noise_shape = shapes[0];
  double noise = 0.05;
  std::size_t samples = 10;
  /// Of the first metric; the others are unchanged.
  double ratio = 1;
  std::size_t metrics = 1;
  double tolerance = 0.05;
};

/// In percent. A `mixed` counts as worse.
struct rates {
  double worse = 0;
  double better = 0;
  double unchanged = 0;
};

rates simulate(const experiment& with) {
  constexpr int trials = 10'000;
  machine runs;
  const auto measure = [&](double ratio) {
    evidence::samples all;
    for (std::size_t metric = 0; metric < with.metrics; ++metric) {
      std::vector<double>& taken = all[cat(metric)];
      while (taken.size() < with.samples)
        taken.push_back((metric == 0 ? ratio : 1) *
                        std::invoke(with.noise_shape.draw, runs, with.noise));
    }
    return all;
  };
  std::map<std::string, double> seen;
  for (int trial = 0; trial < trials; ++trial) {
    const evidence::samples before = measure(1);
    const value facts =
        evidence::compare({.tolerance = with.tolerance}, before, measure(with.ratio)).facts;
    seen[to_text(facts["result"])] += 100.0 / trials;
  }
  const rates found{seen["worse"] + seen["mixed"], seen["better"], seen["unchanged"]};
  BOOST_TEST_MESSAGE(with.noise_shape.name << " noise=" << with.noise << " samples=" << with.samples
                                           << " ratio=" << with.ratio << " metrics=" << with.metrics
                                           << " tolerance=" << with.tolerance << ": worse "
                                           << found.worse << "%, better " << found.better
                                           << "%, unchanged " << found.unchanged << "%");
  return found;
}

std::string result_of(const std::vector<double>& before, const std::vector<double>& after,
                      const evidence::comparison_terms& terms = {}) {
  return to_text(evidence::compare(terms, {{"m", before}}, {{"m", after}}).facts["result"]);
}

BOOST_AUTO_TEST_SUITE(comparison_suite)

BOOST_AUTO_TEST_CASE(equal_samples_are_worse_at_most_once_in_a_hundred) {
  for (const shape& each : shapes) {
    for (const double noise : {0.05, 0.2}) {
      for (const std::size_t samples : {5, 10, 40})
        BOOST_TEST(simulate({.noise_shape = each, .noise = noise, .samples = samples}).worse <= 1);
    }
  }
  BOOST_TEST(simulate({.tolerance = 0}).worse <= 1);
  BOOST_TEST(simulate({.noise = 0.2, .metrics = 10}).worse <= 1);
}

BOOST_AUTO_TEST_CASE(a_slowdown_of_a_fifth_is_found_with_ten_samples) {
  BOOST_TEST(simulate({.ratio = 1.2}).worse >= 95);
  BOOST_TEST(simulate({.noise_shape = shapes[1], .ratio = 1.2}).worse >= 95);
  BOOST_TEST(simulate({.noise_shape = shapes[3], .ratio = 1.2}).worse >= 95);
  BOOST_TEST(simulate({.ratio = 1.2, .metrics = 10}).worse >= 95);
  BOOST_TEST(simulate({.ratio = 1 / 1.2}).better >= 95);
}

BOOST_AUTO_TEST_CASE(where_a_slowdown_is_not_found_it_is_seldom_passed_as_unchanged) {
  for (const experiment& hard :
       {experiment{.noise_shape = shapes[2]}, experiment{.samples = 5}, experiment{.noise = 0.2}}) {
    experiment slower = hard;
    slower.ratio = 1.2;
    BOOST_TEST(simulate(slower).unchanged <= 5);
  }
}

BOOST_AUTO_TEST_CASE(the_exact_test_agrees_with_counting_every_order) {
  constexpr unsigned all = 11;
  constexpr int mine = 5;
  std::vector<std::pair<int, double>> orders;
  for (unsigned bits = 0; bits < 1U << all; ++bits) {
    if (std::popcount(bits) != mine) continue;
    std::vector<double> ours;
    std::vector<double> theirs;
    int rank_sum = 0;
    for (unsigned rank = 0; rank < all; ++rank) {
      const bool is_ours = (bits >> rank & 1U) != 0;
      (is_ours ? ours : theirs).push_back(rank);
      rank_sum += is_ours ? int(rank) : 0;
    }
    orders.emplace_back(rank_sum, sample(ours).chance_above(sample(theirs)));
  }
  for (const auto& order : orders) {
    const auto as_high = std::ranges::count_if(
        orders, [&](const auto& other) { return other.first >= order.first; });
    BOOST_TEST(order.second == double(as_high) / double(orders.size()),
               boost::test_tools::tolerance(1e-12));
  }
}

BOOST_AUTO_TEST_CASE(results_at_the_edges) {
  const std::vector<double> hundred(5, 100);
  BOOST_TEST(result_of(hundred, std::vector<double>(5, 105)) == "unchanged");
  BOOST_TEST(result_of(hundred, std::vector<double>(5, 105.1)) == "worse");
  BOOST_TEST(result_of(hundred, std::vector<double>(5, 200), {.higher_is_better = {"m"}}) ==
             "better");
  BOOST_TEST(result_of(hundred, std::vector<double>(4, 200)) == "");
  BOOST_TEST(result_of(hundred, {10, 50, 100, 150, 190}) == "");
  BOOST_TEST(result_of(std::vector<double>(5, 0), std::vector<double>(5, 0)) == "unchanged");
  BOOST_TEST(result_of(std::vector<double>(5, 0), std::vector<double>(5, 1)) == "worse");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
