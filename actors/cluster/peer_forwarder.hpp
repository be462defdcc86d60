#pragma once

#include <map>

#include "actors/cluster/peers.hpp"
#include "actors/engine/node.hpp"

namespace stet::actors {

/// Takes the dispatcher's requests, and letters, to the stream actors of other nodes. Those that
/// come together go together.
///
/// It gives an answer only once this node has applied what the answer tells of, so the dispatcher
/// has heard of a change by then, just as it has from an editor here.
class peer_forwarder final : public actor {
 public:
  peer_forwarder(const node& host, peers& other_nodes) : node_(host), peers_(other_nodes) {}

  void forward(const stream::key& key, request_ptr job);

  /// Has a partition's owner `settle`, and answers once this node has applied what that committed.
  void settle(std::uint32_t partition, reply<void> done);

 private:
  struct batch {
    /// One of the partitions that its requests are for.
    std::uint32_t partition = 0;
    v1::DeliverRequest request;
    std::size_t bytes = 0;
    std::vector<reply<answer>> replies;
  };

  void send_all();
  void send(batch outgoing);

  const node& node_;
  peers& peers_;
  /// By the node that they are for, and whether they hold results. A batch is answered as a whole,
  /// and a claim's lease must not run out while a large report is read.
  std::map<std::pair<std::string, bool>, batch> batches_;
};

/// Gives the requests that another node has forwarded to the stream actors here, and answers once
/// all is durable.
void receive_forwarded(const node& host, v1::DeliverRequest request,
                       reply<v1::DeliverResponse> done);

}  // namespace stet::actors
