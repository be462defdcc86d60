#pragma once

#include "core/run/transaction.hpp"

/// A task's command, prompt, input and environment, with expressions filled in (docs/workflow.md).
namespace stet::run {

result<v1::Brief> render_brief(transaction& txn, const workflow::task& task);
/// A brief that has only a prompt and the files to read with it.
result<v1::Brief> render_prompt(transaction& txn, const workflow::role& role,
                                const std::optional<expression::node>& prompt,
                                const std::vector<expression::node>& read);

}  // namespace stet::run
