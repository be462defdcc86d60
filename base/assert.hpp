#pragma once

namespace stet {

/// Throws, which ends the actor that is at work, or else the process.
[[noreturn]] void fail_assertion(const char* condition, const char* file, int line);

}  // namespace stet

/// Checks an invariant, in release builds too: a restart from the log is safer than going on from a
/// state that cannot be. No input, log or other node may be able to make the condition false.
#define STET_ASSERT(...) \
  ((__VA_ARGS__) ? void() : ::stet::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))
