#pragma once

#include <map>

#include "actors/cluster/peers.hpp"
#include "actors/engine/node.hpp"

namespace stet::actors {

/// Takes a dispatcher's errands to editors on other nodes. Those that come together go together.
///
/// It gives an answer only once this node has applied what the answer tells of, so the dispatcher
/// has heard of a change by then, just as it has from an editor here.
class courier final : public actor {
 public:
  courier(const node& on, peers& others) : node_(on), peers_(others) {}

  void carry(const stream::key& run, errand job);

  /// Has a partition's owner `settle`, and answers once this node has applied what that committed.
  void settle(std::uint32_t partition, reply<void> done);

 private:
  struct bag {
    /// One of those that its errands are for.
    std::uint32_t partition = 0;
    v1::DeliverRequest request;
    std::size_t bytes = 0;
    std::vector<reply<answer>> replies;
  };

  void send_all();
  void send(bag full);

  const node& node_;
  peers& peers_;
  /// By the node that they are for, and whether they hold results. A bag is answered as a whole,
  /// and a claim's lease must not run out while a large report is read.
  std::map<std::pair<std::string, bool>, bag> bags_;
};

/// The other end: gives a courier's errands to the editors here, and answers once all is durable.
void receive_errands(const node& on, v1::DeliverRequest request, reply<v1::DeliverResponse> done);

}  // namespace stet::actors
