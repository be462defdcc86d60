#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/callback.hpp"

namespace stet::actors {

/// Gives `count` replies, which may be answered from any threads. The last answer calls `done` with
/// all of them, in the replies' order; with a count of zero that happens at once.
template <class T>
std::vector<reply<T>> gather(std::size_t count, callback<std::vector<result<T>>> done) {
  struct tally {
    std::vector<result<T>> answers;
    std::atomic<std::size_t> left;
    callback<std::vector<result<T>>> done;
  };
  std::vector<reply<T>> replies;
  if (count == 0) {
    done({});
    return replies;
  }
  const auto shared =
      std::make_shared<tally>(std::vector<result<T>>(count, error{}), count, std::move(done));
  replies.reserve(count);
  for (std::size_t at = 0; at < count; ++at) {
    replies.emplace_back([shared, at](result<T> answer) {
      shared->answers[at] = std::move(answer);
      if (--shared->left == 0) shared->done(std::move(shared->answers));
    });
  }
  return replies;
}

}  // namespace stet::actors
