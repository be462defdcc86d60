#pragma once

#include <deque>

#include "actors/engine/node.hpp"

/// Takes in a stream from another log. Its events keep their bytes, and so their hashes.
namespace stet::actors {

/// Checks a run's whole history, an encoded Record, and gives the request that appends what this
/// log lacks of it: no commits if it has all. It refuses another run with the same id. Blocks.
result<request_ptr> plan_migration(const node& host, const stream::key& key,
                                   const std::string& history);

struct migration {
  request_ptr whole;
  /// With no `whole`: what is to join a stream that has a history here too, and how long that is.
  std::deque<aggregates::command> merged;
  std::uint64_t sequence_before = 0;
  v1::MigrateResponse response;
};

/// Plans how to take in any stream's history, and sees that all its artifacts are stored. Blocks.
result<migration> plan_move(const node& host, const stream::key& key, const std::string& history);
void carry_out(const node& host, const stream::key& key, migration planned,
               reply<v1::MigrateResponse> done);

/// What the commits make of a stream, each on the one before.
result<std::vector<projections::update>> replay_commits(const stream::key& key,
                                                        const projections::stored_stream& before,
                                                        const std::vector<std::string>& commits);

}  // namespace stet::actors
