#include "core/stream/key.hpp"

#include "base/text.hpp"

namespace stet::stream {
namespace {

/// How ids and the log spell a kind. Both are stored.
struct spelling {
  std::string_view id;
  std::string_view log;
  /// A team has many, and each has its own name after these.
  bool is_prefix = false;
};

constexpr std::optional<spelling> spelling_of(kind sort) {
  switch (sort) {
    case kind::run: return spelling{"", "run/", true};
    case kind::agent: return spelling{"@", "agent/", true};
    case kind::ideas: return spelling{ideas_id, "ideas"};
    case kind::track_record: return spelling{track_record_id, "track"};
    case kind::team: return spelling{team_id, "team"};
    case kind::merge_queue: return spelling{"+land-", "land/", true};
  }
  return std::nullopt;
}

/// The last kind that fits, since a run's empty prefix fits any id.
std::optional<kind> find_kind(std::string_view text, std::string_view spelling::* form) {
  std::optional<kind> found;
  for (std::uint8_t number = 0; const auto each = spelling_of(kind{number}); ++number) {
    if (each->is_prefix ? text.starts_with(*each.*form) : text == *each.*form) found = kind{number};
  }
  return found;
}

}  // namespace

kind kind_of(std::string_view id) { return *find_kind(id, &spelling::id); }

std::string id_of_agent(std::string_view name) { return cat(spelling_of(kind::agent)->id, name); }

std::string id_of_merge_queue(std::string_view name) {
  return cat(spelling_of(kind::merge_queue)->id, name);
}

std::string name_in_log(std::string_view id) {
  const spelling own = *spelling_of(kind_of(id));
  return cat(own.log, id.substr(own.id.size()));
}

std::string id_in_log(std::string_view name) {
  const std::optional<kind> sort = find_kind(name, &spelling::log);
  if (!sort) return "";
  const spelling own = *spelling_of(*sort);
  return cat(own.id, name.substr(own.log.size()));
}

std::string event_id(std::string_view stream_id, std::uint64_t sequence) {
  return cat(stream_id, ":", sequence);
}

std::string stream_in(std::string_view event_id) {
  const std::size_t colon = event_id.find(':');
  const bool is_id =
      colon != std::string_view::npos && number_in<std::uint64_t>(event_id.substr(colon + 1));
  return std::string(is_id ? event_id.substr(0, colon) : "");
}

}  // namespace stet::stream
