#pragma once

#include "core/offline_stream.hpp"
#include "core/workflow_test/script.hpp"

namespace stet::workflow_test {

/// What an examiner would make of a running attempt that went as scripted.
result<run::finish> attempt_result(aggregates::offline_stream& run, const v1::TaskRow& row,
                                   const scripted_result& scripted);

/// What a child run that went as scripted would tell its parent.
std::vector<v1::Letter> child_letters(aggregates::offline_stream& run, const v1::TaskRow& row,
                                      const scripted_result& scripted);

}  // namespace stet::workflow_test
