#include "core/workflow/read/document_reader.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "core/subject/glob.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"

namespace stet::workflow {
namespace {

bool is_among(words all, std::string_view word) { return std::ranges::count(all, word) > 0; }

const field* field_named(const node& map, std::string_view key) {
  const auto found = std::ranges::find(
      map.fields, key, [](const field& each) -> std::string_view { return each.key->text; });
  return found == map.fields.end() ? nullptr : &*found;
}

place place_in(const node& scalar, std::size_t offset) {
  if (!scalar.text_at) return scalar.at;
  const std::size_t before = code_points(std::string_view(scalar.text).substr(0, offset));
  return {scalar.text_at->line, scalar.text_at->column + before, scalar.at.file};
}

place place_along(const node& from, const std::vector<std::string>& path) {
  const node* at = &from;
  place found = from.at;
  for (const std::string& step : path) {
    if (const field* inner = field_named(*at, step)) {
      found = inner->key->at;
      at = inner->content.get();
    } else if (const auto index = number_in<std::size_t>(step); index && at->is_list()) {
      at = at->items.at(*index).get();
      found = at->at;
    }
  }
  return found;
}

/// The words that a name can stand for, if they are few.
std::vector<std::string> words_for(const expression::node& name) {
  const expression::path& path = name.names;
  if (name.type != expression::node::kind::name) return {};
  if (path.front() == "compare" && (path.size() == 3 || path.size() == 5) &&
      path.back() == "result")
    return {"better", "worse", "mixed", "unchanged"};
  if (path.front() == "tasks" && path.size() == 3 && path.back() == "status")
    return {"pending", "succeeded", "failed", "skipped", "cancelled"};
  return {};
}

/// A misspelt word would make a condition that always holds, or never does.
void check_words(reader& in, const node& at, const expression::node& part) {
  for (const expression::node& operand : part.operands) check_words(in, at, operand);
  if (!is_among({"==", "!=", "in"}, part.word) || part.operands.size() != 2) return;
  for (const std::size_t side : {0, 1}) {
    const std::vector<std::string> known = words_for(part.operands[side]);
    const expression::node& other = part.operands[1 - side];
    const bool is_list = other.type == expression::node::kind::list;
    for (const expression::node& each :
         is_list ? std::span(other.operands) : std::span(&other, 1)) {
      const std::string* word = each.constant.string();
      if (known.empty() || word == nullptr || std::ranges::count(known, *word) > 0) continue;
      in.complain(place_in(at, each.offset), "`", expression::spell(part.operands[side].names),
                  "` is never `", clip(*word, 80), "`", suggest(*word, known));
    }
  }
}

/// The parser keeps no spelling, so it is read again from where each item starts.
void find_misspelt_items(reader& in, const node& at, const expression::node& part) {
  for (const expression::node& item : part.operands) {
    find_misspelt_items(in, at, item);
    if (part.type != expression::node::kind::list || !item.constant.is_number()) continue;
    const std::string rest = at.text.substr(std::min(item.offset, at.text.size()), 64);
    find_misspelt_numbers({.at = place_in(at, item.offset),
                           .data = item.constant,
                           .text = rest.substr(0, rest.find_first_of(" \n,]"))},
                          in.made.misspelt, true);
  }
}

}  // namespace

const node* find_key(const node& map, std::string_view key) {
  const field* found = field_named(map, key);
  return found == nullptr ? nullptr : found->content.get();
}

node without_extensions(const node& top) {
  node own = top;
  std::erase_if(own.fields, [](const field& each) { return each.key->text.starts_with("x-"); });
  return own;
}

bool reader::expect(bool holds, const node& at, std::string_view what) {
  if (holds) return true;
  const std::string found = at.data.is_null() ? "nothing"
                            : !at.is_scalar() ? std::string(describe(at.data.type()))
                                              : show(at.data);
  const bool quoted = at.data.string() != nullptr && parse_json(at.text);
  complain(at.at, "expected ", what, ", but found ", found,
           quoted ? ", which its quotes make text" : "");
  return false;
}

std::string reader::text(const node* at) {
  return at != nullptr && expect(at->is_scalar(), *at, "text") ? at->text : "";
}

bool reader::flag(const node* at) {
  return at != nullptr && expect(at->data.boolean() != nullptr, *at, "true or false") &&
         *at->data.boolean();
}

std::optional<std::uint64_t> reader::count(const node* at, std::uint64_t least) {
  if (at == nullptr) return std::nullopt;
  const bool fits = at->data.integer() != nullptr && at->data.number() >= least;
  if (!expect(fits, *at, cat("a whole number from ", least))) return std::nullopt;
  return *at->data.integer();
}

std::optional<duration> reader::length(const node* at) {
  if (at == nullptr) return std::nullopt;
  const std::optional<duration> read = parse_duration(at->text);
  expect(read.has_value(), *at, "a duration such as 500ms, 30s, 10m, 2h, 7d or 1h30m");
  return read;
}

std::optional<double> reader::amount(const node* at, bool may_be_zero) {
  if (at == nullptr) return std::nullopt;
  const auto number = static_cast<double>(at->data.number());
  const bool fits = at->data.is_number() && (number > 0 || (may_be_zero && number == 0));
  if (!expect(fits, *at, "a number of dollars with no sign, such as 2.50")) return std::nullopt;
  return number;
}

std::optional<std::size_t> reader::choice(const node* at, std::string_view what, words options) {
  if (at == nullptr) return std::nullopt;
  if (!refers(*at, what, {options.begin(), options.end()})) return std::nullopt;
  return std::ranges::find(options, at->text) - options.begin();
}

bool reader::refers(const node& at, std::string_view what, const std::vector<std::string>& names) {
  if (!expect(at.is_scalar(), at, cat("the name of a ", what))) return false;
  if (std::ranges::count(names, at.text) > 0) return true;
  complain(at.at, "there is no ", what, " `", clip(at.text, 80), "`", suggest(at.text, names));
  return false;
}

std::vector<const node*> reader::items(const node* at) {
  if (at == nullptr) return {};
  if (!at->is_list()) return {at};
  std::vector<const node*> all;
  all.reserve(at->items.size());
  for (const node_ptr& item : at->items) all.push_back(item.get());
  return all;
}

void reader::check_name(const node& at, std::string_view what) {
  if (!is_name(at.text)) {
    complain(at.at, "the name of this ", what,
             " must be 1 to 128 letters, digits, `_`, `-` or `.`");
  }
}

std::span<const field> reader::entries(const node* at, std::string_view what) {
  if (at == nullptr || !expect(at->is_map(), *at, what)) return {};
  return at->fields;
}

std::span<const field> reader::named(const node* at, std::string_view what) {
  const std::span<const field> all = entries(at, cat("a map with a name for each ", what));
  for (const field& each : all) check_name(*each.key, what);
  return all;
}

std::string reader::inner_path(const node* at) {
  const std::string written = text(at);
  std::string path = subject::tidy_path(written);
  if (at == nullptr || !at->is_scalar()) return path;
  if (!subject::stays_inside(written) || path.empty()) {
    complain(at->at,
             "the path must be relative and name something inside its folder, with no `..`");
  } else if (written.find('{') != std::string::npos || written.starts_with('!')) {
    complain(at->at, "a glob takes `*`, `**`, `?` and `[a-z]`, but no `{ }` or `!`; list each one");
  }
  return path;
}

std::vector<std::string> reader::globs(const node* at) {
  std::vector<std::string> all;
  for (const node* item : items(at)) all.push_back(inner_path(item));
  return all;
}

bool reader::check_schema(const node& at) {
  const auto faults = schema::faults_of(at.data);
  for (const auto& fault : faults) complain(place_along(at, fault.path), fault.message);
  return faults.empty();
}

std::optional<value> reader::schema(const node* at) {
  if (at == nullptr) return std::nullopt;
  check_schema(*at);
  return at->data;
}

expression::node reader::adopt(const node& at, result<expression::node> parsed,
                               std::size_t fault_offset) {
  if (!parsed) {
    complain(place_in(at, fault_offset), parsed.failure().message);
    // In a stored workflow it must not hold by accident, so its stand-in cannot be evaluated.
    return {.type = expression::node::kind::index,
            .operands = {expression::literal(value::map()),
                         expression::literal("an expression that no longer parses")}};
  }
  for (const expression::node* name : expression::references(*parsed)) {
    references.push_back({name->names, place_in(at, name->offset), within, owner, per_element});
  }
  check_words(*this, at, *parsed);
  find_misspelt_items(*this, at, *parsed);
  return *std::move(parsed);
}

std::optional<expression::formula> reader::formula(const node* at) {
  if (at == nullptr) return std::nullopt;
  if (at->data.string() == nullptr) {
    find_misspelt_numbers(*at, made.misspelt);
    return expression::formula{to_json(at->data), expression::literal(at->data)};
  }
  std::size_t fault_offset = 0;
  auto parsed = expression::parse(at->text, &fault_offset);
  return expression::formula{std::string(trim(at->text)),
                             adopt(*at, std::move(parsed), fault_offset)};
}

std::optional<expression::formula> reader::condition(const node* at) {
  using kind = expression::node::kind;
  std::optional<expression::formula> read = formula(at);
  if (!read) return read;
  const expression::node& root = read->root;
  const bool counts =
      root.type == kind::operation &&
      is_among({"+", "-", "*", "/", "%", "size", "int", "double", "string", "join"}, root.word);
  const bool collects = root.type == kind::list || root.type == kind::map ||
                        (root.type == kind::macro && is_among({"map", "filter"}, root.word));
  if (counts || collects || (root.type == kind::literal && root.constant.boolean() == nullptr)) {
    complain(at->at, "this is never true or false; compare it with something, as in `n > 0`");
  }
  return read;
}

std::optional<expression::node> reader::template_text(const node* at) {
  if (at == nullptr) return std::nullopt;
  return template_text(*at, text(at), "");
}

expression::node reader::template_text(const node& at, std::string_view source,
                                       std::string_view file) {
  std::size_t fault_offset = 0;
  auto parsed = expression::parse_template(source, &fault_offset);
  if (file.empty()) return adopt(at, std::move(parsed), fault_offset);
  if (!parsed) {
    const auto line = std::ranges::count(source.substr(0, fault_offset), '\n') + 1;
    parsed = invalid(file, ":", line, ": ", parsed.failure().message);
  }
  return adopt(node{.at = at.at}, std::move(parsed), 0);
}

std::vector<expression::node> reader::template_texts(const node* at) {
  std::vector<expression::node> all;
  for (const node* item : items(at)) all.push_back(template_text(*item, text(item), ""));
  return all;
}

std::optional<expression::node> reader::prompt(const node* at) {
  if (at == nullptr || !at->is_map()) return template_text(at);
  const node* file = section(*this, *at, "a prompt", {"file"}).need("file", "prompt.md");
  const std::string path = text(file);
  if (path.empty()) return std::nullopt;
  const result<std::string> content = files.text_of(path);
  if (content) included += digest_of(*content);
  if (content) return template_text(*file, without_bom(*content), path);
  complain(file->at, content.failure().message);
  return std::nullopt;
}

const role* reader::role_named(const node* at) {
  if (at == nullptr) return nullptr;
  if (const auto found = made.roles.find(at->text); found != made.roles.end())
    return &found->second;
  if (planner != nullptr && planner->plans) {
    refers(*at, "role open to this plan named", planner->plans->roles);
  } else {
    refers(*at, "role", names_in(made.roles));
  }
  return nullptr;
}

std::optional<std::string> reader::secret(const node& at) {
  const node* name = at.fields.size() == 1 ? find_key(at, "secret") : nullptr;
  if (name == nullptr) return std::nullopt;
  if (!expression::is_identifier(name->text) || name->text.starts_with("STET_") ||
      name->text == "PATH") {
    complain(name->at,
             "a secret is named by the worker's variable that holds it, such as DEPLOY_TOKEN");
  }
  if (planner != nullptr) complain(at.at, "a plan may not ask for a secret; remove it");
  made.secrets.insert(name->text);
  return name->text;
}

expression::node reader::template_value(const node& at, std::vector<v1::Brief::Secret>& secrets,
                                        const std::vector<std::string>& path) {
  using kind = expression::node::kind;
  if (const std::optional<std::string> name = secret(at)) {
    secrets.emplace_back().set_name(*name);
    secrets.back().mutable_path()->Add(path.begin(), path.end());
    return expression::literal({});
  }
  const auto inner = [&](const node& part, const std::string& step) {
    std::vector<std::string> further = path;
    further.push_back(step);
    return template_value(part, secrets, further);
  };
  if (at.data.string() != nullptr) return template_text(at, at.text, "");
  if (!at.is_list() && !at.is_map()) {
    find_misspelt_numbers(at, made.misspelt);
    return expression::literal(at.data);
  }
  expression::node whole{.type = at.is_list() ? kind::list : kind::map};
  for (const node_ptr& item : at.items)
    whole.operands.push_back(inner(*item, cat(whole.operands.size())));
  for (const field& each : at.fields) {
    whole.operands.push_back(expression::literal(each.key->text));
    whole.operands.push_back(inner(*each.content, each.key->text));
  }
  return whole;
}

budget read_budget(reader& in, const section& keys) {
  return {in.amount(keys["usd"]), in.count(keys["tokens"])};
}

void refuse_keys(reader& in, const section& keys, words refused, std::string_view why) {
  for (const std::string_view key : refused) {
    if (keys[key] != nullptr)
      in.complain(keys.place_of(key), why, " takes no `", key, "`; remove it");
  }
}

section::section(reader& in, const node& at, std::string_view what,
                 const std::vector<std::string_view>& keys)
    : in_(in), at_(at), what_(what) {
  if (!at.data.is_null()) in.expect(at.is_map(), at, cat("the keys of ", what));
  for (const field& each : at.fields) {
    const std::string& key = each.key->text;
    if (std::ranges::count(keys, key) == 0) {
      in.complain(each.key->at, what, " has no key `", clip(key, 80), "`",
                  suggest(key, {keys.begin(), keys.end()}));
    } else if (each.content->data.is_null()) {
      // What follows it has most likely lost its indentation.
      in.complain(each.key->at, "`", key, "` has no value; give it one, or remove it");
    }
  }
}

const node* section::operator[](std::string_view key) const {
  const field* found = field_named(at_, key);
  return found == nullptr || found->content->data.is_null() ? nullptr : found->content.get();
}

const node* section::need(std::string_view key, std::string_view example) const {
  if (field_named(at_, key) == nullptr && (at_.is_map() || at_.data.is_null())) {
    in_.complain(at_.at, what_, " needs `", key, "`, such as `", key, ": ", example, "`");
  }
  return (*this)[key];
}

place section::place_of(std::string_view key) const {
  const field* found = field_named(at_, key);
  return found == nullptr ? at_.at : found->key->at;
}

}  // namespace stet::workflow
