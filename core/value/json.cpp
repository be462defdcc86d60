#include "core/value/json.hpp"

#include <nlohmann/json.hpp>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet {
namespace {

/// Builds the wanted parts of a document from the parser's events, without recursion.
class builder final : public nlohmann::json::json_sax_t {
 public:
  builder(std::size_t bytes, const std::vector<json_path>& wanted, const limits& bounds,
          const json_visitor& visit)
      : bytes_(bytes), wanted_(wanted), bounds_(bounds), visit_(visit) {}

  status outcome() && { return std::move(outcome_); }

  bool null() override { return add({}); }
  bool boolean(bool truth) override { return add(truth); }
  bool number_integer(std::int64_t number) override { return add(number); }
  bool number_unsigned(std::uint64_t number) override {
    return add(number > INT64_MAX ? value(static_cast<double>(number)) : value(number));
  }
  bool number_float(double number, const std::string& /*text*/) override { return add(number); }
  bool string(std::string& text) override { return add(std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }

  bool start_array(std::size_t /*size*/) override { return open(false); }
  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool end_array() override { return close(); }
  bool end_object() override { return close(); }

  bool key(std::string& name) override {
    if (open_.back().fields.contains(name)) {
      return refuse(cat("the key `", clip(name, 60), "` is repeated"));
    }
    open_.back().key = std::move(name);
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::detail::exception& fault) override {
    if (position > bytes_ && !open_.empty()) return refuse("it is cut short");
    const std::string_view message = fault.what();
    return refuse(clip(plain_line(message.substr(message.find("] ") + 2, 400)), 200));
  }

 private:
  struct container {
    bool is_map = false;
    value::list items;
    value::map fields;
    std::string key;
    std::size_t count = 0;
  };

  enum class interest : std::uint8_t { none, on_the_way, wanted };

  bool refuse(std::string problem) {
    outcome_ = error{errc::invalid_argument, std::move(problem)};
    return false;
  }

  /// Moves `path_` on to the part that comes next, outside any that is wanted.
  interest step() {
    path_.resize(open_.size());
    if (!open_.empty())
      path_.back() = open_.back().is_map ? std::move(open_.back().key) : cat(open_.back().count++);
    const auto fits = [](const std::string& taken, const std::string& wanted_step) {
      return wanted_step == "*" || wanted_step == taken;
    };
    interest found = interest::none;
    for (const json_path& each : wanted_) {
      if (each.size() < path_.size() || !std::equal(path_.begin(), path_.end(), each.begin(), fits))
        continue;
      if (each.size() == path_.size()) return interest::wanted;
      found = interest::on_the_way;
    }
    return found;
  }

  bool hand_over(const value& part) { return static_cast<bool>(outcome_ = visit_(path_, part)); }

  bool add(value part) {
    if (!building_from_) return step() == interest::none || hand_over(part);
    if (open_.size() == *building_from_) {
      building_from_.reset();
      return hand_over(part);
    }
    constexpr std::uint64_t bytes_a_value = 32;
    built_bytes_ += bytes_a_value + open_.back().key.size() +
                    (part.string() != nullptr ? part.string()->size() : 0);
    if (built_bytes_ > bounds_.value)
      return refuse(over_limit("one of its entries", "value", bounds_.value).message);
    if (open_.back().is_map) {
      open_.back().fields.emplace(std::move(open_.back().key), std::move(part));
    } else {
      open_.back().items.push_back(std::move(part));
    }
    return true;
  }

  bool open(bool is_map) {
    if (open_.size() >= bounds_.nesting) {
      return refuse(
          cat("it nests deeper than the `nesting` limit of ", bounds_.nesting, " levels"));
    }
    const interest found = building_from_ ? interest::none : step();
    if (found == interest::wanted) {
      building_from_ = open_.size();
      built_bytes_ = 0;
    }
    if (found == interest::on_the_way &&
        !hand_over(is_map ? value(value::map{}) : value(value::list{})))
      return false;
    open_.push_back({.is_map = is_map});
    return true;
  }

  bool close() {
    container done = std::move(open_.back());
    open_.pop_back();
    if (!building_from_) return true;
    return add(done.is_map ? value(std::move(done.fields)) : value(std::move(done.items)));
  }

  std::size_t bytes_;
  const std::vector<json_path>& wanted_;
  const limits& bounds_;
  const json_visitor& visit_;
  std::vector<container> open_;
  json_path path_;
  /// How many containers lie around the wanted part that is being built, if one is.
  std::optional<std::size_t> building_from_;
  std::uint64_t built_bytes_ = 0;
  status outcome_;
};

/// Writes JSON, and gives up once it has written `most` bytes.
class writer {
 public:
  explicit writer(std::size_t most) : most_(most) {}

  std::string text(const value& whole) && {
    write(whole);
    return std::move(out_);
  }

 private:
  void write(const value& part) {
    switch (part.type()) {
      case value::kind::null: out_ += "null"; return;
      case value::kind::boolean: out_ += *part.boolean() ? "true" : "false"; return;
      case value::kind::integer: append(out_, *part.integer()); return;
      case value::kind::real: write_real(static_cast<double>(part.number())); return;
      case value::kind::string: write_string(*part.string()); return;
      case value::kind::list: write_all('[', *part.items(), ']'); return;
      case value::kind::map: write_all('{', *part.fields(), '}'); return;
    }
  }

  void write(const value::map::value_type& field) {
    write_string(field.first);
    out_ += ':';
    write(field.second);
  }

  template <class Parts>
  void write_all(char open, const Parts& parts, char close) {
    out_ += open;
    std::string_view before;
    for (const auto& part : parts) {
      if (out_.size() > most_) return;
      out_ += std::exchange(before, ",");
      write(part);
    }
    out_ += close;
  }

  void write_real(double number) {
    std::array<char, 32> buffer{};
    const std::string_view digits(buffer.data(),
                                  std::to_chars(buffer.begin(), buffer.end(), number).ptr);
    out_ += digits;
    // It must read back as a real, or dividing it would change.
    if (digits.find_first_of(".e") == std::string_view::npos) out_ += ".0";
  }

  void write_string(std::string_view text) {
    out_ += '"';
    for (std::size_t at = 0; at < text.size() && out_.size() <= most_; ++at) {
      const auto byte = static_cast<unsigned char>(text[at]);
      const bool c1_control =
          byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
      if (byte == '"' || byte == '\\') {
        out_ += {'\\', text[at]};
      } else if (byte == '\n') {
        out_ += "\\n";
      } else if (byte < ' ' || byte == 0x7F || c1_control) {
        out_ += "\\u00" + hex(text.substr(c1_control ? ++at : at, 1));
      } else {
        out_ += text[at];
      }
    }
    out_ += '"';
  }

  std::size_t most_;
  std::string out_;
};

}  // namespace

status pick_json(std::string_view text, const std::vector<json_path>& wanted, const limits& bounds,
                 const json_visitor& visit) {
  // The parser would take a NUL for the end, and pass over whatever follows it.
  if (text.find('\0') != std::string_view::npos) {
    return invalid("it holds a NUL byte; JSON must be UTF-8, not UTF-16");
  }
  builder made(text.size(), wanted, bounds, visit);
  nlohmann::json::sax_parse(text.begin(), text.end(), &made);
  return std::move(made).outcome();
}

result<value> parse_json(std::string_view text, std::uint64_t nesting) {
  return parse_json(text, limits{.nesting = nesting, .value = UINT64_MAX});
}

result<value> parse_json(std::string_view text, const limits& bounds) {
  static const std::vector<json_path> the_whole(1);
  value whole;
  STET_TRY(
      pick_json(text, the_whole, bounds, [&](const json_path& /*at*/, const value& part) -> status {
        whole = part;
        return {};
      }));
  return whole;
}

std::string to_json(const value& whole) { return writer(SIZE_MAX).text(whole); }

std::string to_text(const value& whole) {
  if (whole.is_null()) return "";
  return whole.string() != nullptr ? *whole.string() : to_json(whole);
}

std::string show(const value& whole) {
  constexpr std::size_t most = 120;
  return clip(writer(most + 4).text(whole), most);
}

}  // namespace stet
