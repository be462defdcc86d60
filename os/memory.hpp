#pragma once

namespace stet::os {

/// Has freed memory go back to the system within seconds. Otherwise that happens only as a thread
/// allocates, so an idle process keeps its peak.
void return_memory_when_idle();

}  // namespace stet::os
