#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/callback.hpp"
#include "base/units.hpp"

namespace caf {
class actor_control_block;
}

/// Stet's whole use of CAF. An actor is a plain class whose methods are its messages; CAF gives it
/// a mailbox and a turn on the scheduler. Only runtime.cpp includes CAF, which keeps builds short
/// and a move to CAF 1.x in one file.
namespace stet::actors {

class actor;

/// A counted reference to an actor, which ends when the last one goes. Any thread may post.
class mailbox {
 public:
  explicit mailbox(caf::actor_control_block* block = nullptr);
  mailbox(const mailbox& other) : mailbox(other.block_) {}
  mailbox(mailbox&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  mailbox& operator=(mailbox other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~mailbox();

  /// A message to an actor that has ended is dropped, which answers any `reply` in it.
  void post(callback<actor&> message, duration delay) const;

 private:
  caf::actor_control_block* block_;
};

template <class Actor>
class address {
 public:
  address() = default;
  explicit address(mailbox box) : box_(std::move(box)) {}
  template <std::derived_from<Actor> Derived>
  address(address<Derived> other) : box_(std::move(other.box_)) {}

  /// Has the actor call one of its methods. Messages from one thread arrive in order.
  template <class Method, class... Args>
  void send(Method method, Args... args) const {
    send_after(duration(), method, std::move(args)...);
  }

  /// Only for permanent actors: a waiting message keeps its actor alive.
  template <class Method, class... Args>
  void send_after(duration delay, Method method, Args... args) const {
    box_.post(
        [method, ... args = std::move(args)](actor& receiver) mutable {
          (static_cast<Actor&>(receiver).*method)(std::move(args)...);
        },
        delay);
  }

  /// A reply that comes to the actor as `method(args..., answer)`.
  template <class T, class Method, class... Args>
  reply<T> reply_to(Method method, Args... args) const {
    return [receiver = *this, method, ... args = std::move(args)](result<T> answer) mutable {
      receiver.send(method, std::move(args)..., std::move(answer));
    };
  }

 private:
  template <class>
  friend class address;

  mailbox box_;
};

/// An actor handles one message at a time and never blocks. If a handler throws, the actor ends,
/// the rest of its mail is dropped, and its supervisor is told.
class actor {
 public:
  virtual ~actor() = default;

 protected:
  template <class Actor>
  static address<Actor> address_of(Actor* self) {
    return address<Actor>(mailbox(self->own_));
  }

 private:
  friend class runtime;
  caf::actor_control_block* own_ = nullptr;
};

class runtime {
 public:
  /// With no threads it is *stepped*: it runs on CAF's test scheduler, whose clock stands still.
  explicit runtime(unsigned threads);
  ~runtime();

  struct supervision {
    /// Gets the text of what the actor threw.
    callback<std::string> on_crash;
    /// The actor lives until `end_all`, not just while it is referred to.
    bool permanent = false;
    /// A crash cannot have left the actor in a bad state, so it goes on with its next message.
    bool stateless = false;
  };

  template <class Actor, class... Args>
  address<Actor> spawn(supervision terms, Args&&... args) {
    return address<Actor>(
        host(std::make_unique<Actor>(std::forward<Args>(args)...), std::move(terms)));
  }

  /// Waits for the handlers that are running. From then on all mail is dropped, and ends an actor
  /// that is not permanent.
  void halt();

  /// After `halt`, ends the permanent actors and waits until no actor is left.
  void end_all();

  /// For a stepped runtime: how many actors have mail, and one message for one of those. A step
  /// fails if its actor crashes.
  std::size_t runnable() const;
  status step(std::size_t index);
  /// How long it is until the next delayed message is due.
  std::optional<duration> next_delay() const;
  void pass(duration time);

 private:
  struct system;

  mailbox host(std::unique_ptr<actor> body, supervision terms);

  std::unique_ptr<system> system_;
};

}  // namespace stet::actors
