#pragma once

#include <future>

#include "base/callback.hpp"

namespace stet::os {

/// Gives `ask` a reply, and the future of its answer.
template <class T, class Ask>
std::future<result<T>> future_of(Ask ask) {
  std::promise<result<T>> promised;
  auto future = promised.get_future();
  ask(reply<T>([promised = std::move(promised)](result<T> answer) mutable {
    promised.set_value(std::move(answer));
  }));
  return future;
}

/// The same, and blocks until it is answered.
template <class T, class Ask>
result<T> await(Ask ask) {
  return future_of<T>(std::move(ask)).get();
}

}  // namespace stet::os
