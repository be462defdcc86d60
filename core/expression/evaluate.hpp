#pragma once

#include "base/limits.hpp"
#include "core/expression/syntax.hpp"
#include "core/rule_set.hpp"
#include "stet/v1/common.pb.h"

namespace stet::expression {

/// What names mean.
class scope {
 public:
  struct found {
    value meaning;
    /// How many steps of the path it stands for. A scope takes more than one to avoid building,
    /// or fetching, the parts that are not asked for.
    std::size_t steps = 1;
  };

  virtual ~scope() = default;
  virtual result<found> find(const path& names) = 0;
};

/// An expression with the text that it was read from.
struct formula {
  std::string source;
  node root;
};

struct dialect {
  rule_set rules;
  /// A claim, or a condition of health, in which nothing may hold by accident.
  bool is_claim = false;
};

/// Evaluates an expression. The work is bounded, and so is the size of every value that it builds.
result<value> evaluate(const node& root, scope& names, const limits& bounds, dialect options = {});

/// Evaluates a condition, and records what it read.
v1::Check check(const formula& condition, scope& names, const limits& bounds, dialect options);

/// What a check read, as in "evidence.unit.failed is 2, input.most is 0"; or its error.
std::string explain(const v1::Check& checked);

}  // namespace stet::expression
