// `stet rebuild` and `stet salvage`, which mend a node's projections and its log.

#include "services/cli/commands/command.hpp"
#include "services/server/storage/salvage.hpp"

namespace stet::cli {
namespace {

result<int> rebuild_command(const common_options& options) {
  const client::endpoint server = STET_TRY(server_of(options));
  if (server.has_several())
    return invalid("each node has projections of its own; name one with --server");
  client::client api(server, {.waits_for = 24h});
  const auto rebuilt = STET_TRY(api.call<v1::RebuildResponse>(v1::RebuildRequest()));
  const bool identical = rebuilt.before() == rebuilt.after();
  return print_result(
      options,
      {{"events", rebuilt.events()}, {"digest", rebuilt.after()}, {"identical", identical}},
      cat("Replayed ", counted(rebuilt.events(), "event"), "; the projections ",
          identical ? "are as they were" : "had differed from the log, and are mended"));
}

result<int> salvage_command(const common_options& options) {
  const server::salvaged done = STET_TRY(server::salvage(STET_TRY(home::find())));
  const auto count = [](const std::optional<std::uint64_t>& known) {
    return known ? value(*known) : value();
  };
  std::string text = !done.records ? "This node will go on with what its topic has."
                                   : cat("Kept ", counted(*done.records, "record"), "; ",
                                         done.lost ? cat(*done.lost, " lost.")
                                                   : "how many are lost is not known.");
  text += cat(" What was there is in ", plain_line(done.aside.native()));
  if (done.lost != 0U)
    text +=
        "\nAll that the lost records held is undone: revoke again, erase again, and cancel any run "
        "that has since had an effect. Then see `stet audit --all`.";
  return print_result(options,
                      {{"records", count(done.records)},
                       {"lost", count(done.lost)},
                       {"aside", valid_utf8(done.aside.native())}},
                      text);
}

}  // namespace

void add_rebuild_and_salvage(const syntax& stet) {
  stet.add("rebuild", "Drop the projections and replay the log", rebuild_command);
  stet.add_offline("salvage", "Go on with what is left of a log that is not whole",
                   salvage_command);
}

}  // namespace stet::cli
