#pragma once

#include <future>

#include "base/callback.hpp"

namespace stet::os {

/// Calls `start` with a reply, and returns the future of what that is answered with.
template <class T, class Start>
std::future<result<T>> future_of(Start start) {
  std::promise<result<T>> promised;
  auto future = promised.get_future();
  start(reply<T>([promised = std::move(promised)](result<T> answer) mutable {
    promised.set_value(std::move(answer));
  }));
  return future;
}

/// Calls `start` with a reply, and blocks until that is answered.
template <class T, class Start>
result<T> await(Start start) {
  return future_of<T>(std::move(start)).get();
}

}  // namespace stet::os
