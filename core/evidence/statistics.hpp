#pragma once

#include <cstddef>
#include <vector>

/// Statistics that assume nothing of a distribution's shape, since timings have long tails.
namespace stet::evidence {

/// Measurements of one thing. There is at least one, and all are finite.
class sample {
 public:
  explicit sample(std::vector<double> taken);

  std::size_t size() const { return sorted_.size(); }
  double mean() const;
  double median() const;
  /// By nearest rank, so always one of the measurements.
  double percentile(unsigned percent) const;
  /// The standard error of the median, from the median absolute deviation.
  double median_error() const;

  /// The one-sided Mann-Whitney test: how likely it is to lie this far above `other` if both come
  /// from one distribution. Ties count half.
  double chance_above(const sample& other) const;

 private:
  std::vector<double> sorted_;
};

}  // namespace stet::evidence
