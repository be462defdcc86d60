#pragma once

#include "core/run/draft.hpp"

namespace stet::run {

/// The names that a run's expressions read. It opens only the values that are asked for.
class run_scope final : public expression::scope {
 public:
  /// With `only`, `evidence` has just those names, about whatever subject, and cannot be read whole
  /// unless that is all of it.
  explicit run_scope(draft& of, const std::set<std::string>* only = nullptr)
      : of_(of), run_(of.run()), only_(only) {}

  result<found> find(const expression::path& names) override;

 private:
  result<value> simple(const std::string& name);
  result<found> facts(const expression::path& names);
  result<found> task(const std::string& name, const std::string* field);

  draft& of_;
  const state& run_;
  const std::set<std::string>* only_;
};

}  // namespace stet::run
