#include "core/expression/syntax.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/expression/scanner.hpp"

namespace stet::expression {
namespace {

void collect(const node& term, path& bound, std::vector<const node*>& found) {
  if (term.type == node::kind::name && std::ranges::count(bound, term.names.front()) == 0) {
    found.push_back(&term);
  }
  if (term.type == node::kind::macro) {
    collect(term.operands[0], bound, found);
    bound.push_back(term.names.front());
    collect(term.operands[1], bound, found);
    bound.pop_back();
    return;
  }
  for (const node& operand : term.operands) collect(operand, bound, found);
}

}  // namespace

std::vector<const node*> references(const node& root) {
  path bound;
  std::vector<const node*> found;
  collect(root, bound, found);
  return found;
}

bool is_identifier(std::string_view word) { return !word.empty() && scanner(word).word() == word; }

std::string spell(const path& names) {
  std::string text;
  for (const std::string& name : names) {
    text += text.empty() ? name : is_identifier(name) ? "." + name : cat("['", name, "']");
  }
  return text;
}

}  // namespace stet::expression
