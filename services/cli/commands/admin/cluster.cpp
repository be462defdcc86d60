#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct cluster_options : common_options {
  bool digest = false;
};

result<int> cluster_command(const cluster_options& options) {
  v1::StatusRequest request;
  request.set_with_digest(options.digest);
  const auto seen = STET_TRY(call_server<v1::StatusResponse>(options, request));
  value::list partitions;
  std::map<std::string, std::vector<std::string>> by_owner;
  for (const v1::Position& at : seen.partitions()) {
    by_owner[at.owner()].push_back(cat(partitions.size()));
    partitions.emplace_back(value::map{{"partition", partitions.size()},
                                       {"owner", or_null(at.owner())},
                                       {"epoch", at.epoch()},
                                       {"records", at.next()},
                                       {"dropped", at.dropped()}});
  }
  const std::string& dispatcher = seen.dispatcher();
  std::vector<std::string> lines;
  for (const auto& [owner, numbers] : by_owner) {
    lines.push_back(cat(owner.empty() ? "nobody" : plain_line(owner), " owns ", join(numbers, " "),
                        owner == dispatcher && !owner.empty() ? ", and dispatches" : ""));
  }
  if (options.digest)
    lines.push_back(cat("The projections of ", plain_line(seen.node()), " are ", seen.digest()));
  return print_result(options,
                      {{"node", seen.node()},
                       {"dispatcher", or_null(dispatcher)},
                       {"partitions", partitions},
                       {"digest", options.digest ? value(seen.digest()) : value()}},
                      join(lines, "\n"));
}

}  // namespace

void add_cluster(const syntax& stet) {
  const auto cluster =
      stet.add("cluster", "Show which node owns which partitions", cluster_command);
  cluster.flag("--digest", cluster->digest,
               "Also a digest of the projections, to compare nodes by");
}

}  // namespace stet::cli
