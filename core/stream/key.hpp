#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// A stream is the history of one aggregate. This folder has what all aggregates share.
namespace stet::stream {

/// Each has an aggregate, in the folder of `core/` with its name.
enum class kind : std::uint8_t { run, agent, ideas, track_record, team, merge_queue };

/// A team has one stream of each of these kinds.
inline constexpr std::string_view ideas_id = "+ideas";
inline constexpr std::string_view track_record_id = "+track";
inline constexpr std::string_view team_id = "+team";

/// Parses an id as the API spells it. What is no other kind's is a run's, if anything's.
kind kind_of(std::string_view id);
inline bool is_run(std::string_view id) { return kind_of(id) == kind::run; }
std::string id_of_agent(std::string_view name);
std::string id_of_merge_queue(std::string_view name);

/// Names a stream among all teams'.
struct key {
  key() = default;
  key(std::string_view team, std::string_view id) : team(team), id(id), kind(kind_of(id)) {}

  std::string team;
  std::string id;
  stream::kind kind = kind::run;

  auto operator<=>(const key&) const = default;
};

struct key_hash {
  std::size_t operator()(const key& stream) const {
    return std::hash<std::string>()(stream.id) * 31 + stream.team.size();
  }
};

/// What events call the stream with this id, such as `run/ID`.
std::string name_in_log(std::string_view id);
/// The id of the stream that events call so; empty for an unknown kind.
std::string id_in_log(std::string_view name);

/// The id of a request in the inbox, or of mail: that of the event that first recorded it.
std::string event_id(std::string_view stream_id, std::uint64_t sequence);
/// The stream in such an id; empty if the text is none.
std::string stream_in(std::string_view event_id);

}  // namespace stet::stream
