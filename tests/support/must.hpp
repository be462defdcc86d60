#pragma once

#include <boost/test/unit_test.hpp>
#include <chrono>
#include <thread>

#include "base/result.hpp"

namespace stet::testing {

/// The value of a result that the test cannot go on without.
template <class T>
T must(result<T> made) {
  if (!made) BOOST_FAIL(made.failure().message);
  return *std::move(made);
}

inline void must(const status& done) {
  if (!done) BOOST_FAIL(done.failure().message);
}

/// The message of a result that must be an error.
template <class T>
std::string refusal(const result<T>& made) {
  if (made) BOOST_FAIL("it was not refused");
  return made.failure().message;
}

inline bool mentions(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return true;
  BOOST_TEST_INFO("`" << text << "` lacks `" << part << "`");
  return false;
}

/// Polls for up to half a minute.
template <class Condition>
bool eventually(Condition holds) {
  for (int tries = 0; tries < 3000; ++tries) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace stet::testing
