#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "base/result.hpp"

namespace stet {

/// A function that may own move-only things.
template <class... Args>
class callback {
 public:
  callback() = default;

  template <class Function>
    requires(!std::is_same_v<Function, callback> && std::is_invocable_v<Function&, Args...>)
  callback(Function function) : held_(std::make_unique<holder<Function>>(std::move(function))) {}

  explicit operator bool() const { return held_ != nullptr; }
  void operator()(Args... args) const { held_->call(std::forward<Args>(args)...); }

 private:
  struct callable {
    virtual ~callable() = default;
    virtual void call(Args... args) = 0;
  };

  template <class Function>
  struct holder final : callable {
    explicit holder(Function body) : function(std::move(body)) {}
    void call(Args... args) override { function(std::forward<Args>(args)...); }
    Function function;
  };

  std::unique_ptr<callable> held_;
};

/// An answer that is owed exactly once. Dropping it answers `unavailable`, so no caller waits for
/// ever on an actor that crashed or a server that is closing.
template <class T>
class reply {
 public:
  reply() = default;

  template <class Function>
    requires(!std::is_same_v<Function, reply> && std::is_invocable_v<Function&, result<T>>)
  reply(Function function) : send_(std::move(function)) {}

  reply(reply&&) noexcept = default;
  reply& operator=(reply&& other) noexcept {
    std::swap(send_, other.send_);
    return *this;
  }
  ~reply() {
    if (send_) send_(error{errc::unavailable, "the server dropped the request; send it again"});
  }

  void operator()(result<T> answer) {
    if (const auto send = std::exchange(send_, {})) send(std::move(answer));
  }

 private:
  callback<result<T>> send_;
};

/// A reply for the first half of a job. An error goes straight to `done`; a value goes to
/// `next(value, done)`.
template <class First, class Last, class Next>
reply<First> then(reply<Last> done, Next next) {
  return [done = std::move(done), next = std::move(next)](result<First> first) mutable {
    first ? next(*std::move(first), std::move(done)) : done(first.failure());
  };
}

}  // namespace stet
