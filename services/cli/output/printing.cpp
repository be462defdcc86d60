#include "services/cli/output/printing.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/output/summary.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/client/transfer.hpp"
#include "services/narration/narration.hpp"

namespace stet::cli {

int print_table(const common_options& options, const std::vector<row>& rows,
                std::string_view if_empty) {
  if (!options.json)
    rows.size() == 1 ? print_progress(cat(if_empty, "\n"))
                     : print(table_of(rows, palette(STDOUT_FILENO)));
  return 0;
}

int print_result(const common_options& options, const value::map& record, const std::string& text) {
  return print_document(options, record, text + "\n");
}

int print_document(const common_options& options, const value::map& record, std::string_view text) {
  options.json ? print_json(record) : print(text);
  return 0;
}

void announce(const common_options& options, const value::map& record, const std::string& text) {
  if (options.log_format == "json" && !options.json) return os::log(text);
  print_result(options, record, text);
}

void print_event(const v1::LogResponse::Entry& entry, const common_options& options) {
  if (options.json) return print_json(record_of(entry));
  const v1::Event& event = entry.event();
  const auto padded = [](const std::string& text, std::size_t width) {
    return text + std::string(width - std::min(width - 1, text.size()), ' ');
  };
  static const palette paint(STDOUT_FILENO);
  const narration::line line = narration::narrate(event);
  print(cat(paint(tone::dim, cat(padded(cat(event.sequence()), 5),
                                 format_time(event.time_us()).substr(0, 23), "Z  ")),
            padded(type_of(event), 19), padded(word(event.by().kind()), 8),
            paint(line.tone, plain_line(line.text)),
            event.inherited_from().empty()
                ? ""
                : paint(tone::dim, cat(" (in ", event.inherited_from(), ")")),
            "\n"));
}

result<int> print_run(client::client& api, const common_options& options, const v1::Run& run) {
  options.json ? print_json(STET_TRY(record_of(api, run)))
               : print(STET_TRY(describe_run(api, run)));
  return 0;
}

result<std::string> describe_run(client::client& api, const v1::Run& run, const std::string& more) {
  const value output = STET_TRY(client::download(api, run.output()));
  const std::string next = plain_line(next_move(most_pressing_run(api, run)));
  return cat(summary_of(run, palette(STDOUT_FILENO), os::now()), more,
             output.is_null() ? "" : "Output\n" + indent(plain(to_text(output)), "  "),
             next.empty() ? "" : cat("Next: ", next, "\n"));
}

std::string format_to_second(time_us time) {
  return time == 0 ? "" : format_time(time).substr(0, 19) + "Z";
}

}  // namespace stet::cli
