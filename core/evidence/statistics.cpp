#include "core/evidence/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

namespace stet::evidence {
namespace {

/// Up to here the number of orders, C(60, 30) at most, fits in 64 bits.
constexpr std::size_t most_for_exact_test = 60;

/// The share of all orders of `n` among `m` values that have at most `inversions` pairs inverted.
double exact_tail(std::size_t n, std::size_t m, std::size_t inversions) {
  // The coefficients of the Gaussian binomial. Steps that wrap around cancel out.
  std::vector<std::uint64_t> orders(n * m + 1);
  orders[0] = 1;
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t k = n * m; k >= m + i; --k) orders[k] -= orders[k - m - i];
    for (std::size_t k = i; k <= n * m; ++k) orders[k] += orders[k - i];
  }
  const auto sum = [&](std::size_t count) {
    return double(std::reduce(orders.begin(), orders.begin() + std::ptrdiff_t(count)));
  };
  return sum(inversions + 1) / sum(orders.size());
}

double normal_tail(double n, double m, double inversions) {
  const double deviation = std::sqrt(n * m * (n + m + 1) / 12);
  return std::erfc((n * m / 2 - inversions - 0.5) / deviation / std::numbers::sqrt2) / 2;
}

}  // namespace

sample::sample(std::vector<double> taken) : sorted_(std::move(taken)) {
  std::ranges::sort(sorted_);
}

double sample::mean() const {
  return double(std::accumulate(sorted_.begin(), sorted_.end(), 0.0L) / size());
}

double sample::median() const {
  return std::midpoint(sorted_[(size() - 1) / 2], sorted_[size() / 2]);
}

double sample::percentile(unsigned percent) const {
  return sorted_[std::max<std::size_t>((percent * size() + 99) / 100, 1) - 1];
}

double sample::median_error() const {
  // For normal noise: from the deviation to sigma, and from the mean's error to the median's.
  constexpr double scale = 1.4826 * 1.2533;
  std::vector<double> deviations = sorted_;
  const double middle = median();
  for (double& each : deviations) each = std::abs(each - middle);
  return scale * sample(std::move(deviations)).median() / std::sqrt(double(size()));
}

double sample::chance_above(const sample& other) const {
  std::size_t halves = 0;
  for (const double each : sorted_) {
    const auto tied = std::ranges::equal_range(other.sorted_, each);
    halves += 2 * (other.sorted_.end() - tied.end()) + tied.size();
  }
  const std::size_t inversions = (halves + 1) / 2;
  return size() + other.size() <= most_for_exact_test
             ? exact_tail(size(), other.size(), inversions)
             : normal_tail(double(size()), double(other.size()), double(inversions));
}

}  // namespace stet::evidence
