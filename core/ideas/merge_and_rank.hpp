#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "core/value/value.hpp"
#include "stet/v1/common.pb.h"

/// Which ideas are valid, how two with one title merge, and which of two comes first.
namespace stet::ideas {

status check(const v1::Idea& offered);

/// The ideas under `ideas` in a JSON output. What is there may mean something else to its author,
/// so an entry that is no idea is passed over, and one that is too long is cut.
std::vector<v1::Idea> offered_in(const value& output);

/// Compares titles whatever their case and spacing.
bool have_same_title(const v1::Idea& left, const v1::Idea& right);

/// The first keeps its id and its origin, and gains what the second adds.
v1::Idea merge(v1::Idea first, const v1::Idea& second);

/// By priority, then by how often each was offered, then the oldest.
bool comes_before(const v1::Idea& left, const v1::Idea& right);

template <class Rows>
std::vector<v1::Idea> best_of(const Rows& rows, std::size_t most) {
  std::vector<const v1::Idea*> all;
  for (const auto& row : rows) all.push_back(&row->idea());
  const auto last = all.begin() + std::ptrdiff_t(std::min(most, all.size()));
  std::partial_sort(all.begin(), last, all.end(),
                    [](auto* left, auto* right) { return comes_before(*left, *right); });
  std::vector<v1::Idea> best;
  for (auto at = all.begin(); at != last; ++at) best.push_back(**at);
  return best;
}

/// Ideas as expressions read them.
value::list to_value(const std::vector<v1::Idea>& all);

}  // namespace stet::ideas
