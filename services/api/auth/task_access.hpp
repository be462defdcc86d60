#pragma once

#include "base/text.hpp"
#include "services/api/call_context.hpp"

/// What the token of a task, or of an agent in a terminal, may call.
namespace stet::api {

/// How it is found out that such a token's attempt or agent is still alive.
enum class token_check : std::uint8_t {
  /// The editor checks it, and so can repeat the answer to the very move that ended the token.
  by_editor,
  /// Against the state of the token's stream, before the handler. It fills in `call.address`.
  alive,
  /// As `alive`, and refused if the run has hidden files, which the answer could quote.
  alive_and_nothing_hidden,
};

inline error refusal_of_token(const call_context& call) {
  return fail(
      errc::permission_denied,
      call.task
          ? "a task may read and signal its own run, offer it ideas and use its mail, and no more"
          : "an agent with no task may use its mail, report on itself and offer ideas, and no "
            "more");
}

/// Returns `check` if the caller is a task of that run, and refuses it otherwise.
inline result<token_check> if_own_run(const call_context& call, const std::string& run_id,
                                      token_check check) {
  if (call.task && call.task->run() == run_id) return check;
  return refusal_of_token(call);
}

/// The common rules for a method's row. A rule for one subject stands beside its handlers.
namespace tasks_may {

template <class Request>
result<token_check> not_call(const call_context& call, const Request& /*request*/) {
  return refusal_of_token(call);
}

/// Any task or agent. The handler must keep the answer to what `call.address` may see.
template <class Request>
result<token_check> read(const call_context& /*call*/, const Request& /*request*/) {
  return token_check::alive;
}

/// Any task or agent. The handler must give the token to the editor of the caller's own stream.
template <class Request>
result<token_check> change(const call_context& /*call*/, const Request& /*request*/) {
  return token_check::by_editor;
}

template <class Request>
result<token_check> read_own_run(const call_context& call, const Request& request) {
  return if_own_run(call, request.run(), token_check::alive_and_nothing_hidden);
}

template <class Request>
result<token_check> change_own_run(const call_context& call, const Request& request) {
  return if_own_run(call, request.run(), token_check::by_editor);
}

}  // namespace tasks_may
}  // namespace stet::api
