// The moves that are people's to make.

#include <unistd.h>

#include <set>

#include "base/text.hpp"
#include "core/run/state.hpp"
#include "core/value/json.hpp"
#include "formats/definition.hpp"
#include "os/latch.hpp"
#include "services/cli/output/question_text.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/output/summary.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {
namespace {

void print_questions(const std::vector<v1::Question>& all, const options& given) {
  std::vector<row> rows;
  if (!given.follow) rows.push_back(heading({"REQUEST", "FOR", "ASKED", "EVENTS", "ABOUT"}));
  for (const v1::Question& each : all) {
    if (given.json) print_json(record_of(each));
    rows.push_back(
        {{each.id(), tone::bold},
         {each.role().empty() ? "an operator" : each.role()},
         {format_duration(duration(std::max<time_us>(os::now() - each.asked_us(), 0))) + " ago"},
         {join(events_of(each))},
         {clip(cat(each.workflow(), each.workflow().empty() ? "" : ": ", each.summary()), 120),
          tone::dim}});
  }
  if (!given.json && !all.empty()) print(table_of(rows, palette(STDOUT_FILENO)));
}

result<int> follow_inbox(const options& given) {
  client::client api(STET_TRY(server_of(given)), client::client::until(os::interruption()));
  std::set<std::string> told;
  for (std::string cursor;;) {
    result<std::vector<v1::Question>> open = read_inbox(api, cursor);
    if (!open) return os::interruption().tripped() ? result<int>(0) : open.failure();
    // A request whose events have changed is news again.
    const auto key_of = [](const v1::Question& each) {
      return cat(each.id(), " ", join(events_of(each)));
    };
    std::set<std::string> present;
    for (const v1::Question& each : *open) present.insert(key_of(each));
    std::erase_if(*open, [&](const v1::Question& each) { return told.contains(key_of(each)); });
    told = std::move(present);
    print_questions(*open, given);
  }
}

/// Mail, or another entry that no state of a run asks.
result<int> show_notice(client::client& api, const options& given, const v1::Question& notice) {
  value::map record = record_of(notice);
  record["prompt"] = STET_TRY(client::download(api, notice.prompt()));
  const bool is_request = events_of(notice) == std::vector<std::string>{"reply"};
  print_result(given, record,
               cat(plain_line(notice.summary()), "\n",
                   indent(plain(to_text(record["prompt"])), "  "), "Answer with `stet ",
                   is_request ? cat("mail reply ", notice.mail(), " TEXT")
                              : cat("decide ", notice.id(), " ", join(events_of(notice), "` or `")),
                   "`."));
  return 0;
}

result<int> show_question(const options& given) {
  const error gone = fail(errc::not_found, "no request `", given.request,
                          "` is open; `stet inbox` shows those that are");
  const std::string asking(run::run_asking(given.request));
  client::client api = STET_TRY(connect_to(given));
  std::string cursor;
  const result<std::vector<v1::Question>> inbox = read_inbox(api, cursor);
  // A task may not read the inbox, and may look at its own run's requests.
  for (const v1::Question& each : inbox ? *inbox : std::vector<v1::Question>()) {
    if (each.id() == given.request && each.kind() > v1::Question::KIND_NOTICE)
      return show_notice(api, given, each);
  }
  if (!run::is_run_id(given.request)) return gone;
  const result<v1::Run> about = get_run(api, asking.empty() ? given.request : asking);
  if (!about) return about.failure().code == errc::not_found ? gone : about.failure();
  const v1::Run& run = *about;
  const auto found = asking.empty()
                         ? run.questions().begin()
                         : std::ranges::find(run.questions(), given.request, &v1::Question::id);
  if (found == run.questions().end()) return gone;
  value::map record = record_of(*found);
  if (given.json) {
    record["prompt"] = STET_TRY(client::download(api, found->prompt()));
    record["status"] = STET_TRY(record_of(api, run));
  }
  print_result(
      given, record,
      given.json
          ? ""
          : cat(STET_TRY(describe_question(api, run, *found, palette(STDOUT_FILENO))),
                "Answer with `stet decide ", found->id(), " EVENT`, and comment with --reason."));
  return 0;
}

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

}  // namespace

result<int> inbox_command(const options& given) {
  if (!given.request.empty()) return show_question(given);
  if (given.follow) return follow_inbox(given);
  client::client api = STET_TRY(connect_to(given));
  std::string cursor;
  const std::vector<v1::Question> open = STET_TRY(read_inbox(api, cursor));
  print_questions(open, given);
  if (!given.json)
    print_progress(
        open.empty()
            ? "Nothing waits for you.\n"
            : "Read one with `stet inbox REQUEST`, and answer with `stet decide REQUEST EVENT`.\n");
  return 0;
}

result<int> decide_command(const options& given) {
  v1::DecideRequest request;
  request.set_question(valid_utf8(given.request));
  request.set_event(valid_utf8(given.event));
  request.set_reason(valid_utf8(given.reason));
  request.set_brief(valid_utf8(given.brief));
  for (const std::string& id : given.take) request.add_take(valid_utf8(id));
  request.set_data_json(STET_TRY(data_of(given)));
  client::client api = STET_TRY(connect_to(given));
  if (run::run_asking(given.request).empty()) {
    if (const result<v1::Run> named = get_run(api, given.request))
      return point_to_requests(*named, given.event);
  }
  const std::uint64_t sequence = STET_TRY(change<v1::DecideResponse>(api, given, request));
  const std::string run(run::run_asking(given.request));
  print_result(
      given,
      {{"id", given.request},
       {"run", run::is_run_id(run) ? value(run) : value()},
       {"event", given.event},
       {"sequence", sequence}},
      cat(run::is_run_id(run) ? "Run " + run : given.request, " took `", given.event, "`"));
  if (const result<v1::Run> now = get_run(api, run);
      now && !given.json && !lack_of_workers(*now).empty())
    print_progress(cat("Next: ", lack_of_workers(*now), "\n"));
  return 0;
}

result<int> waive_command(const options& given) {
  v1::WaiveRequest request;
  request.set_claim(valid_utf8(given.claim));
  request.set_reason(valid_utf8(given.reason));
  request.set_subject(valid_utf8(given.subject));
  client::client api = STET_TRY(connect_to(given));
  const std::uint64_t sequence = STET_TRY(change<v1::WaiveResponse>(api, given, request));
  print_result(given, {{"id", given.run}, {"claim", given.claim}, {"sequence", sequence}},
               cat("Run ", given.run, " waives `", given.claim, "` for its present subject"));
  return 0;
}

result<int> amend_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  const limits& bounds = api.server().bounds();
  // Only the server has the workflow to check it against, so it is sent as it is.
  result<v1::Definition> files =
      formats::gather_amendment(STET_TRY(open_named_file(given.file, bounds)), bounds);
  v1::AmendRequest request;
  request.set_reason(valid_utf8(given.reason));
  if (files) request.mutable_files()->Swap(files->mutable_files());
  const result<std::uint64_t> sequence =
      files ? change<v1::AmendResponse>(api, given, request) : files.failure();
  if (!sequence && !given.json && sequence.failure().message.find("\n  ") != std::string::npos) {
    print_progress(plain(sequence.failure().message) + "\n");
    return 2;
  }
  if (!sequence) return sequence.failure();
  print_result(given, {{"id", given.run}, {"sequence", *sequence}},
               cat("Run ", given.run, " now goes by the contract in ", plain_line(given.file)));
  return 0;
}

}  // namespace stet::cli
