#include "core/evidence/contract.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "core/value/json.hpp"

namespace stet::evidence {
namespace {

value list_of(const std::set<std::string>& names) {
  return value::list(names.begin(), names.end());
}

value::map sources_of(const contract& terms) {
  value::map all;
  for (const auto& [name, each] : terms.sources) all[name] = each.written;
  return all;
}

/// What decides whether each claim holds. Rewording its description must not lift a failure.
value::map tests_of(const contract& terms) {
  value::map all;
  for (const claim& each : terms.claims) {
    value::map read;
    for (const std::string& name : each.reads) read[name] = terms.sources.at(name).written;
    all[each.name] = value::list{each.that.source, each.at, read};
  }
  return all;
}

std::set<std::string> keys_that_differ(const value& left, const value& right) {
  std::set<std::string> names;
  for (const value* side : {&left, &right}) {
    for (const auto& entry : side->fields_or_none()) {
      if (left[entry.first] != right[entry.first]) names.insert(entry.first);
    }
  }
  return names;
}

}  // namespace

const claim* contract::find_claim(std::string_view name) const {
  const auto found = std::ranges::find(claims, name, &claim::name);
  return found == claims.end() ? nullptr : &*found;
}

// Stored runs find their baselines by this digest, so its form never changes.
std::string digest_of_terms(const contract& terms) {
  if (terms.claims.empty()) return "";
  value::map claims;
  for (const claim& each : terms.claims)
    claims[each.name] = value::list{each.that.source, each.at, each.optional};
  return digest_of(
      to_json(value::map{{"protect", list_of({terms.protect.begin(), terms.protect.end()})},
                         {"approver", list_of(terms.approvers)},
                         {"cohort", list_of(terms.cohort)},
                         {"evidence", sources_of(terms)},
                         {"claims", claims}}));
}

difference compare_contracts(const contract& before, const contract& after) {
  return {keys_that_differ(tests_of(before), tests_of(after)),
          keys_that_differ(sources_of(before), sources_of(after))};
}

}  // namespace stet::evidence
