#pragma once

#include <memory>

#include "base/callback.hpp"
#include "tests/simulator/stage.hpp"

namespace stet::simulator {

/// All that reaches one engine from outside comes by this. It waits while the node is frozen, and
/// is lost once the engine has gone.
class lifeline : public std::enable_shared_from_this<lifeline> {
 public:
  explicit lifeline(stage& on) : stage_(on) {}

  void deliver(stage::job arrive) {
    if (is_cut_) return;
    is_frozen_ ? held_.push_back(std::move(arrive)) : arrive();
  }

  /// Gives the way to answer the engine, of which only the first use counts. With none in time, it
  /// is told that the call has failed.
  template <class T>
  std::function<void(result<T>)> expect(reply<T> done, duration patience) {
    const auto owed = std::make_shared<reply<T>>(std::move(done));
    const std::uint64_t number = ++expected_;
    auto answer = [self = shared_from_this(), owed, number](result<T> given) {
      self->deliver([own = self.get(), owed, number, given = std::move(given)]() mutable {
        own->open_.erase(number);
        (*owed)(std::move(given));
      });
    };
    open_[number] = [owed] { (*owed)(fail(errc::unavailable, "the node is stopping")); };
    stage_.after(patience, [answer] { answer(fail(errc::unavailable, "no answer came")); });
    if (is_cut_) cut();
    return answer;
  }

  bool is_frozen() const { return is_frozen_; }
  void freeze() { is_frozen_ = true; }
  void thaw() {
    is_frozen_ = false;
    for (stage::job& each : std::exchange(held_, {})) deliver(std::move(each));
  }

  /// Fails all that the engine waits for, so that it can be destroyed.
  void cut() {
    is_cut_ = true;
    held_.clear();
    while (!open_.empty()) open_.extract(open_.begin()).mapped()();
  }

 private:
  stage& stage_;
  bool is_frozen_ = false;
  bool is_cut_ = false;
  std::vector<stage::job> held_;
  std::map<std::uint64_t, stage::job> open_;
  std::uint64_t expected_ = 0;
};

}  // namespace stet::simulator
