#pragma once

#include "core/run/state.hpp"

/// What a worker is given for an attempt, and whose result still counts (docs/api.md).
namespace stet::run {

/// The latest attempt of a task.
v1::AttemptId attempt_of(const state& run, const v1::TaskRow& task);

bool is_running(const state& run, const v1::AttemptId& attempt);

/// Whether a result of this attempt counts. It does even after its lease has run out, until another
/// attempt has begun.
bool awaits_result(const state& run, const v1::AttemptId& attempt);

/// Whether another run's clean result of the same work may stand for this task's.
bool may_reuse_result(const state& run, const workflow::task& task, const v1::TaskRow& row);

/// The request id under which an attempt's result is recorded.
std::string result_request_id(const v1::AttemptId& attempt);

/// A brief's command and variables as one could type them in a shell. Secrets are only named.
std::string shell_line(const v1::Brief& brief);

/// All that a worker needs for a running task, except its token.
v1::Assignment assignment_for(const state& run, const workflow::model& flow,
                              const std::string& task);

}  // namespace stet::run
