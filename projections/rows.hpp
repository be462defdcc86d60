#pragma once

#include <string>

#include "core/aggregates.hpp"
#include "projections/views.hpp"
#include "storage/database.hpp"

/// How the projections lie in RocksDB. Each kind of key starts with its own letter, and a NUL ends
/// each name within one.
namespace stet::projections::rows {

/// Raise it when a key or a row changes: older projections are then rebuilt from the log.
inline constexpr int version = 11;

inline constexpr std::string_view origin_key = "!";  ///< the version and the log's id
/// An erased run whose artifacts this node has swept. That is not of the log, and so comes before
/// all that the projections' digest covers.
inline constexpr std::string_view swept = "\"";
inline constexpr std::string_view positions = "#";  ///< partition → Position
inline constexpr std::string_view agents = "a";     ///< a stream that has an agent to show
inline constexpr std::string_view streams = "d";    ///< stream, and its state, commits or facts
inline constexpr std::string_view teams = "e";      ///< a team whose own stream has begun
inline constexpr std::string_view leases = "l";     ///< run, task → LeaseRow
inline constexpr std::string_view open_runs = "o";  ///< run
inline constexpr std::string_view queues = "q";     ///< team, lane, and see `queue_of`
inline constexpr std::string_view listings = "r";   ///< team, and see `runs_of`
inline constexpr std::string_view timers = "t";     ///< time, stream

std::string state_of(const stream::key& key);    ///< kind of row, name → the row
std::string commits_of(const stream::key& key);  ///< last sequence → some Commits, as one
std::string facts_of(const stream::key& key);    ///< key → content
std::string queue_of(const std::string& team, const std::string& queue);  ///< place → ReadyRow
std::string runs_of(const std::string& team);  ///< time, falling; id → ListedRow

std::string inbox_of(const std::string& team);  ///< time; id → Question
/// A contract's ended runs, and its pinned ones: time, falling; id → outcome.
std::string history_of(const std::string& team, const std::string& contract);
std::string pins_of(const std::string& team, const std::string& contract);

std::string merge_queues_of(const std::string& team);  ///< id

std::string ideas_of(const std::string& team);  ///< id, the stream that has it → Idea

/// A team's open runs, and its streams that have an agent to show.
std::string open_runs_of(const std::string& team);
std::string agents_of(const std::string& team);
/// The standing agents that have declared an edge to an address.
std::string edges_to(const std::string& team, const std::string& address);
std::string dead_letters_of(const std::string& team);  ///< time; id → DeadLetter
std::string threads_of(const std::string& team);       ///< thread; time; id → Mail

std::string spending_of(const std::string& team);  ///< day, workflow, model → SpendRow

std::string references_of(const std::string& team);  ///< stream; kind and digest
std::string erasures_of(const std::string& team);    ///< run → Event

/// The key whose presence says that a stream exists.
std::string head_of(const stream::key& key);

/// Whether the key is under some stream's `commits_of`.
bool holds_commits(std::string_view key);

/// The stream that is named at the end of a row's key.
stream::key stream_key_in(std::string_view key);

/// Writes the rows, and the indexes of them, that differ between two states of a stream.
void write_changes(storage::batch& batch, const stream::key& key,
                   const aggregates::any_state& before, const stored_stream& after);
void write_entry(storage::batch& batch, const stream::key& key, const stream::index_entry& entry);
/// Takes in one row from under `state_of`.
status read_row(stored_stream& stored, std::string_view key, std::string_view bytes);

status parse(google::protobuf::MessageLite& row, std::string_view bytes);
/// Adds an encoded SpendRow to `sum`.
status add_spending(v1::SpendRow& sum, std::string_view encoded);

}  // namespace stet::projections::rows
