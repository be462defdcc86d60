#pragma once

#include <map>
#include <set>

#include "actors/engine/node.hpp"

namespace stet::actors {

/// How far a stream actor has come with its outbox. All of it can be lost: a letter that comes
/// again is known by its request id. Each stream has one on its way at a time, so they arrive in
/// order.
class outbox_sender {
 public:
  /// The letters to send now, which count as on their way from here on.
  std::vector<v1::Letter> take_due(const table<v1::Letter>& outbox);

  /// Gives false if the letter may yet be taken, and should be sent again after `free`.
  bool note_answer(const std::string& name, const status& answer);
  void free(const std::string& recipient) { busy_.erase(recipient); }

  /// The letters that have arrived and are still in the outbox.
  stream::delivered arrivals(const table<v1::Letter>& outbox) const;

 private:
  std::set<std::string> busy_;
  /// The letters that have arrived, each with why it was refused, if it was.
  std::map<std::string, std::string> arrived_;
};

/// Sends a letter once it is durable, and answers once what came of it is.
void post(const node& host, const stream::key& sender, v1::Letter letter, reply<void> done);

}  // namespace stet::actors
