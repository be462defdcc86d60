#include "services/cli/arguments/flags.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/cli/arguments/masking.hpp"
#include "services/protocol/home.hpp"

namespace stet::cli {

void add_log_format(const syntax& command, common_options& options) {
  command.text("--log-format", "F", options.log_format, "text, or json for an object a line (text)")
      .one_of({"text", "json"});
}

void add_period(const syntax& command, run_filter& filter) {
  command.text("--since", "TIME", filter.since,
               "Only runs that started since then, such as 7d or 2030-01-31");
  command.text("--until", "TIME", filter.until, "Only those that started before then");
}

result<v1::ListRequest> list_request_for(const run_filter& filter) {
  v1::ListRequest request;
  request.set_workflow(valid_utf8(filter.workflow));
  request.set_search(valid_utf8(filter.search));
  request.set_since_us(STET_TRY(read_time_flag("--since", filter.since)));
  request.set_until_us(STET_TRY(read_time_flag("--until", filter.until)));
  return request;
}

result<std::string> read_text_argument(const std::string& text) {
  if (text != "-") return valid_utf8(without_secrets(text));
  const std::uint64_t most = STET_TRY(configured_limits()).message;
  return valid_utf8(without_secrets(STET_TRY(os::read_file("/dev/stdin", most + 1))));
}

result<std::string> read_data_flag(const std::string& written) {
  const result<value> data = parse_json(written);
  if (data || written.empty()) return written;
  return invalid("--data is not JSON: ", data.failure().message);
}

result<time_us> read_time_flag(std::string_view flag, const std::string& written) {
  if (written.empty()) return 0;
  if (const std::optional<duration> ago = parse_duration(written))
    return std::max<time_us>(1, later(os::now(), -*ago));
  if (const std::optional<time_us> time = parse_time(written)) return std::max<time_us>(1, *time);
  return invalid(
      flag, " takes a time ago, such as 7d, or one such as 2030-01-31 or 2030-01-31T09:00:00Z");
}

result<std::uint64_t> read_duration_flag(std::string_view flag, const std::string& written) {
  if (written.empty()) return 0U;
  const std::optional<duration> length = parse_duration(written);
  if (!length) return invalid(flag, " takes a duration, such as 30s, 10m or 2h");
  return std::max<std::uint64_t>(*length / std::chrono::milliseconds(1), 1);
}

status check_choice(std::string_view what, const std::string& name,
                    const std::vector<std::string>& choices) {
  if (std::ranges::count(choices, name) > 0) return {};
  return invalid("there is no ", what, " `", name, "`", suggest(name, choices));
}

}  // namespace stet::cli
