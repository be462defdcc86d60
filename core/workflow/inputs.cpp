#include "core/workflow/inputs.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"

namespace stet::workflow {

result<value> complete_input(const model& flow, const value& supplied) {
  if (!supplied.is_null() && supplied.fields() == nullptr) {
    return invalid("the input must be a map of names to values, not ", describe(supplied.type()));
  }
  value::map input = supplied.fields_or_none();
  std::vector<std::string> faults;
  for (const auto& entry : input) {
    if (flow.input_schemas.contains(entry.first)) continue;
    faults.push_back(cat("the workflow has no input `", clip(entry.first, 80), "`",
                         suggest(entry.first, keys_of(flow.input_schemas))));
  }
  for (const auto& [name, rules] : flow.input_schemas) {
    if (const auto found = input.find(name); found != input.end()) {
      const status fits = schema::validate(rules, found->second, "input." + name);
      if (!fits) faults.push_back(fits.failure().message);
    } else if (const value* fallback = rules.field("default")) {
      input.emplace(name, *fallback);
    } else {
      faults.push_back(cat("the input `", name, "` is missing; pass it with -i ", name, "=VALUE"));
    }
  }
  if (!faults.empty()) return invalid(join(faults, "\n"));
  return input;
}

value convert_input(const model& flow, std::string_view name, const std::string& text) {
  const auto found = flow.input_schemas.find(name);
  if (found == flow.input_schemas.end() || schema::validate(found->second, text, "")) return text;
  if (schema::has_type(found->second, "string")) return text;
  // Text that is no JSON stays text, and `complete_input` then says what was expected.
  const result<value> parsed = parse_json(text);
  return parsed ? *parsed : value(text);
}

}  // namespace stet::workflow
