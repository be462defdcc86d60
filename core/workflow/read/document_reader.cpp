#include "core/workflow/read/document_reader.hpp"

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

place place_along(const node& root, const std::vector<std::string>& path) {
  const node* at = &root;
  place found = root.at;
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
void check_words(document_reader& reader, const node& yaml, const expression::node& part) {
  for (const expression::node& operand : part.operands) check_words(reader, yaml, operand);
  if (!is_among({"==", "!=", "in"}, part.word) || part.operands.size() != 2) return;
  for (const std::size_t side : {0, 1}) {
    const std::vector<std::string> known = words_for(part.operands[side]);
    const expression::node& other = part.operands[1 - side];
    const bool is_list = other.type == expression::node::kind::list;
    for (const expression::node& each :
         is_list ? std::span(other.operands) : std::span(&other, 1)) {
      const std::string* word = each.constant.string();
      if (known.empty() || word == nullptr || std::ranges::count(known, *word) > 0) continue;
      reader.complain(place_in(yaml, each.offset), "`",
                      expression::spell(part.operands[side].names), "` is never `", clip(*word, 80),
                      "`", suggest(*word, known));
    }
  }
}

/// The parser keeps no spelling, so it is read again from where each item starts.
void find_misspelt_items(document_reader& reader, const node& yaml, const expression::node& part) {
  for (const expression::node& item : part.operands) {
    find_misspelt_items(reader, yaml, item);
    if (part.type != expression::node::kind::list || !item.constant.is_number()) continue;
    const std::string rest = yaml.text.substr(std::min(item.offset, yaml.text.size()), 64);
    find_misspelt_numbers({.at = place_in(yaml, item.offset),
                           .data = item.constant,
                           .text = rest.substr(0, rest.find_first_of(" \n,]"))},
                          reader.flow.misspelt, true);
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

bool document_reader::expect(bool holds, const node& yaml, std::string_view expected) {
  if (holds) return true;
  const std::string found = yaml.data.is_null() ? "nothing"
                            : !yaml.is_scalar() ? std::string(describe(yaml.data.type()))
                                                : show(yaml.data);
  const bool quoted = yaml.data.string() != nullptr && parse_json(yaml.text);
  complain(yaml.at, "expected ", expected, ", but found ", found,
           quoted ? ", which its quotes make text" : "");
  return false;
}

std::string document_reader::text(const node* yaml) {
  return yaml != nullptr && expect(yaml->is_scalar(), *yaml, "text") ? yaml->text : "";
}

bool document_reader::flag(const node* yaml) {
  return yaml != nullptr && expect(yaml->data.boolean() != nullptr, *yaml, "true or false") &&
         *yaml->data.boolean();
}

std::optional<std::uint64_t> document_reader::count(const node* yaml, std::uint64_t least) {
  if (yaml == nullptr) return std::nullopt;
  const bool fits = yaml->data.integer() != nullptr && yaml->data.number() >= least;
  if (!expect(fits, *yaml, cat("a whole number from ", least))) return std::nullopt;
  return *yaml->data.integer();
}

std::optional<duration> document_reader::length(const node* yaml) {
  if (yaml == nullptr) return std::nullopt;
  const std::optional<duration> read = parse_duration(yaml->text);
  expect(read.has_value(), *yaml, "a duration such as 500ms, 30s, 10m, 2h, 7d or 1h30m");
  return read;
}

std::optional<double> document_reader::amount(const node* yaml, bool may_be_zero) {
  if (yaml == nullptr) return std::nullopt;
  const auto number = static_cast<double>(yaml->data.number());
  const bool fits = yaml->data.is_number() && (number > 0 || (may_be_zero && number == 0));
  if (!expect(fits, *yaml, "a number of dollars with no sign, such as 2.50")) return std::nullopt;
  return number;
}

std::optional<std::size_t> document_reader::choice(const node* yaml, std::string_view noun,
                                                   words options) {
  if (yaml == nullptr || !refers(*yaml, noun, {options.begin(), options.end()}))
    return std::nullopt;
  return std::ranges::find(options, yaml->text) - options.begin();
}

bool document_reader::refers(const node& yaml, std::string_view noun,
                             const std::vector<std::string>& names) {
  if (!expect(yaml.is_scalar(), yaml, cat("the name of a ", noun))) return false;
  if (std::ranges::count(names, yaml.text) > 0) return true;
  complain(yaml.at, "there is no ", noun, " `", clip(yaml.text, 80), "`",
           suggest(yaml.text, names));
  return false;
}

std::vector<const node*> items_of(const node* yaml) {
  if (yaml == nullptr) return {};
  if (!yaml->is_list()) return {yaml};
  std::vector<const node*> all;
  all.reserve(yaml->items.size());
  for (const node_ptr& item : yaml->items) all.push_back(item.get());
  return all;
}

void document_reader::check_name(const node& yaml, std::string_view noun) {
  if (!is_name(yaml.text)) {
    complain(yaml.at, "the name of this ", noun,
             " must be 1 to 128 letters, digits, `_`, `-` or `.`");
  }
}

std::span<const field> document_reader::entries(const node* yaml, std::string_view expected) {
  if (yaml == nullptr || !expect(yaml->is_map(), *yaml, expected)) return {};
  return yaml->fields;
}

std::span<const field> document_reader::named(const node* yaml, std::string_view noun) {
  const std::span<const field> all = entries(yaml, cat("a map with a name for each ", noun));
  for (const field& each : all) check_name(*each.key, noun);
  return all;
}

std::string document_reader::inner_path(const node* yaml) {
  const std::string written = text(yaml);
  std::string path = subject::tidy_path(written);
  if (yaml == nullptr || !yaml->is_scalar()) return path;
  if (!subject::stays_inside(written) || path.empty()) {
    complain(yaml->at,
             "the path must be relative and name something inside its folder, with no `..`");
  } else if (written.find('{') != std::string::npos || written.starts_with('!')) {
    complain(yaml->at,
             "a glob takes `*`, `**`, `?` and `[a-z]`, but no `{ }` or `!`; list each one");
  }
  return path;
}

std::vector<std::string> document_reader::globs(const node* yaml) {
  std::vector<std::string> all;
  for (const node* item : items_of(yaml)) all.push_back(inner_path(item));
  return all;
}

bool document_reader::check_schema(const node& yaml) {
  const auto faults = schema::faults_of(yaml.data);
  for (const auto& fault : faults) complain(place_along(yaml, fault.path), fault.message);
  return faults.empty();
}

std::optional<value> document_reader::schema(const node* yaml) {
  if (yaml == nullptr) return std::nullopt;
  check_schema(*yaml);
  return yaml->data;
}

expression::node document_reader::adopt(const node& yaml, result<expression::node> parsed,
                                        std::size_t fault_offset) {
  if (!parsed) {
    complain(place_in(yaml, fault_offset), parsed.failure().message);
    // In a stored workflow it must not hold by accident, so its stand-in cannot be evaluated.
    return {.type = expression::node::kind::index,
            .operands = {expression::literal(value::map()),
                         expression::literal("an expression that no longer parses")}};
  }
  for (const expression::node* name : expression::references(*parsed)) {
    references.push_back({name->names, place_in(yaml, name->offset), readable, owner, per_element});
  }
  check_words(*this, yaml, *parsed);
  find_misspelt_items(*this, yaml, *parsed);
  return *std::move(parsed);
}

std::optional<expression::formula> document_reader::formula(const node* yaml) {
  if (yaml == nullptr) return std::nullopt;
  if (yaml->data.string() == nullptr) {
    find_misspelt_numbers(*yaml, flow.misspelt);
    return expression::formula{to_json(yaml->data), expression::literal(yaml->data)};
  }
  std::size_t fault_offset = 0;
  auto parsed = expression::parse(yaml->text, &fault_offset);
  return expression::formula{std::string(trim(yaml->text)),
                             adopt(*yaml, std::move(parsed), fault_offset)};
}

std::optional<expression::formula> document_reader::condition(const node* yaml) {
  using kind = expression::node::kind;
  std::optional<expression::formula> read = formula(yaml);
  if (!read) return read;
  const expression::node& root = read->root;
  const bool counts =
      root.type == kind::operation &&
      is_among({"+", "-", "*", "/", "%", "size", "int", "double", "string", "join"}, root.word);
  const bool collects = root.type == kind::list || root.type == kind::map ||
                        (root.type == kind::macro && is_among({"map", "filter"}, root.word));
  if (counts || collects || (root.type == kind::literal && root.constant.boolean() == nullptr)) {
    complain(yaml->at, "this is never true or false; compare it with something, as in `n > 0`");
  }
  return read;
}

std::optional<expression::node> document_reader::template_text(const node* yaml) {
  if (yaml == nullptr) return std::nullopt;
  std::size_t fault_offset = 0;
  auto parsed = expression::parse_template(text(yaml), &fault_offset);
  return adopt(*yaml, std::move(parsed), fault_offset);
}

std::vector<expression::node> document_reader::template_texts(const node* yaml) {
  std::vector<expression::node> all;
  for (const node* item : items_of(yaml)) all.push_back(*template_text(item));
  return all;
}

std::optional<expression::node> document_reader::prompt(const node* yaml) {
  if (yaml == nullptr || !yaml->is_map()) return template_text(yaml);
  const node* file = section(*this, *yaml, "a prompt", {"file"}).need("file", "prompt.md");
  const std::string path = text(file);
  if (path.empty()) return std::nullopt;
  const result<std::string> content = files.text_of(path);
  if (!content) {
    complain(file->at, content.failure().message);
    return std::nullopt;
  }
  included += digest_of(*content);
  const std::string_view source = without_bom(*content);
  std::size_t fault_offset = 0;
  auto parsed = expression::parse_template(source, &fault_offset);
  if (!parsed) {
    const auto line = std::ranges::count(source.substr(0, fault_offset), '\n') + 1;
    parsed = invalid(path, ":", line, ": ", parsed.failure().message);
  }
  return adopt(node{.at = file->at}, std::move(parsed), 0);
}

const role* document_reader::role_named(const node* yaml) {
  if (yaml == nullptr) return nullptr;
  if (const auto found = flow.roles.find(yaml->text); found != flow.roles.end())
    return &found->second;
  if (planner != nullptr && planner->plans) {
    refers(*yaml, "role open to this plan named", planner->plans->roles);
  } else {
    refers(*yaml, "role", keys_of(flow.roles));
  }
  return nullptr;
}

std::optional<std::string> document_reader::secret(const node& yaml) {
  const node* name = yaml.fields.size() == 1 ? find_key(yaml, "secret") : nullptr;
  if (name == nullptr) return std::nullopt;
  if (!expression::is_identifier(name->text) || name->text.starts_with("STET_") ||
      name->text == "PATH") {
    complain(name->at,
             "a secret is named by the worker's variable that holds it, such as DEPLOY_TOKEN");
  }
  if (planner != nullptr) complain(yaml.at, "a plan may not ask for a secret; remove it");
  flow.secrets.insert(name->text);
  return name->text;
}

expression::node document_reader::template_value(const node& yaml,
                                                 std::vector<v1::Brief::Secret>& secrets,
                                                 const std::vector<std::string>& path) {
  using kind = expression::node::kind;
  if (const std::optional<std::string> name = secret(yaml)) {
    secrets.emplace_back().set_name(*name);
    secrets.back().mutable_path()->Add(path.begin(), path.end());
    return expression::literal({});
  }
  const auto inner = [&](const node& part, const std::string& step) {
    std::vector<std::string> further = path;
    further.push_back(step);
    return template_value(part, secrets, further);
  };
  if (yaml.data.string() != nullptr) return *template_text(&yaml);
  if (!yaml.is_list() && !yaml.is_map()) {
    find_misspelt_numbers(yaml, flow.misspelt);
    return expression::literal(yaml.data);
  }
  expression::node whole{.type = yaml.is_list() ? kind::list : kind::map};
  for (const node_ptr& item : yaml.items)
    whole.operands.push_back(inner(*item, cat(whole.operands.size())));
  for (const field& each : yaml.fields) {
    whole.operands.push_back(expression::literal(each.key->text));
    whole.operands.push_back(inner(*each.content, each.key->text));
  }
  return whole;
}

budget read_budget(document_reader& reader, const section& keys) {
  return {reader.amount(keys["usd"]), reader.count(keys["tokens"])};
}

section::section(document_reader& reader, const node& yaml, std::string_view noun,
                 const std::vector<std::string_view>& keys)
    : reader_(reader), yaml_(yaml), noun_(noun) {
  if (!yaml.data.is_null()) reader.expect(yaml.is_map(), yaml, cat("the keys of ", noun));
  for (const field& each : yaml.fields) {
    const std::string& key = each.key->text;
    if (std::ranges::count(keys, key) == 0) {
      reader.complain(each.key->at, noun, " has no key `", clip(key, 80), "`",
                      suggest(key, {keys.begin(), keys.end()}));
    } else if (each.content->data.is_null()) {
      // What follows it has most likely lost its indentation.
      reader.complain(each.key->at, "`", key, "` has no value; give it one, or remove it");
    }
  }
}

const node* section::operator[](std::string_view key) const {
  const field* found = field_named(yaml_, key);
  return found == nullptr || found->content->data.is_null() ? nullptr : found->content.get();
}

const node* section::need(std::string_view key, std::string_view example) const {
  if (field_named(yaml_, key) == nullptr && (yaml_.is_map() || yaml_.data.is_null())) {
    reader_.complain(yaml_.at, noun_, " needs `", key, "`, such as `", key, ": ", example, "`");
  }
  return (*this)[key];
}

place section::place_of(std::string_view key) const {
  const field* found = field_named(yaml_, key);
  return found == nullptr ? yaml_.at : found->key->at;
}

void section::refuse(words refused, std::string_view reason) const {
  for (const std::string_view key : refused)
    complain_if_there(key, reason, " takes no `", key, "`; remove it");
}

}  // namespace stet::workflow
