#pragma once

#include "core/value/value.hpp"

namespace stet::formats {

struct ticket {
  /// Its run's id. It follows from the ticket alone, so that it outlasts edits to the others.
  std::string id;
  /// With `request`.
  value::map inputs;
};

/// Reads a backlog: a Markdown list, less the items that are ticked off, or JSON Lines.
result<std::vector<ticket>> read_tickets(const std::string& name, std::string_view text);

}  // namespace stet::formats
