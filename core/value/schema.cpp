#include "core/value/schema.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/pattern.hpp"

namespace stet::schema {
namespace {

/// What a keyword's own value must be.
enum class takes : std::uint8_t {
  anything,
  types,
  list,
  names,
  number,
  count,
  boolean,
  pattern,
  schema,
  schemas,
  schema_map,
};

const std::map<std::string, takes, std::less<>> keywords = {{"type", takes::types},
                                                            {"enum", takes::list},
                                                            {"const", takes::anything},
                                                            {"minimum", takes::number},
                                                            {"maximum", takes::number},
                                                            {"exclusiveMinimum", takes::number},
                                                            {"exclusiveMaximum", takes::number},
                                                            {"minLength", takes::count},
                                                            {"maxLength", takes::count},
                                                            {"pattern", takes::pattern},
                                                            {"items", takes::schema},
                                                            {"minItems", takes::count},
                                                            {"maxItems", takes::count},
                                                            {"uniqueItems", takes::boolean},
                                                            {"properties", takes::schema_map},
                                                            {"required", takes::names},
                                                            {"additionalProperties", takes::schema},
                                                            {"minProperties", takes::count},
                                                            {"maxProperties", takes::count},
                                                            {"allOf", takes::schemas},
                                                            {"anyOf", takes::schemas},
                                                            {"oneOf", takes::schemas},
                                                            {"not", takes::schema},
                                                            {"default", takes::anything},
                                                            {"title", takes::anything},
                                                            {"description", takes::anything},
                                                            {"examples", takes::anything},
                                                            {"$schema", takes::anything},
                                                            {"$comment", takes::anything}};

const std::vector<std::string> type_names = {"string", "integer", "number", "boolean",
                                             "array",  "object",  "null"};

value::list listed(const value& one_or_many) {
  return one_or_many.items() != nullptr ? *one_or_many.items() : value::list{one_or_many};
}

class inspector {
 public:
  std::vector<fault> faults;

  void inspect(const value& schema) {
    if (schema.boolean() != nullptr) return;
    if (!expect(schema.fields() != nullptr, "a schema such as {type: string}")) return;
    for (const auto& [keyword, argument] : *schema.fields()) {
      path_.push_back(keyword);
      if (const auto known = keywords.find(keyword); known != keywords.end()) {
        inspect_argument(known->second, argument);
      } else {
        faults.push_back(
            {path_, cat("`", keyword, "` is not a JSON Schema keyword that Stet checks",
                        suggest(keyword, keys_of(keywords)))});
      }
      path_.pop_back();
    }
  }

 private:
  bool expect(bool holds, std::string_view expected) {
    if (!holds) faults.push_back({path_, cat("expected ", expected)});
    return holds;
  }

  void inspect_at(std::string step, const value& schema) {
    path_.push_back(std::move(step));
    inspect(schema);
    path_.pop_back();
  }

  void inspect_argument(takes kind, const value& argument) {
    const value::list* items = argument.items();
    switch (kind) {
      case takes::anything: break;
      case takes::list: expect(items != nullptr, "a list"); break;
      case takes::number: expect(argument.is_number(), "a number"); break;
      case takes::boolean: expect(argument.boolean() != nullptr, "true or false"); break;
      case takes::count:
        expect(argument.integer() != nullptr && argument.number() >= 0, "a whole number");
        break;
      case takes::names:
        expect(items != nullptr && std::ranges::all_of(*items, &value::string),
               "a list of property names (an input is optional when it has a `default`)");
        break;
      case takes::types:
        for (const value& type : listed(argument)) {
          const std::string name = to_text(type);
          if (std::ranges::count(type_names, name) > 0) continue;
          faults.push_back({path_, cat(show(type), " is not a type", suggest(name, type_names))});
        }
        break;
      case takes::pattern:
        if (!expect(argument.string() != nullptr, "a pattern")) break;
        if (const auto tried = matches("", *argument.string()); !tried) {
          faults.push_back({path_, tried.failure().message});
        }
        break;
      case takes::schema: inspect(argument); break;
      case takes::schemas:
        if (!expect(items != nullptr && !items->empty(), "a list of schemas")) break;
        for (std::size_t at = 0; at < items->size(); ++at) inspect_at(cat(at), (*items)[at]);
        break;
      case takes::schema_map:
        if (!expect(argument.fields() != nullptr, "a map of names to schemas")) break;
        for (const auto& [name, schema] : *argument.fields()) inspect_at(name, schema);
        break;
    }
  }

  std::vector<std::string> path_;
};

bool is_of_type(const value& instance, std::string_view type) {
  switch (instance.type()) {
    case value::kind::null: return type == "null";
    case value::kind::boolean: return type == "boolean";
    case value::kind::string: return type == "string";
    case value::kind::list: return type == "array";
    case value::kind::map: return type == "object";
    default:
      return type == "number" ||
             (type == "integer" && std::trunc(instance.number()) == instance.number());
  }
}

status validate_size(const value& schema, std::string_view keyword, std::size_t size,
                     std::string_view unit, const std::string& name) {
  const std::int64_t* least = schema[cat("min", keyword)].integer();
  if (least != nullptr && std::cmp_less(size, *least))
    return invalid(name, " must have at least ", counted(*least, unit));
  const std::int64_t* most = schema[cat("max", keyword)].integer();
  if (most != nullptr && std::cmp_greater(size, *most))
    return invalid(name, " must have at most ", counted(*most, unit));
  return {};
}

status validate_number(const value& schema, const value& instance, const std::string& name) {
  const auto bound = [&](std::string_view keyword, std::string_view words,
                         auto satisfies) -> status {
    const value* edge = schema.field(keyword);
    if (edge == nullptr || satisfies(instance.number(), edge->number())) return {};
    return invalid(name, " must be ", words, " ", show(*edge), ", not ", show(instance));
  };
  STET_TRY(bound("minimum", "at least", std::greater_equal()));
  STET_TRY(bound("maximum", "at most", std::less_equal()));
  STET_TRY(bound("exclusiveMinimum", "above", std::greater()));
  return bound("exclusiveMaximum", "below", std::less());
}

status validate_string(const value& schema, const std::string& text, const std::string& name) {
  const value& pattern = schema["pattern"];
  if (pattern.string() != nullptr && !STET_TRY(matches(text, *pattern.string()))) {
    return invalid(name, " must match the pattern ", show(pattern));
  }
  return validate_size(schema, "Length", code_points(text), "character", name);
}

status validate_list(const value& schema, const value::list& items, const std::string& name) {
  const value* each = schema.field("items");
  const bool is_unique = schema["uniqueItems"] == value(true);
  std::set<std::string> seen;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (each != nullptr) STET_TRY(validate(*each, items[at], cat(name, "[", at, "]")));
    if (is_unique && !seen.insert(to_json(items[at])).second) {
      return invalid(name, " must not repeat ", show(items[at]));
    }
  }
  return validate_size(schema, "Items", items.size(), "item", name);
}

status validate_map(const value& schema, const value::map& fields, const std::string& name) {
  for (const value& key : schema["required"].items_or_none()) {
    if (!fields.contains(to_text(key))) return invalid(name, " lacks ", show(key));
  }
  for (const auto& [key, field] : fields) {
    const value* own = schema["properties"].field(key);
    if (own == nullptr) own = schema.field("additionalProperties");
    if (own != nullptr) STET_TRY(validate(*own, field, cat(name, ".", clip(key, 60))));
  }
  return validate_size(schema, "Properties", fields.size(), "key", name);
}

status validate_combinations(const value& schema, const value& instance, const std::string& name) {
  const auto fitting = [&](const value& options) {
    return std::ranges::count_if(listed(options), [&](const value& option) {
      return static_cast<bool>(validate(option, instance, name));
    });
  };
  for (const value& part : schema["allOf"].items_or_none())
    STET_TRY(validate(part, instance, name));
  if (const value* any = schema.field("anyOf"); any != nullptr && fitting(*any) == 0) {
    return invalid(name, " fits no schema of `anyOf`");
  }
  if (const value* one = schema.field("oneOf"); one != nullptr && fitting(*one) != 1) {
    return invalid(name, " must fit exactly one schema of `oneOf`");
  }
  if (const value* none = schema.field("not"); none != nullptr && fitting(*none) != 0) {
    return invalid(name, " must not fit the schema of `not`");
  }
  return {};
}

}  // namespace

std::vector<fault> faults_of(const value& schema) {
  inspector looking;
  looking.inspect(schema);
  return std::move(looking.faults);
}

bool has_type(const value& schema, std::string_view type) {
  return std::ranges::count(listed(schema["type"]), value(std::string(type))) > 0;
}

status validate(const value& schema, const value& instance, const std::string& name) {
  if (schema == value(false)) return invalid(name, " is not allowed");
  if (const value* types = schema.field("type")) {
    const auto fits = [&](const value& type) { return is_of_type(instance, to_text(type)); };
    if (std::ranges::none_of(listed(*types), fits)) {
      return invalid(name, " must be of type ", to_text(*types), ", not ", show(instance));
    }
  }
  const value* options = schema.field("enum");
  if (options != nullptr && std::ranges::count(options->items_or_none(), instance) == 0) {
    return invalid(name, " must be one of ", show(*options), ", not ", show(instance));
  }
  if (const value* only = schema.field("const"); only != nullptr && *only != instance) {
    return invalid(name, " must be ", show(*only), ", not ", show(instance));
  }
  if (instance.is_number()) STET_TRY(validate_number(schema, instance, name));
  if (instance.string() != nullptr) STET_TRY(validate_string(schema, *instance.string(), name));
  if (instance.items() != nullptr) STET_TRY(validate_list(schema, *instance.items(), name));
  if (instance.fields() != nullptr) STET_TRY(validate_map(schema, *instance.fields(), name));
  return validate_combinations(schema, instance, name);
}

bool declares_numbers(const value& rules) {
  return has_type(rules, "number") || has_type(rules, "integer") ||
         (rules["items"].fields() != nullptr && declares_numbers(rules["items"]));
}

}  // namespace stet::schema
