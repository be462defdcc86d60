#include "core/expression/evaluate.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "core/expression/functions.hpp"
#include "core/value/json.hpp"

namespace stet::expression {
namespace {

constexpr std::uint64_t most_steps = 10'000'000;
constexpr std::uint64_t bytes_per_step = 32;
constexpr int most_readings = 8;

result<value> select(const value& owner, const value& key, const std::string& owner_name) {
  if (owner.fields() != nullptr && key.string() != nullptr) {
    if (const value* field = owner.field(*key.string())) return *field;
    return invalid(owner_name, " has no field ", show(key),
                   suggest(*key.string(), keys_of(*owner.fields())));
  }
  if (owner.items() != nullptr && key.integer() != nullptr) {
    const std::size_t size = owner.items()->size();
    if (key.number() >= 0 && key.number() < size) return (*owner.items())[*key.integer()];
    return invalid(owner_name, " has ", counted(size, "item"), ", so none at ", show(key));
  }
  return invalid(owner_name, " is ", describe(owner.type()), ", which has no ", show(key));
}

/// Whether it is arithmetic with a division in it.
bool has_quotient(const node& term) {
  return term.type == node::kind::operation && term.word.size() == 1 &&
         (term.word == "/" || std::ranges::any_of(term.operands, has_quotient));
}

bool leaves_remainder(const value::list& both) {
  const std::int64_t* dividend = both[0].integer();
  const std::int64_t* divisor = both[1].integer();
  return dividend != nullptr && divisor != nullptr && (*divisor > 1 || *divisor < -1) &&
         *dividend % *divisor != 0;
}

bool are_comparable(const value& left, const value& right) {
  if (left.items() != nullptr && right.items() != nullptr &&
      left.items()->size() == right.items()->size())
    return std::ranges::equal(*left.items(), *right.items(), are_comparable);
  return left.type() == right.type() || left.is_null() || right.is_null() ||
         (left.is_number() && right.is_number());
}

/// Values of two types are never equal, so their being unequal shows nothing.
status check_comparable(const std::string& operation, const value::list& operands) {
  if (operation != "==" && operation != "!=" && operation != "in") return {};
  const std::span<const value> others =
      operation == "in" ? std::span(operands[1].items_or_none()) : std::span(operands).subspan(1);
  if (others.empty() || std::ranges::any_of(others, std::bind_front(are_comparable, operands[0])))
    return {};
  const bool are_lists = operands[0].items() != nullptr && others.front().items() != nullptr;
  return invalid(
      "`", operation, "` cannot compare ",
      are_lists ? "lists whose items differ in type"
                : cat(describe(operands[0].type()), " with ", describe(others.front().type())));
}

class evaluator {
 public:
  evaluator(scope& names, const limits& bounds, dialect options, v1::Check* record)
      : names_(names),
        most_bytes_(bounds.value),
        dialect_(options),
        divides_exactly_(options.is_claim && options.rules.exact_ratios),
        record_(record) {}

  result<value> evaluate(const node& term) {
    if (++steps_ > most_steps) {
      return invalid("the expression takes over ", most_steps, " steps; move the work to a task");
    }
    value made = STET_TRY(compute(term));
    if (term.type == node::kind::name || term.type == node::kind::literal) return made;
    if (made.weight() > most_bytes_) return too_large();
    if (made.depth() >= deepest_value) return invalid("the value nests too deeply");
    return made;
  }

  result<bool> truth(const node& term) {
    const value made = STET_TRY(evaluate(term));
    if (made.boolean() == nullptr) return invalid("expected true or false, but got ", show(made));
    return *made.boolean();
  }

 private:
  struct variable {
    std::string_view name;
    value meaning;
    /// What the record calls it, if it is recorded.
    std::string origin;
  };

  error too_large() const { return over_limit("the expression's value", "value", most_bytes_); }

  result<value> compute(const node& term) {
    switch (term.type) {
      case node::kind::literal: return term.constant;
      case node::kind::name: return look_up(term.names);
      case node::kind::logic: return logic(term);
      case node::kind::macro: return comprehend(term);
      case node::kind::operation: return operate(term);
      case node::kind::index: return pick(term);
      case node::kind::conditional:
        return evaluate(term.operands[STET_TRY(truth(term.operands[0])) ? 1 : 2]);
      case node::kind::list: return STET_TRY(operands_of(term));
      case node::kind::map: return make_map(STET_TRY(operands_of(term)));
      case node::kind::has: return has_field(STET_TRY(operands_of(term)));
      default: return make_text(STET_TRY(operands_of(term)));
    }
  }

  result<value::list> operands_of(const node& term) {
    value::list operands;
    operands.reserve(term.operands.size());
    std::uint64_t weight = 0;
    for (const node& operand : term.operands) {
      operands.push_back(STET_TRY(evaluate(operand)));
      weight += operands.back().weight();
      if (operands.size() > 2 && weight > most_bytes_) return too_large();
    }
    // These take time in proportion to their operands.
    if (term.type == node::kind::operation && term.word != "size")
      steps_ += weight / bytes_per_step;
    return operands;
  }

  result<value> operate(const node& term) {
    value::list operands = STET_TRY(operands_of(term));
    if (dialect_.rules.exact_ratios && !divides_exactly_ &&
        std::ranges::count(operands, value::kind::real, &value::type) > 0 &&
        std::ranges::any_of(term.operands, has_quotient)) {
      divides_exactly_ = true;
      result<value::list> exact = operands_of(term);
      divides_exactly_ = false;
      operands = STET_TRY(std::move(exact));
    }
    if (divides_exactly_ && term.word == "/" && leaves_remainder(operands))
      operands[0] = static_cast<double>(operands[0].number());
    if (is_strict_claim()) STET_TRY(check_comparable(term.word, operands));
    return apply(term.word, operands, most_bytes_);
  }

  /// An index stays a whole number, as in `times[size(times) / 2]`.
  result<value> pick(const node& term) {
    value::list operands = STET_TRY(operands_of(term));
    if (divides_exactly_ && has_quotient(term.operands[1])) {
      divides_exactly_ = false;
      result<value> whole = evaluate(term.operands[1]);
      divides_exactly_ = true;
      operands[1] = STET_TRY(std::move(whole));
    }
    const node& owner = term.operands[0];
    const bool named = owner.type == node::kind::name;
    return select(operands[0], operands[1], named ? spell(owner.names) : "the value");
  }

  bool is_strict_claim() const { return dialect_.is_claim && dialect_.rules.strict_types; }

  /// Outside a claim, null stands for what has yet to come, such as a task's output.
  result<value> has_field(const value::list& operands) const {
    const value& owner = operands[0];
    if (owner.fields() == nullptr &&
        (owner.is_null() ? is_strict_claim() : dialect_.rules.strict_types))
      return invalid("`has` needs a map, not ", describe(owner.type()));
    return owner.field(to_text(operands[1])) != nullptr;
  }

  static std::string make_text(const value::list& parts) {
    std::string text;
    for (const value& part : parts) text += to_text(part);
    return text;
  }

  static result<value> make_map(const value::list& keys_and_values) {
    value::map fields;
    for (std::size_t at = 0; at < keys_and_values.size(); at += 2) {
      const value& key = keys_and_values[at];
      if (key.string() == nullptr) return invalid("a map's key must be a string, not ", show(key));
      if (!fields.emplace(*key.string(), keys_and_values[at + 1]).second) {
        return invalid("the key ", show(key), " is repeated");
      }
    }
    return fields;
  }

  result<value> look_up(const path& names) {
    const auto local = std::find_if(bound_.rbegin(), bound_.rend(),
                                    [&](const auto& entry) { return entry.name == names[0]; });
    const bool is_local = local != bound_.rend();
    scope::found start{is_local ? local->meaning : value()};
    if (!is_local) start = STET_TRY(names_.find(names));
    value meaning = std::move(start.meaning);
    for (auto step = names.begin() + std::ptrdiff_t(start.steps); step != names.end(); ++step) {
      const value* field = meaning.field(*step);
      if (field == nullptr) return select(meaning, *step, spell(path(names.begin(), step)));
      meaning = value(*field);
    }
    if (record_ != nullptr && !is_local) note(spell(names), meaning);
    if (is_local && !local->origin.empty())
      note(local->origin + spell(names).substr(names[0].size()), meaning);
    return meaning;
  }

  template <class Test>
  void forget(Test test) {
    auto& all = *record_->mutable_readings();
    all.erase(std::ranges::remove_if(all, test, &v1::Check::Reading::path).begin(), all.end());
  }

  void note(const std::string& name, const value& meaning) {
    if (record_->readings_size() >= most_readings) return;
    const std::string written = clip(name, 200);
    for (const auto& reading : record_->readings()) {
      if (reading.path() == written) return;
    }
    auto& reading = *record_->add_readings();
    reading.set_path(written);
    reading.set_shown(show(meaning));
  }

  /// As in CEL, an operand that settles the answer hides an error in the other.
  result<value> logic(const node& term) {
    const bool settling = term.word == "||";
    const result<bool> left = truth(term.operands[0]);
    if (left && *left == settling) return settling;
    const result<bool> right = truth(term.operands[1]);
    if (right && *right == settling) return settling;
    if (!left) return left.failure();
    return STET_TRY(right);
  }

  result<value> comprehend(const node& term) {
    value range = STET_TRY(evaluate(term.operands[0]));
    const node& list = term.operands[0];
    const bool is_read = record_ != nullptr && bound_.empty() && list.type == node::kind::name &&
                         range.items() != nullptr;
    const std::string list_name = is_read ? clip(spell(list.names), 100) : "";
    if (range.fields() != nullptr) {
      const auto keys = keys_of(*range.fields());
      steps_ += keys.size();
      range = value::list(keys.begin(), keys.end());
    }
    if (range.items() == nullptr) {
      return invalid("`", term.word, "` needs a list or a map, not ", describe(range.type()));
    }
    bound_.push_back({term.names[0]});
    const bool quantifies = term.word == "all" || term.word == "exists";
    result<value> made =
        quantifies ? quantify(term, *range.items(), list_name) : gather(term, *range.items());
    bound_.pop_back();
    return made;
  }

  /// The record shows the item that settles it, in place of the start of a list that has a name.
  result<value> quantify(const node& term, const value::list& items, const std::string& list_name) {
    const bool settling = term.word == "exists";
    result<value> unsettled = !settling;
    for (const value& item : items) {
      const std::string origin =
          list_name.empty() ? "" : cat(list_name, "[", &item - items.data(), "]");
      bound_.back() = {term.names[0], item, origin};
      const result<bool> holds = truth(term.operands[1]);
      const bool settles = holds && *holds == settling;
      if (!origin.empty())
        forget([&](const std::string& read) {
          return settles ? read == list_name : read.starts_with(origin);
        });
      if (settles) return settling;
      if (!holds && unsettled) unsettled = holds.failure();
      if (!holds && steps_ > most_steps) break;
    }
    return unsettled;
  }

  result<value> gather(const node& term, const value::list& items) {
    value::list made;
    std::uint64_t weight = 0;
    for (const value& item : items) {
      bound_.back().meaning = item;
      if (term.word == "filter" && !STET_TRY(truth(term.operands[1]))) continue;
      made.push_back(term.word == "filter" ? item : STET_TRY(evaluate(term.operands[1])));
      weight += made.back().weight();
      if (weight > most_bytes_) return too_large();
    }
    return made;
  }

  scope& names_;
  std::uint64_t most_bytes_;
  dialect dialect_;
  bool divides_exactly_;
  v1::Check* record_;
  std::vector<variable> bound_;
  std::uint64_t steps_ = 0;
};

}  // namespace

result<value> evaluate(const node& root, scope& names, const limits& bounds, dialect options) {
  return evaluator(names, bounds, options, nullptr).evaluate(root);
}

v1::Check check(const formula& condition, scope& names, const limits& bounds, dialect options) {
  v1::Check record;
  record.set_expression(clip(condition.source, 500));
  const result<bool> holds = evaluator(names, bounds, options, &record).truth(condition.root);
  if (holds) {
    record.set_holds(*holds);
  } else {
    record.set_error(clip(holds.failure().message, 500));
  }
  return record;
}

std::string explain(const v1::Check& checked) {
  if (!checked.error().empty()) return checked.error();
  std::vector<std::string> parts;
  for (const auto& reading : checked.readings()) {
    parts.push_back(cat(reading.path(), " is ", reading.shown()));
  }
  return join(parts);
}

}  // namespace stet::expression
