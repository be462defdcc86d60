#include "core/stream/key.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/output/question_text.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {
namespace {

struct inbox_options : common_options {
  std::string request;
  bool follow = false;
};

void print_questions(const std::vector<v1::Question>& all, const inbox_options& options) {
  std::vector<row> rows;
  if (!options.follow) rows.push_back(heading({"REQUEST", "FOR", "ASKED", "EVENTS", "ABOUT"}));
  for (const v1::Question& each : all) {
    if (options.json) print_json(record_of(each));
    rows.push_back(
        {{each.id(), tone::bold},
         {each.role().empty() ? "an operator" : each.role()},
         {format_duration(duration(std::max<time_us>(os::now() - each.asked_us(), 0))) + " ago"},
         {join(events_of(each))},
         {clip(cat(each.workflow(), each.workflow().empty() ? "" : ": ", each.summary()), 120),
          tone::dim}});
  }
  if (!options.json && !all.empty()) print(table_of(rows, palette(STDOUT_FILENO)));
}

result<int> follow_inbox(const inbox_options& options) {
  client::client api(STET_TRY(server_of(options)), client::client::until(os::interruption()));
  std::set<std::string> told;
  for (std::string cursor;;) {
    result<std::vector<v1::Question>> open = read_inbox(api, &cursor);
    if (!open) return os::interruption().tripped() ? result<int>(0) : open.failure();
    // A request whose events have changed is news again.
    const auto key_of = [](const v1::Question& each) {
      return cat(each.id(), " ", join(events_of(each)));
    };
    std::set<std::string> present;
    for (const v1::Question& each : *open) present.insert(key_of(each));
    std::erase_if(*open, [&](const v1::Question& each) { return told.contains(key_of(each)); });
    told = std::move(present);
    print_questions(*open, options);
  }
}

/// Mail, or another entry that no state of a run asks.
result<int> show_notice(client::client& api, const inbox_options& options,
                        const v1::Question& notice) {
  value::map record = record_of(notice);
  record["prompt"] = STET_TRY(client::download(api, notice.prompt()));
  const bool is_request = events_of(notice) == std::vector<std::string>{"reply"};
  return print_result(
      options, record,
      cat(plain_line(notice.summary()), "\n", indent(plain(to_text(record["prompt"])), "  "),
          "Answer with `stet ",
          is_request ? cat("mail reply ", notice.mail(), " TEXT")
                     : cat("decide ", notice.id(), " ", join(events_of(notice), "` or `")),
          "`."));
}

result<int> show_question(const inbox_options& options) {
  const error gone = fail(errc::not_found, "no request `", options.request,
                          "` is open; `stet inbox` shows those that are");
  const std::string asking(stream::stream_in(options.request));
  client::client api = STET_TRY(connect_to(options));
  const result<std::vector<v1::Question>> inbox = read_inbox(api);
  // A task may not read the inbox, and may look at its own run's requests.
  for (const v1::Question& each : inbox ? *inbox : std::vector<v1::Question>()) {
    if (each.id() == options.request && each.kind() > v1::Question::KIND_NOTICE)
      return show_notice(api, options, each);
  }
  if (!stream::is_run(options.request)) return gone;
  const result<v1::Run> about = get_run(api, asking.empty() ? options.request : asking);
  if (!about) return about.failure().code == errc::not_found ? gone : about.failure();
  const v1::Run& run = *about;
  const auto found = asking.empty()
                         ? run.questions().begin()
                         : std::ranges::find(run.questions(), options.request, &v1::Question::id);
  if (found == run.questions().end()) return gone;
  if (!options.json) {
    print(cat(STET_TRY(describe_question(api, run, *found, palette(STDOUT_FILENO))),
              "Answer with `stet decide ", found->id(), " EVENT`, and comment with --reason.\n"));
    return 0;
  }
  value::map record = record_of(*found);
  record["prompt"] = STET_TRY(client::download(api, found->prompt()));
  record["status"] = STET_TRY(record_of(api, run));
  print_json(record);
  return 0;
}

result<int> inbox_command(const inbox_options& options) {
  if (!options.request.empty()) return show_question(options);
  if (options.follow) return follow_inbox(options);
  client::client api = STET_TRY(connect_to(options));
  const std::vector<v1::Question> open = STET_TRY(read_inbox(api));
  print_questions(open, options);
  print_hint(
      options,
      open.empty()
          ? "Nothing waits for you."
          : "Read one with `stet inbox REQUEST`, and answer with `stet decide REQUEST EVENT`.");
  return 0;
}

}  // namespace

void add_inbox(const syntax& stet) {
  const auto inbox =
      stet.add("inbox", "List what waits for a person, or show one request in full", inbox_command);
  const argument one = inbox.text("REQUEST", "", inbox->request,
                                  "A request's id, such as RUN:12, or a run's for its oldest");
  inbox.flag("-f,--follow", inbox->follow, "Go on, and print each new request").excludes(one);
}

}  // namespace stet::cli
