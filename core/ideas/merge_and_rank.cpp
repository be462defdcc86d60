#include "core/ideas/merge_and_rank.hpp"

#include <cctype>

#include "base/text.hpp"
#include "core/value/json.hpp"

namespace stet::ideas {
namespace {

constexpr std::size_t longest_title = 200;
constexpr std::size_t longest_body = 4000;
constexpr std::size_t most_in_an_output = 50;
/// For the ellipsis.
constexpr std::size_t margin = 4;

std::string gist_of(std::string_view title) {
  std::string gist;
  for (const std::string_view word : split(title, ' ')) {
    for (const unsigned char letter : word) gist += static_cast<char>(std::tolower(letter));
    if (!word.empty()) gist += ' ';
  }
  return gist;
}

}  // namespace

status check(const v1::Idea& offered) {
  if (offered.title().empty() || offered.title().size() > longest_title ||
      plain_line(offered.title()) != offered.title())
    return invalid("an idea's title is one line of 1 to ", longest_title,
                   " bytes; put the rest in its body");
  if (offered.body().size() > longest_body)
    return invalid("an idea's body has at most ", longest_body, " bytes; shorten it");
  return {};
}

std::vector<v1::Idea> offered_in(const value& output) {
  std::vector<v1::Idea> all;
  for (const value& each : std::views::take(output["ideas"].items_or_none(), most_in_an_output)) {
    const std::string* title = each["title"].string();
    if (title == nullptr) continue;
    v1::Idea made;
    made.set_title(plain_line(clip(*title, longest_title - margin)));
    made.set_body(clip(to_text(each["body"]), longest_body - margin));
    made.set_priority(static_cast<std::int32_t>(
        std::clamp<long double>(each["priority"].number(), INT32_MIN, INT32_MAX)));
    if (check(made)) all.push_back(std::move(made));
  }
  return all;
}

bool have_same_title(const v1::Idea& left, const v1::Idea& right) {
  return gist_of(left.title()) == gist_of(right.title());
}

v1::Idea merge(v1::Idea first, const v1::Idea& second) {
  first.set_priority(std::max(first.priority(), second.priority()));
  first.set_votes(first.votes() + second.votes());
  if (first.body().find(second.body()) == std::string::npos)
    first.set_body(clip(trim(cat(first.body(), "\n\n", second.body())), longest_body));
  return first;
}

bool comes_before(const v1::Idea& left, const v1::Idea& right) {
  return std::tuple(right.priority(), right.votes(), left.offered_us(),
                    std::string_view(left.id())) < std::tuple(left.priority(), left.votes(),
                                                              right.offered_us(),
                                                              std::string_view(right.id()));
}

value::list to_value(const std::vector<v1::Idea>& all) {
  value::list listed;
  for (const v1::Idea& each : all)
    listed.emplace_back(value::map{{"id", each.id()},
                                   {"title", each.title()},
                                   {"body", each.body()},
                                   {"priority", each.priority()}});
  return listed;
}

}  // namespace stet::ideas
