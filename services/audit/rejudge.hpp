#pragma once

#include "services/audit/past_stream.hpp"

namespace stet::audit {

/// Judges a past run's last subject under another contract, whose file comes first, from the
/// reports that the run kept. Failures stand as they would have, and no waiver counts.
result<v1::Judgment> rejudge(archive_cache& cache, const std::string& run,
                             const v1::Definition& contract, const limits& bounds);

}  // namespace stet::audit
