#include "formats/tickets.hpp"

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/pattern.hpp"
#include "core/workflow/model.hpp"

namespace stet::formats {
namespace {

constexpr std::size_t most_tickets = 1000;
constexpr std::size_t deepest_input = 64;

ticket ticket_for(value::map inputs) {
  static const pattern gaps("[^a-z0-9]+");
  static const pattern loose_ends("^-|-$");
  std::string title = to_text(inputs["request"]).substr(0, 200);
  title.resize(std::min(title.size(), title.find('\n')));
  std::ranges::transform(title, title.begin(), [](char each) {
    return each >= 'A' && each <= 'Z' ? static_cast<char>(each - 'A' + 'a')
           : (each & 0x80) != 0       ? ' '
                                      : each;
  });
  const std::string words = loose_ends.replace_all(gaps.replace_all(title, "-").substr(0, 30), "");
  return {cat(words.empty() ? "ticket" : words, "-",
              digits_of(digest_of(to_json(inputs))).substr(0, 6)),
          std::move(inputs)};
}

result<ticket> read_json_ticket(std::string_view line) {
  value::map inputs = STET_TRY(parse_json(line, deepest_input)).fields_or_none();
  const auto id = inputs.extract("id");
  if (!inputs.contains("request") || inputs["request"].is_null() ||
      trim(to_text(inputs["request"])).empty())
    return invalid(R"(it has no request; write a line such as {"request": "Add a flag"})");
  ticket made = ticket_for(std::move(inputs));
  if (id) made.id = to_text(id.mapped());
  if (workflow::is_name(made.id) && !made.id.starts_with('-') && !made.id.starts_with('.'))
    return made;
  return invalid(
      "its `id` must be a word of letters, digits, `_`, `-` and `.`, that starts with neither of "
      "the last two");
}

/// An item goes on for as long as its lines are indented further than the list's first.
std::vector<ticket> read_list(const std::vector<std::string_view>& lines) {
  static const pattern marker(R"(^\s*((?:[-*+]|\d+[.)])\s+(?:\[[ xX]\](?:\s+|$))?))");
  static const pattern rule(R"(^\s*([-*]\s*){3,}$)");
  static const pattern ticked(R"(\[[xX]\])");
  std::vector<ticket> all;
  bool is_fenced = false;
  for (auto next = lines.begin(); next != lines.end();) {
    const std::string_view first = *next++;
    if (trim(first).starts_with("```")) is_fenced = !is_fenced;
    if (is_fenced || !marker.is_in(first) || rule.is_in(first)) continue;
    const std::size_t margin = first.find_first_not_of(" \t");
    const std::string_view start = marker.group_in(first);
    std::string request(first.substr(margin + start.size()));
    for (; next != lines.end() && next->find_first_not_of(" \t") > margin; ++next)
      request += cat(
          "\n", next->substr(std::min({next->size(), next->find_first_not_of(" \t"), margin + 2})));
    if (!ticked.is_in(start) && !trim(request).empty())
      all.push_back(ticket_for({{"request", std::string(trim(request))}}));
  }
  return all;
}

}  // namespace

result<std::vector<ticket>> read_tickets(const std::string& name, std::string_view text) {
  if (!is_utf8(text) || text.find('\0') != std::string_view::npos)
    return invalid(name, " is not UTF-8 text; save it as that");
  text = without_bom(text);
  const bool is_json = trim(text).starts_with('{');
  // Neither an editor's line ends nor a web page's spaces may hide a ticket, or make it a new one.
  static const pattern line_end(R"([ \t]*(\r\n?|\n))");
  static const pattern hard_space(R"(\xc2\xa0)");
  const std::string tidy =
      plain(line_end.replace_all(hard_space.replace_all(std::string(text), " "), "\n"));
  const std::vector<std::string_view> lines = split(tidy, '\n');
  std::vector<ticket> all = is_json ? std::vector<ticket>() : read_list(lines);
  for (std::size_t at = 0; is_json && at < lines.size(); ++at) {
    if (trim(lines[at]).empty()) continue;
    result<ticket> read = read_json_ticket(lines[at]);
    if (!read)
      return invalid(name, ":", at + 1, ": each line must be one ticket in JSON, and ",
                     read.failure().message);
    all.push_back(*std::move(read));
  }
  if (all.empty())
    return invalid(name,
                   " has no open ticket; write a Markdown list, or a JSON object on each line");
  if (all.size() > most_tickets)
    return invalid(name, " has over ", most_tickets, " tickets; split it");
  std::set<std::string> ids;
  for (const ticket& each : all) {
    if (!ids.insert(each.id).second)
      return invalid(name, " has the ticket `", each.id, "` twice; remove one");
  }
  return all;
}

}  // namespace stet::formats
