#include "formats/yaml.hpp"

#include <yaml.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "formats/problems.hpp"

namespace stet::formats {
namespace {

using workflow::node;
using workflow::node_ptr;
using workflow::place;

std::string_view text_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

place place_of(const yaml_mark_t& mark, std::size_t file) {
  return {mark.line + 1, mark.column + 1, file};
}

place place_at(std::string_view text, std::size_t offset) {
  const auto lines = split(text.substr(0, offset), '\n');
  return {lines.size(), code_points(lines.back()) + 1};
}

std::optional<std::int64_t> integer_in(std::string_view text) {
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0o") ? 8 : 10;
  if (base != 10) text.remove_prefix(2);
  std::int64_t number = 0;
  const auto [stop, problem] = std::from_chars(text.begin(), text.end(), number, base);
  return problem == std::errc{} && stop == text.end() ? std::optional(number) : std::nullopt;
}

/// The core schema of YAML 1.2, in which `on` and `no` are words.
value resolve(const std::string& text) {
  if (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL") return {};
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  const std::string_view digits = std::string_view(text).substr(text.starts_with('+') ? 1 : 0);
  if (const auto whole = integer_in(digits)) return *whole;
  if (const auto real = number_in<double>(digits); real && std::isfinite(*real)) return *real;
  return text;
}

/// JSON writes characters beyond U+FFFF as two escapes, which libyaml refuses.
std::string join_surrogates(std::string_view json) {
  constexpr std::size_t pair_length = 12;
  std::string text;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const std::string_view next = json.substr(at, pair_length);
    const bool is_pair = next.size() == pair_length && next.starts_with("\\u") &&
                         (next[2] | 0x20) == 'd' && next[3] >= '8';
    if (is_pair) {
      text += to_text(*parse_json(cat('"', next, '"')));
      at += pair_length - 1;
    } else {
      text += json[at];
      if (json[at] == '\\') text += json[++at];
    }
  }
  return text;
}

/// Builds nodes from libyaml's events. It never copies an alias, and so can weigh what one would
/// expand to before any harm is done.
class builder {
 public:
  builder(std::string_view text, std::size_t file, const limits& bounds,
          std::vector<workflow::problem>& problems)
      : text_(text), file_(file), bounds_(bounds), problems_(problems) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  builder(const builder&) = delete;
  builder& operator=(const builder&) = delete;
  ~builder() { yaml_parser_delete(&parser_); }

  node_ptr build() {
    for (bool going = true; going;) {
      yaml_event_t event;
      if (yaml_parser_parse(&parser_, &event) == 0) {
        complain_of_syntax();
        return nullptr;
      }
      const bool taken = take(event);
      going = event.type != YAML_STREAM_END_EVENT;
      yaml_event_delete(&event);
      if (!taken) return nullptr;
    }
    return root_ ? root_ : std::make_shared<node>(node{.at = {.file = file_}});
  }

 private:
  struct container {
    node made;
    bool is_map = false;
    std::string anchor;
    node_ptr key;
    value::map data;
    std::vector<node_ptr> merged;
  };

  bool complain(place location, std::string message) {
    problems_.push_back({{location.line, location.column, file_}, std::move(message)});
    return false;
  }

  void complain_of_syntax() {
    const std::string_view cause = parser_.problem != nullptr ? parser_.problem : "out of memory";
    // At the end of the file libyaml points at a line that is not there.
    const place at =
        std::min(place_at(text_, text_.find_last_not_of(" \r\n") + 1),
                 parser_.error == YAML_READER_ERROR ? place_at(text_, parser_.problem_offset)
                                                    : place_of(parser_.problem_mark, 0));
    const auto says = [&](std::string_view part) { return cause.find(part) != std::string::npos; };
    const bool has_odd_space = text_.find(":\u00A0") != std::string_view::npos;
    const std::string_view mend =
        has_odd_space ? "a colon in the file is followed by a no-break space; use a plain one"
        : says("cannot start any token") || says("tab character")
            ? "indent with spaces, not tabs, and put text that starts with `@`, `%` or a backtick "
              "in quotes"
        : says("mapping values") ? "check the indentation, and put text that holds `: ` in quotes"
        : says("expected ','")
            ? "close the bracket, and put text that holds `{`, `[` or `,` in quotes"
        : says("escape") ? "use single quotes for text with backslashes"
                         : "check the indentation and the quotes";
    const std::string context =
        parser_.context == nullptr
            ? ""
            : cat(" ", parser_.context, " from line ", parser_.context_mark.line + 1);
    complain(at, cat("this is not valid YAML: ", cause, context, "; ", mend));
  }

  bool take(const yaml_event_t& event) {
    const place at = place_of(event.start_mark, file_);
    switch (event.type) {
      case YAML_DOCUMENT_START_EVENT:
        return !root_ || complain(at, "a second document starts here; keep one to a file");
      case YAML_SCALAR_EVENT: return take_scalar(event);
      case YAML_ALIAS_EVENT: return take_alias(at, std::string(text_of(event.data.alias.anchor)));
      case YAML_SEQUENCE_START_EVENT:
        return open(at, false, event.data.sequence_start.anchor, event.data.sequence_start.tag);
      case YAML_MAPPING_START_EVENT:
        return open(at, true, event.data.mapping_start.anchor, event.data.mapping_start.tag);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: return close();
      default: return true;
    }
  }

  void refuse_tag(place location, std::string_view tag) {
    complain(location, cat("`", clip(tag, 60),
                           "` is read as a YAML tag, which Stet does not take; put "
                           "text that starts with `!` in quotes"));
  }

  bool take_scalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    node made{.at = place_of(event.start_mark, file_),
              .text = std::string(reinterpret_cast<const char*>(scalar.value), scalar.length)};
    const std::string_view tag = text_of(scalar.tag);
    if (!tag.empty() && tag != YAML_STR_TAG) refuse_tag(made.at, tag);
    const bool is_plain = scalar.style == YAML_PLAIN_SCALAR_STYLE;
    made.data = is_plain && tag.empty() ? resolve(made.text) : made.text;
    const std::size_t quote = is_plain ? 0 : 1;
    if (event.start_mark.line == event.end_mark.line &&
        event.end_mark.column - event.start_mark.column == code_points(made.text) + 2 * quote) {
      made.text_at = place{made.at.line, made.at.column + quote, file_};
    }
    return weigh(made.at, made.text.size() + 1) && finish(std::move(made), text_of(scalar.anchor));
  }

  bool take_alias(place location, const std::string& name) {
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      return complain(location, cat("no anchor `&", clip(name, 60),
                                    "` has ended before this alias; put "
                                    "text that starts with `*` in quotes"));
    }
    const value& data = found->second->data;
    if (!weigh(location, data.weight()) || !fits(location, data.depth())) return false;
    add(found->second);
    return true;
  }

  bool weigh(place location, std::uint64_t bytes) {
    weight_ += bytes;
    return weight_ <= bounds_.workflow ||
           complain(location,
                    over_limit("with its aliases expanded, the file", "workflow", bounds_.workflow)
                        .message);
  }

  bool fits(place location, std::size_t further) {
    return open_.size() + further <= bounds_.nesting ||
           complain(location,
                    cat("this nests deeper than the `nesting` limit of ", bounds_.nesting,
                        " levels; flatten it, or raise the limit with STET_LIMITS=nesting=N"));
  }

  bool open(place location, bool is_map, const yaml_char_t* anchor, const yaml_char_t* tag) {
    if (tag != nullptr) refuse_tag(location, text_of(tag));
    if (!fits(location, 1) || !weigh(location, 1)) return false;
    open_.push_back(
        {.made = {.at = location}, .is_map = is_map, .anchor = std::string(text_of(anchor))});
    return true;
  }

  bool close() {
    container done = std::move(open_.back());
    open_.pop_back();
    for (const node_ptr& source : done.merged) {
      for (const workflow::field& each : source->fields) {
        if (done.data.emplace(each.key->text, each.content->data).second)
          done.made.fields.push_back(each);
      }
    }
    value::list items;
    for (const node_ptr& item : done.made.items) items.push_back(item->data);
    done.made.data = done.is_map ? value(std::move(done.data)) : value(std::move(items));
    return finish(std::move(done.made), done.anchor);
  }

  bool finish(node made, std::string_view anchor) {
    const auto shared = std::make_shared<const node>(std::move(made));
    if (!anchor.empty()) anchors_[std::string(anchor)] = shared;
    add(shared);
    return true;
  }

  void add(const node_ptr& part) {
    if (open_.empty()) {
      root_ = part;
    } else if (!open_.back().is_map) {
      open_.back().made.items.push_back(part);
    } else if (!open_.back().key) {
      open_.back().key = part;
    } else {
      add_field(open_.back(), std::exchange(open_.back().key, {}), part);
    }
  }

  void add_field(container& parent, const node_ptr& key, const node_ptr& content) {
    if (key->is_map() || key->is_list()) {
      complain(key->at, "a key must be text; write `${{ … }}` with its dollar, and in quotes");
    } else if (key->text == "<<") {
      for (const node_ptr& source : content->is_list() ? content->items : std::vector{content}) {
        if (!source->is_map()) complain(key->at, "`<<` takes a map, or a list of maps");
        parent.merged.push_back(source);
      }
    } else if (parent.data.emplace(key->text, content->data).second) {
      parent.made.fields.push_back({key, content});
    } else {
      complain(key->at, cat("the key `", clip(key->text, 80), "` is repeated; keep one"));
    }
  }

  std::string_view text_;
  std::size_t file_;
  const limits& bounds_;
  std::vector<workflow::problem>& problems_;
  yaml_parser_t parser_{};
  std::vector<container> open_;
  std::map<std::string, node_ptr> anchors_;
  node_ptr root_;
  std::uint64_t weight_ = 0;
};

}  // namespace

node_ptr read_yaml(std::string_view text, const limits& bounds,
                   std::vector<workflow::problem>& problems, std::size_t file) {
  if (text.size() > bounds.workflow) {
    problems.push_back(
        {{.file = file}, over_limit("the file", "workflow", bounds.workflow).message});
    return nullptr;
  }
  text = without_bom(text);
  if (!is_utf8(text) || text.find('\0') != std::string_view::npos) {
    const std::string mended = valid_utf8(text);
    const std::size_t first = std::ranges::mismatch(text, mended).in1 - text.begin();
    const place at = place_at(text, std::min(first, text.find('\0')));
    problems.push_back(
        {{at.line, at.column, file}, "the file is not UTF-8 text; save it as UTF-8"});
    return nullptr;
  }
  if (text.find("\\u") != std::string_view::npos && parse_json(text, bounds.nesting)) {
    const std::string joined = join_surrogates(text);
    return builder(joined, file, bounds, problems).build();
  }
  return builder(text, file, bounds, problems).build();
}

result<value> read_yaml_value(std::string_view file, std::string_view text, const limits& bounds) {
  std::vector<workflow::problem> problems;
  const node_ptr root = read_yaml(text, bounds, problems);
  if (!problems.empty())
    return describe_problems({{std::string(file), std::string(text)}}, problems);
  return root->data;
}

}  // namespace stet::formats
