#pragma once

#include <algorithm>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace stet {

/// A row that copies of a state share until one of them changes it. So a copy is cheap, and the
/// rows that differ between two states show by their addresses.
template <class Row>
class shared_row {
 public:
  const Row& operator*() const { return held_ ? *held_ : Row::default_instance(); }
  const Row* operator->() const { return &**this; }

  Row& edit() {
    if (held_.use_count() != 1) held_ = std::make_shared<Row>(**this);
    return *held_;
  }

  bool is(const shared_row& other) const { return held_ == other.held_; }

 private:
  std::shared_ptr<Row> held_;
};

/// Rows in the order of their `name`. It holds what is live, and never a history.
template <class Row>
class table {
 public:
  auto begin() const { return rows().begin(); }
  auto end() const { return rows().end(); }

  std::size_t size() const { return rows().size(); }
  bool is(const table& other) const { return rows_ == other.rows_; }

  auto starting_with(std::string_view prefix) const {
    const auto first = lower_bound(rows(), prefix);
    return std::ranges::subrange(
        first, std::partition_point(first, end(), [&](const shared_row<Row>& row) {
          return row->name().starts_with(prefix);
        }));
  }

  const Row* find(std::string_view name) const {
    const auto found = lower_bound(rows(), name);
    return found != end() && (*found)->name() == name ? &**found : nullptr;
  }

  /// The row, or an empty one.
  const Row& operator[](std::string_view name) const {
    const Row* found = find(name);
    return found != nullptr ? *found : Row::default_instance();
  }

  Row& edit(const std::string& name) {
    if (rows_.use_count() != 1) rows_ = std::make_shared<list>(rows());
    auto found = lower_bound(*rows_, name);
    if (found == rows_->end() || (*found)->name() != name) {
      found = rows_->emplace(found);
      found->edit().set_name(name);
    }
    return found->edit();
  }

  void erase(std::string_view name) {
    if (find(name) == nullptr) return;
    if (rows_.use_count() != 1) rows_ = std::make_shared<list>(rows());
    rows_->erase(lower_bound(*rows_, name));
  }

  /// Calls `visit(old, row)` for each row that is not shared with `earlier`, or for all if told to.
  /// `old` is empty for a new row, and `row` for one that is gone.
  template <class Visit>
  void each_changed(const table& earlier, bool all, Visit visit) const {
    if (rows_ == earlier.rows_ && !all) return;
    const Row& none = Row::default_instance();
    auto old = earlier.begin();
    for (auto now = begin(); now != end() || old != earlier.end();) {
      const int order = now == end()           ? -1
                        : old == earlier.end() ? 1
                        : now->is(*old)        ? 0
                                               : (*old)->name().compare((*now)->name());
      if (order != 0 || all || !now->is(*old))
        visit(order > 0 ? none : **old, order < 0 ? none : **now);
      if (order <= 0) ++old;
      if (order >= 0) ++now;
    }
  }

 private:
  using list = std::vector<shared_row<Row>>;

  const list& rows() const {
    static const list none;
    return rows_ ? *rows_ : none;
  }

  template <class Rows>
  static auto lower_bound(Rows& rows, std::string_view name) {
    return std::partition_point(rows.begin(), rows.end(),
                                [&](const shared_row<Row>& row) { return row->name() < name; });
  }

  std::shared_ptr<list> rows_;
};

}  // namespace stet
