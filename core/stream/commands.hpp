#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stet/v1/state.pb.h"

namespace stet::stream {

/// Whose token a command came with. With neither it is a person's.
struct caller {
  std::optional<v1::AttemptId> task;
  std::optional<v1::AgentId> agent;

  bool is_person() const { return !task && !agent; }
};

/// Who sends a command, and by what request.
struct envelope {
  v1::Actor by;
  std::string request_id;
  /// Tells a repeat from another request with the same id.
  std::string request_digest;
  /// The sender's credential, unless it is the server's owner.
  std::shared_ptr<const v1::Sponsor> sponsor;
  stream::caller caller;
};

inline v1::Actor actor(v1::Actor::Kind kind, const std::string& name = "") {
  v1::Actor made;
  made.set_kind(kind);
  made.set_name(name);
  return made;
}

/// Whether it is a person, a task or an agent, and not the engine, a worker or another stream.
inline bool is_a_caller(const v1::Actor& sender) {
  return sender.kind() == v1::Actor::KIND_USER || sender.kind() == v1::Actor::KIND_TASK ||
         sender.kind() == v1::Actor::KIND_AGENT;
}

/// Lets a stream act on the time.
struct tick {};

/// A letter from the stream that sends it. One that starts a child comes as a `start`.
struct receive {
  v1::Letter letter;
};

/// These letters of the outbox have arrived, each with why it was refused, if it was.
struct delivered {
  std::vector<std::pair<std::string, std::string>> letters;
};

/// Adds an event of another log's stream to the team's stream of that name.
struct take_in {
  v1::Event event;
};

}  // namespace stet::stream
