#pragma once

#include "actors/cluster/ownership.hpp"
#include "stet/v1/peers.pb.h"

namespace stet::actors {

/// The other nodes of a cluster.
class peers {
 public:
  virtual ~peers() = default;

  /// Answers on any thread, with a failure soon after the route has closed. After a failure the
  /// requests may or may not have been carried out.
  virtual void deliver(route way, const v1::DeliverRequest& request,
                       reply<v1::DeliverResponse> done) = 0;
};

}  // namespace stet::actors
