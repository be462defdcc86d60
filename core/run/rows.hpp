#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace stet::run {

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

/// Rows in the order of their `name`. It only grows, and the workflow bounds its size.
template <class Row>
class table {
 public:
  auto begin() const { return rows().begin(); }
  auto end() const { return rows().end(); }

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

  /// Calls `visit(old, row)` for each row that is not shared with `earlier`, or for all if told to.
  /// `old` is empty for a new row.
  template <class Visit>
  void each_changed(const table& earlier, bool all, Visit visit) const {
    auto old = earlier.begin();
    for (const shared_row<Row>& row : rows()) {
      const bool left = old != earlier.end();
      if (left && row.is(*old)) {
        if (all) visit(*row, *row);
        ++old;
      } else if (left && (*old)->name() == row->name()) {
        visit(**old++, *row);
      } else {
        visit(Row::default_instance(), *row);
      }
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

}  // namespace stet::run
