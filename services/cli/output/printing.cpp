#include "services/cli/output/printing.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/stalled_child.hpp"
#include "services/cli/output/summary.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {

void print_table(const options& given, const std::vector<row>& rows, std::string_view if_empty) {
  if (!given.json)
    rows.size() == 1 ? print_progress(cat(if_empty, "\n"))
                     : print(table_of(rows, palette(STDOUT_FILENO)));
}

void print_result(const options& given, const value::map& record, const std::string& text) {
  given.json ? print_json(record) : print(text + "\n");
}

status print_run(client::client& api, const options& given, const v1::Run& run) {
  if (given.json) {
    print_json(STET_TRY(record_of(api, run)));
    return {};
  }
  print(STET_TRY(describe_run(api, run)));
  return {};
}

result<std::string> describe_run(client::client& api, const v1::Run& run, const std::string& more) {
  const value output = STET_TRY(client::download(api, run.output()));
  const std::string next = plain_line(next_move(run_to_attend(api, run)));
  return cat(summary_of(run, palette(STDOUT_FILENO), os::now()), more,
             output.is_null() ? "" : "Output\n" + indent(plain(to_text(output)), "  "),
             next.empty() ? "" : cat("Next: ", next, "\n"));
}

}  // namespace stet::cli
