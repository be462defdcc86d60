#pragma once

#include "tests/simulator/cluster.hpp"

namespace stet::simulator {

/// Someone with a mailbox: a task's agent, or a standing one.
class correspondent {
 public:
  correspondent(cluster& on, const v1::Assignment& task);
  /// Starts the standing agent of this name.
  static void begin(cluster& on, const std::string& name);
  correspondent(cluster& on, const std::string& name);

  /// A note or a request, perhaps to somebody who cannot have it.
  void write(const std::vector<std::string>& recipients) const;
  /// Reads its mail, and answers most of what asks for that.
  void read() const;
  void offer_idea() const;

 private:
  template <class Request>
  void operate(const std::string& stream, Request request,
               const cluster::answered& then = {}) const;
  void answer(const std::string& id) const;
  void settle(const std::string& id, v1::SettleMailRequest::Move move) const;

  cluster* cluster_;
  std::string stream_;
  stream::caller caller_;
  v1::Actor actor_;
};

}  // namespace stet::simulator
