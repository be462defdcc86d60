#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "core/value/value.hpp"

/// The subset of JSON Schema that docs/workflow.md lists. A keyword outside it is refused, since a
/// constraint that is passed over would let wrong values through.
namespace stet::schema {

struct fault {
  /// The keys and list indexes that lead to the faulty keyword.
  std::vector<std::string> path;
  std::string message;
};

/// What is wrong with the schema itself.
std::vector<fault> faults_of(const value& schema);

/// Whether `instance` fits the schema. The error calls the instance `name`. It is safe on a schema
/// with faults, which a stored workflow may have.
status validate(const value& schema, const value& instance, const std::string& name);

/// Whether the schema's `type` is, or includes, `type`.
bool has_type(const value& schema, std::string_view type);

/// Whether it says that a value, or each item of a list, is a number.
bool declares_numbers(const value& rules);

}  // namespace stet::schema
