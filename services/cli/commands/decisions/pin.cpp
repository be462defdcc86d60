#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct pin_options : single_run_options {
  std::string reason;
};

result<int> change_pin(const pin_options& options, bool pinned) {
  v1::PinRequest request;
  request.set_unpin(!pinned);
  request.set_reason(valid_utf8(options.reason));
  client::client api = STET_TRY(connect_to(options));
  const std::uint64_t sequence = STET_TRY(change_run<v1::PinResponse>(api, options.run, request));
  return print_result(
      options, {{"id", options.run}, {"pinned", pinned}, {"sequence", sequence}},
      cat("Run ", options.run,
          pinned ? " is the baseline of its contract and cohort" : " is no longer pinned"));
}

result<int> pin_command(const pin_options& options) { return change_pin(options, true); }
result<int> unpin_command(const pin_options& options) { return change_pin(options, false); }

}  // namespace

void add_pin(const syntax& stet) {
  add_reason(add_on_run(stet, "pin", "Make an ended run the baseline of its contract", pin_command),
             false);
  add_reason(add_on_run(stet, "unpin", "Undo the `pin` of a run", unpin_command), false);
}

}  // namespace stet::cli
