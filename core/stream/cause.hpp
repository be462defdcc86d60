#pragma once

#include "core/stream/transaction.hpp"

/// A commit's first event records its cause, from which services/audit decides it again.
namespace stet::stream {

/// Whether a command can have events of its own, and yet none that names its sender. Any other has
/// then done just what a tick would.
bool works_without_sender(const v1::Command& command);

/// Puts the command into the cause: as an artifact if it is long, or has text of a private stream.
void log_command(v1::Command& command, packer& packing, v1::Cause& cause);
/// Makes a letter the logged command, less what the sender's event has. Call it after that event.
void log_letter(transaction& txn, const v1::Letter& letter);
void log_delivery(transaction& txn, const delivered& command);

/// A request of the API, as a command has it. Its id and its text are in the sender's event.
template <class Request>
Request as_logged(Request request) {
  request.clear_request_id();
  if constexpr (requires { request.text(); }) request.clear_text();
  return request;
}

/// Puts into the cause each limit that the rules read, unless it has its default.
void log_limits(const limits& bounds, v1::Cause& cause);
result<limits> logged_limits(const v1::Cause& cause);

/// What runs and mail are held to, as an encoded Policy. Anybody who can read a run can read this,
/// so it names no person and no webhook.
std::string rules_in(v1::Policy policy);
void log_policy(const v1::PolicyApplied& applied, packer& packing, v1::Cause& cause);

}  // namespace stet::stream
