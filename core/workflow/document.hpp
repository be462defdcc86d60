#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/value/value.hpp"

/// A workflow file as a tree that remembers where each part was written.
namespace stet::workflow {

/// A place in a file. Lines and columns count from 1, and columns count characters.
struct place {
  std::size_t line = 1;
  std::size_t column = 1;
  /// Which of a workflow's files it lies in. The workflow file itself is 0.
  std::size_t file = 0;

  auto operator<=>(const place&) const = default;
};

struct problem {
  place at;
  std::string message;
  /// The name of `at.file`, which the loader fills in.
  std::string file;

  auto operator<=>(const problem&) const = default;
};

struct node;

/// Aliases share their anchor's node.
using node_ptr = std::shared_ptr<const node>;

struct field {
  node_ptr key;
  node_ptr content;
};

struct node {
  place at;
  value data;
  /// A scalar as it was written: `1.10`, where `data` is 1.1.
  std::string text;
  /// Where `text` starts, if it stands letter for letter on one line.
  std::optional<place> text_at;
  std::vector<node_ptr> items;
  std::vector<field> fields;

  bool is_list() const { return data.type() == value::kind::list; }
  bool is_map() const { return data.type() == value::kind::map; }
  bool is_scalar() const { return !is_list() && !is_map() && !data.is_null(); }
};

/// Adds a problem for each number that may be meant as text, and would lose its spelling: `3.10`.
void find_misspelt_numbers(const node& yaml, std::vector<problem>& found, bool is_item = false);

}  // namespace stet::workflow
