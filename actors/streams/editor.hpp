#pragma once

#include "actors/attempts/examiners.hpp"
#include "actors/streams/stream_actor.hpp"

namespace stet::actors {

/// The actor of one run. It has each result of a worker examined before it decides on that.
class editor final : public stream_actor {
 public:
  editor(const node& host, posting post, examiners helpers)
      : stream_actor(host, std::move(post)), examiners_(std::move(helpers)) {}

 private:
  void handle(errand job) override;
  void examine(errand job);
  /// The result of an attempt that is over counts for nothing, and its edit is kept all the same.
  void check_late_edit(errand job);
  void on_examined(errand job, result<run::finish> examined);

  const examiners examiners_;
};

}  // namespace stet::actors
