#pragma once

#include "core/workflow/model.hpp"

/// A workflow's two graphs, drawn. Ends that no route names are left out.
namespace stet::analysis {

struct diagram {
  enum class shape : std::uint8_t { box, judge, decider, end };
  struct vertex {
    std::string name;
    /// Further lines of its label.
    std::vector<std::string> notes;
    shape drawn = shape::box;
    /// The vertex that it lies in, and the one in it that is entered first.
    std::string parent;
    std::string initial;
  };
  struct edge {
    std::string from;
    std::string to;
    std::string label;
  };

  std::string initial;
  std::vector<vertex> vertices;
  std::vector<edge> edges;
};

diagram state_diagram(const workflow::model& flow);
/// Each state that has tasks is a vertex around them.
diagram task_diagram(const workflow::model& flow);

std::string to_mermaid(const diagram& drawn);
std::string to_dot(const diagram& drawn);

/// A heading of events, and then a row for each state. A cell that is inherited is in brackets.
std::vector<std::vector<std::string>> matrix_of(const workflow::model& flow);

}  // namespace stet::analysis
