#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct list_options : common_options, run_filter {
  std::string outcome;
  std::string parent;
  bool open = false;
  std::uint32_t limit = 0;
};

result<int> list_command(const list_options& options) {
  v1::ListRequest request = STET_TRY(list_request_for(options));
  request.set_open(options.open);
  request.set_parent(valid_utf8(options.parent));
  if (!options.outcome.empty())
    request.set_outcome(STET_TRY(enum_named<v1::Outcome>("outcome", options.outcome)));
  client::client api = STET_TRY(connect_to(options));
  if (!request.parent().empty()) STET_TRY(get_run(api, request.parent()));
  // A fleet's children would bury the rest of a table.
  request.set_without_children(!options.json && request.parent().empty() &&
                               request.workflow().empty() && request.search().empty());
  std::vector<row> rows = {heading({"RUN", "WORKFLOW", "STATUS", "STATE", "STARTED", "REASON"})};
  STET_TRY(each_run(api, request, options.limit, [&](const v1::Run& run) -> status {
    if (options.json) {
      value::map record = STET_TRY(record_of(api, run));
      for (const char* key : {"tasks", "evidence"}) record.erase(key);
      print_json(record);
    } else {
      rows.push_back({{run.id()},
                      {run.workflow()},
                      standing_of(run),
                      {run.state()},
                      {format_duration(duration(os::now() - run.started_us())) + " ago"},
                      {clip(run.reason(), 100), tone::dim}});
    }
    return {};
  }));
  return print_table(options, rows, "No runs.");
}

}  // namespace

void add_list(const syntax& stet) {
  const auto list = stet.add("list", "List runs, newest first", list_command);
  list.text("--workflow", "NAME", list->workflow, "Only this workflow's");
  list.text("--outcome", "END", list->outcome, "Only those that ended so");
  list.text("--parent", "RUN", list->parent, "Only this run's children");
  list.flag("--open", list->open, "Only those that have not ended");
  list.text("--search", "WORDS", list->search,
            "Only those with each word in their id, workflow or request");
  add_period(list, *list);
  list.number("--limit", list->limit, INT32_MAX, "At most this many");
}

}  // namespace stet::cli
