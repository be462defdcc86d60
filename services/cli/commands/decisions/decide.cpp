#include "core/stream/key.hpp"
#include "services/cli/commands/changes/working_folder.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/output/facts.hpp"

namespace stet::cli {
namespace {

struct decide_options : common_options {
  std::string request;
  std::string event;
  std::string reason;
  std::string brief;
  std::string data;
  std::string folder;
  std::vector<std::string> take;
};

/// For a run's id where a request's belongs. It does not answer even the only open request, which
/// may not be the one that the person has read.
error point_to_requests(const v1::Run& run, const std::string& event) {
  if (run.questions().empty())
    return fail(errc::not_found, "`", run.id(),
                "` is a run, with no open request; `stet inbox` shows those that are open");
  std::vector<std::string> commands;
  for (const v1::Question& each : run.questions()) {
    const std::vector<std::string> events = events_of(each);
    const std::string answer = std::ranges::count(events, event) > 0 ? event : "EVENT";
    commands.push_back(cat("`stet decide ", each.id(), " ", answer, "`"));
  }
  return fail(errc::not_found, "`", run.id(), "` is a run, and not a request; answer ",
              commands.size() == 1 ? "its open request" : "one of its open requests", " with ",
              first_few(commands, 10));
}

status send_edit(client::client& api, const decide_options& options, v1::DecideRequest& request) {
  const v1::Run run = STET_TRY(get_kept_run(api, stream::stream_in(options.request)));
  request.set_base(STET_TRY(tree_taken(options.folder, run.id())));
  const workspace::snapshot edit =
      STET_TRY(scan_for_run(api, run, request.base(), STET_TRY(os::full_path(options.folder))));
  STET_TRY(client::upload(api, edit.parcels));
  request.set_tree(edit.digest);
  std::vector<std::string> changes;
  for (const subject::change& each :
       STET_TRY(client::remote_trees(api).diff(request.base(), edit.digest)))
    changes.push_back(cat(plain_line(each.path), " ", kind_of(each)));
  print_hint(options, "Your edit: ", changes.empty() ? "none" : first_few(changes, 10));
  return {};
}

result<int> decide_command(const decide_options& options) {
  v1::DecideRequest request;
  request.set_question(valid_utf8(options.request));
  request.set_event(valid_utf8(options.event));
  request.set_reason(valid_utf8(options.reason));
  request.set_brief(valid_utf8(options.brief));
  for (const std::string& id : options.take) request.add_take(valid_utf8(id));
  request.set_data_json(STET_TRY(read_data_flag(options.data)));
  client::client api = STET_TRY(connect_to(options));
  if (stream::stream_in(options.request).empty()) {
    if (const result<v1::Run> named = get_run(api, options.request))
      return point_to_requests(*named, options.event);
  }
  if (!options.folder.empty()) STET_TRY(send_edit(api, options, request));
  const std::uint64_t sequence = STET_TRY(send_change<v1::DecideResponse>(api, request));
  const std::string run(stream::stream_in(options.request));
  if (!options.folder.empty()) best_effort(note_taken(options.folder, run, request.tree()));
  print_result(
      options,
      {{"id", options.request},
       {"run", stream::is_run(run) ? value(run) : value()},
       {"event", options.event},
       {"sequence", sequence}},
      cat(stream::is_run(run) ? "Run " + run : options.request, " took `", options.event, "`"));
  if (const result<v1::Run> now = get_run(api, run); now && !lack_of_workers(*now).empty())
    print_hint(options, "Next: ", lack_of_workers(*now));
  return 0;
}

}  // namespace

void add_decide(const syntax& stet) {
  const auto decide = stet.add("decide", "Answer a request of the inbox", decide_command);
  decide.text("REQUEST", "", decide->request, "The request's id, such as RUN:12").required();
  decide.text("EVENT", "", decide->event, "One of its events").required();
  add_reason(decide, false);
  decide
      .text("--brief", "TEXT", decide->brief,
            "What the next state reads as `brief`; by default the reason")
      .masked();
  decide.text("--data", "JSON", decide->data, "The event's payload, or the task's output").masked();
  decide.text("--from", "DIR", decide->folder,
              "For a task that may edit: the folder with your work, from `stet checkout`");
  decide.repeated("--take", "IDEA", decide->take,
                  "An open idea of the run, which the next state reads in `taken`");
}

}  // namespace stet::cli
