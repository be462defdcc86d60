#pragma once

#include "actors/engine/node.hpp"
#include "core/stream/withheld.hpp"

/// A private run's state has stand-ins for its texts, and callers get the texts. These block.
namespace stet::api {

/// Replaces each stand-in in a message with its text.
status reveal_all(const actors::node& node, const std::string& team,
                  google::protobuf::Message& whole);

template <class Response>
result<Response> with_private_texts(const actors::node& node, const std::string& team,
                                    result<Response> answer) {
  if (!answer) {
    v1::Finding told;
    told.set_message(answer.failure().message);
    STET_TRY(reveal_all(node, team, told));
    return error{answer.failure().code, told.message()};
  }
  // A worker of the common pool has tasks of several teams.
  if constexpr (requires { answer->assignments(); }) {
    for (v1::Assignment& each : *answer->mutable_assignments())
      STET_TRY(
          reveal_all(node, each.attempt().team().empty() ? team : each.attempt().team(), each));
  } else {
    STET_TRY(reveal_all(node, team, *answer));
  }
  return answer;
}

}  // namespace stet::api
