// A diagram as Mermaid and as DOT. Vertices go by numbers, since a name may be a keyword there.

#include "base/text.hpp"
#include "core/analysis/diagram.hpp"

namespace stet::analysis {
namespace {

using shape = diagram::shape;

class layout {
 public:
  explicit layout(const diagram& drawn) {
    for (const diagram::vertex& each : drawn.vertices) {
      by_name_.emplace(each.name, std::pair(cat("n", by_name_.size() + 1), &each));
      inside_[each.parent].push_back(&each);
    }
  }

  const std::string& id_of(const std::string& name) const { return by_name_.at(name).first; }
  const std::vector<const diagram::vertex*>& inside(const std::string& name) {
    return inside_[name];
  }

  /// The vertex with none in it at which one is entered.
  std::string innermost(const std::string& name) const {
    const std::string& initial = by_name_.at(name).second->initial;
    return initial.empty() ? name : innermost(initial);
  }

  bool lies_in(const std::string& name, const std::string& outer) const {
    return name == outer || (!name.empty() && lies_in(by_name_.at(name).second->parent, outer));
  }

 private:
  std::map<std::string, std::pair<std::string, const diagram::vertex*>> by_name_;
  std::map<std::string, std::vector<const diagram::vertex*>> inside_;
};

template <class Escape>
std::string label_of(const diagram::vertex& vertex, std::string_view line_break, Escape escape) {
  std::string text = escape(vertex.name.substr(0, vertex.name.find(':')));
  for (const std::string& note : vertex.notes) text += cat(line_break, escape(note));
  return cat('"', text, '"');
}

std::string for_mermaid(std::string_view text) {
  std::string safe;
  for (const char each : text) {
    const bool is_special = std::string_view("\"#%&<>`|\\").find(each) != std::string_view::npos;
    safe += is_special ? cat("#", int{each}, ";") : cat(each);
  }
  return safe;
}

std::string for_dot(std::string_view text) {
  std::string safe;
  for (const char each : text)
    safe += cat(each == '"' || each == '\\' ? "\\" : "", each, each == '&' ? "amp;" : "");
  return safe;
}

std::string mermaid_within(layout& plan, const std::string& parent, const std::string& margin) {
  static const std::map<shape, std::pair<const char*, const char*>> brackets = {
      {shape::box, {"[", "]"}},
      {shape::judge, {"{{", "}}"}},
      {shape::decider, {"[/", "/]"}},
      {shape::end, {"([", "])"}}};
  std::string text;
  for (const diagram::vertex* each : plan.inside(parent)) {
    const std::string& id = plan.id_of(each->name);
    const std::string label = label_of(*each, "<br>", for_mermaid);
    const auto [open, close] = brackets.at(each->drawn);
    text += each->initial.empty()
                ? cat(margin, id, open, label, close, "\n")
                : cat(margin, "subgraph ", id, "[", label, "]\n",
                      mermaid_within(plan, each->name, margin + "  "), margin, "end\n");
  }
  return text;
}

std::string dot_within(layout& plan, const std::string& parent, const std::string& margin) {
  static const std::map<shape, const char*> shapes = {{shape::box, "box"},
                                                      {shape::judge, "hexagon"},
                                                      {shape::decider, "parallelogram"},
                                                      {shape::end, "ellipse"}};
  std::string text;
  for (const diagram::vertex* each : plan.inside(parent)) {
    const std::string& id = plan.id_of(each->name);
    const std::string label = label_of(*each, "\\n", for_dot);
    text += each->initial.empty()
                ? cat(margin, id, " [shape=", shapes.at(each->drawn), " label=", label, "]\n")
                : cat(margin, "subgraph cluster_", id, " {\n", margin, "  label=", label, "\n",
                      dot_within(plan, each->name, margin + "  "), margin, "}\n");
  }
  return text;
}

}  // namespace

std::string to_mermaid(const diagram& drawn) {
  layout plan(drawn);
  std::string text = "flowchart TD\n" + mermaid_within(plan, "", "  ");
  if (!drawn.initial.empty())
    text += cat("  start((\" \")) --> ", plan.id_of(plan.innermost(drawn.initial)), "\n");
  for (const auto& [from, to, label] : drawn.edges)
    text += cat("  ", plan.id_of(from), " -->",
                label.empty() ? "" : cat("|\"", for_mermaid(label), "\"|"), " ",
                plan.id_of(plan.innermost(to)), "\n");
  return text;
}

std::string to_dot(const diagram& drawn) {
  layout plan(drawn);
  std::string text = "digraph {\n  compound=true\n" + dot_within(plan, "", "  ");
  if (!drawn.initial.empty())
    text +=
        cat("  start [shape=point]\n  start -> ", plan.id_of(plan.innermost(drawn.initial)), "\n");
  for (const auto& [from, to, label] : drawn.edges) {
    std::vector<std::string> settings;
    if (!label.empty()) settings.push_back(cat("label=\"", for_dot(label), "\""));
    if (plan.innermost(from) != from && !plan.lies_in(plan.innermost(to), from))
      settings.push_back("ltail=cluster_" + plan.id_of(from));
    text += cat("  ", plan.id_of(plan.innermost(from)), " -> ", plan.id_of(plan.innermost(to)),
                settings.empty() ? "" : cat(" [", join(settings, " "), "]"), "\n");
  }
  return text + "}\n";
}

}  // namespace stet::analysis
