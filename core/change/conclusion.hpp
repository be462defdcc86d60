#pragma once

#include "core/change/comparison.hpp"
#include "core/change/edit/edit.hpp"
#include "core/change/proof.hpp"

namespace stet::change {

/// Writes a finished comparison into its evidence: the facts for claims, and the words for an
/// agent.
void conclude(const proof_context& context, const edit& made, comparison found,
              const history& on_subject, v1::Evidence& evidence);

}  // namespace stet::change
