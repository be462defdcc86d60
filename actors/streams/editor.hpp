#pragma once

#include "actors/attempts/examiners.hpp"
#include "actors/streams/stream_actor.hpp"

namespace stet::actors {

/// The actor of one run. It has each result of a worker examined before it decides on that.
class editor final : public stream_actor {
 public:
  editor(const node& host, setup initial, examiners helpers)
      : stream_actor(host, std::move(initial)), examiners_(std::move(helpers)) {}

 private:
  void handle(request_ptr job) override;
  void examine(request_ptr job);
  /// The result of an attempt that is over counts for nothing, and its edit is kept all the same.
  void check_late_edit(request_ptr job);
  void on_examined(request_ptr job, result<run::finish> examined);

  const examiners examiners_;
};

}  // namespace stet::actors
