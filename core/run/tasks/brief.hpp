#pragma once

#include "core/run/transaction.hpp"

namespace stet::run {

result<v1::Brief> render_brief(transaction& txn, const workflow::task& task);
/// Just a prompt and the files to read with it.
result<v1::Brief> render_prompt(transaction& txn, const workflow::role& role,
                                const std::optional<expression::node>& prompt,
                                const std::vector<expression::node>& read);

}  // namespace stet::run
