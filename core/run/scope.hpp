#pragma once

#include "core/run/draft.hpp"

namespace stet::run {

/// The names that a run's expressions read. It opens only the values that are asked for.
class run_scope final : public expression::scope {
 public:
  explicit run_scope(draft& of) : of_(of), run_(of.run()) {}

  result<found> find(const expression::path& names) override;

 private:
  result<value> simple(const std::string& name);
  result<found> task(const std::string& name, const std::string* field);

  draft& of_;
  const state& run_;
};

}  // namespace stet::run
