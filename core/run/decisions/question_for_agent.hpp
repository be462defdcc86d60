#pragma once

#include "core/run/transaction.hpp"

/// What a deciding agent is shown (docs/editor.md). Every part is bounded, so the question is no
/// larger in the thousandth visit than in the twentieth.
namespace stet::run {

result<v1::Brief> render_question(transaction& txn, const workflow::task& decision);

}  // namespace stet::run
