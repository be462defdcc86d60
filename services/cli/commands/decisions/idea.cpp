#include <unistd.h>

#include <thread>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/running.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/start/start_request.hpp"
#include "services/cli/output/terminal.hpp"

namespace stet::cli {
namespace {

std::string whereabouts(const v1::Idea& idea) {
  switch (idea.status()) {
    case v1::Idea::STATUS_TAKEN: return "taken by the run " + idea.holder();
    case v1::Idea::STATUS_PROMOTED: return "promoted to the run " + idea.promoted_to();
    case v1::Idea::STATUS_DROPPED: return "dropped: " + idea.reason();
    default:
      return idea.holder().empty() ? "open for the team" : "open in the run " + idea.holder();
  }
}

result<v1::Idea> find_idea(client::client& api, const std::string& id) {
  v1::ListIdeasRequest request;
  request.set_id(valid_utf8(id));
  const std::vector<v1::Idea> found = STET_TRY(list_ideas(api, request));
  if (!found.empty() && !id.empty()) return found.front();
  return fail(errc::not_found, "there is no idea `", id, "`; `stet idea list` shows them");
}

/// Follows the idea if it moves meanwhile, as it does when its run ends.
status change_idea(client::client& api, const std::string& id, v1::ChangeIdeaRequest request) {
  constexpr int most_tries = 50;
  for (int tries = 1;; ++tries) {
    const v1::Idea idea = STET_TRY(find_idea(api, id));
    if (idea.status() != v1::Idea::STATUS_OPEN)
      return fail(errc::failed_precondition, "the idea ", id, " is no longer open; it was ",
                  whereabouts(idea));
    request.set_request_id(os::random_hex());
    request.set_id(id);
    request.set_holder(idea.holder());
    const auto changed = api.call<v1::ChangeIdeaResponse>(request);
    if (changed) return {};
    if (changed.failure().code != errc::not_found || tries == most_tries) return changed.failure();
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
  }
}

std::string run_for(const v1::Idea& idea) {
  std::string id = "idea-" + idea.id();
  std::ranges::replace(id, '/', '-');
  std::ranges::replace(id, '+', '.');
  return workflow::is_name(id) ? id : "idea-" + hex(sha256(idea.id()).substr(0, 8));
}

/// Gives the idea to those of the inputs `request`, `title` and `body` that the workflow has.
options with_inputs(options given, const v1::Idea& idea, const workflow::model& flow) {
  const bool gave_inputs = !given.inputs.empty() || !given.inputs_file.empty();
  const std::map<std::string, std::string> texts = {
      {"request", cat(idea.title(), idea.body().empty() ? "" : "\n\n", idea.body())},
      {"title", idea.title()},
      {"body", idea.body()}};
  for (const auto& [name, text] : texts) {
    if (flow.input_schemas.contains(name))
      given.inputs.insert(given.inputs.begin(), cat(name, "=", text));
  }
  if (given.inputs.empty() && !gave_inputs)
    print_progress(
        "stet: warning: the workflow has no input `request`, `title` or `body`, so its run is told "
        "nothing of the idea\n");
  return given;
}

}  // namespace

result<int> idea_add_command(const options& given) {
  v1::AddIdeaRequest request;
  request.set_request_id(os::random_hex());
  request.set_run(valid_utf8(given.run));
  request.set_title(valid_utf8(trim(given.title)));
  request.set_body(valid_utf8(given.body));
  request.set_priority(given.priority);
  const v1::Idea idea =
      STET_TRY(STET_TRY(connect_to(given)).call<v1::AddIdeaResponse>(request)).idea();
  print_result(given, record_of(idea),
               cat("Idea ", idea.id(), " is ", whereabouts(idea),
                   idea.votes() > 1 ? cat(", offered ", idea.votes(), " times") : ""));
  return 0;
}

result<int> idea_list_command(const options& given) {
  v1::ListIdeasRequest request;
  request.set_run(valid_utf8(given.run));
  std::vector<std::string> statuses;
  for (int number = v1::Idea::STATUS_OPEN; number <= v1::Idea::Status_MAX; ++number) {
    if (statuses.emplace_back(word(v1::Idea::Status(number))) == given.status)
      request.set_status(v1::Idea::Status(number));
  }
  if (!given.status.empty() && std::ranges::count(statuses, given.status) == 0)
    return invalid("there is no status `", given.status, "`", suggest(given.status, statuses));
  client::client api = STET_TRY(connect_to(given));
  if (!given.run.empty()) STET_TRY(get_run(api, given.run));
  std::vector<row> rows = {heading({"IDEA", "PRIORITY", "VOTES", "TITLE", "STATUS"})};
  for (const v1::Idea& each : STET_TRY(list_ideas(api, request))) {
    if (given.json) print_json(record_of(each));
    rows.push_back({{each.id(), tone::bold},
                    {cat(each.priority())},
                    {cat(each.votes())},
                    {clip(each.title(), 70)},
                    {clip(whereabouts(each), 100),
                     each.status() == v1::Idea::STATUS_OPEN ? tone::none : tone::dim}});
  }
  if (given.json) return 0;
  rows.size() > 1 ? print(table_of(rows, palette(STDOUT_FILENO)))
                  : print_progress("No ideas; offer one with `stet idea add TITLE`.\n");
  return 0;
}

result<int> idea_drop_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  v1::ChangeIdeaRequest request;
  request.set_drop(valid_utf8(given.reason));
  STET_TRY(change_idea(api, given.idea, request));
  print_result(given, record_of(STET_TRY(find_idea(api, given.idea))),
               cat("Idea ", given.idea, " is dropped"));
  return 0;
}

result<int> idea_give_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  if (STET_TRY(get_run(api, given.run)).outcome() != v1::OUTCOME_UNSPECIFIED)
    return fail(errc::failed_precondition, "the run `", given.run,
                "` has ended; give the idea a run of its own with `stet idea promote`");
  v1::ChangeIdeaRequest request;
  request.set_give(given.run);
  STET_TRY(change_idea(api, given.idea, request));
  print_result(given, {{"id", given.idea}, {"holder", given.run}},
               cat("Idea ", given.idea, " goes to the run ", given.run));
  return 0;
}

// The idea is closed only once nothing but the start is left to fail, and before the start, so that
// of two who promote it one starts a run.
result<int> idea_promote_command(const options& given) {
  const auto loaded = STET_TRY(load_workflow_file(given));
  if (!loaded) return 2;
  client::client api = STET_TRY(connect_to(given));
  const v1::Idea idea = STET_TRY(find_idea(api, given.idea));
  const bool was_cut_off = !idea.promoted_to().empty() && !get_run(api, idea.promoted_to());
  options own = with_inputs(given, idea, *loaded->model);
  own.run = was_cut_off ? idea.promoted_to() : given.run.empty() ? run_for(idea) : given.run;
  const v1::StartRequest start = STET_TRY(prepare_start(api, own, *loaded));
  if (!was_cut_off) {
    if (get_run(api, own.run) &&
        STET_TRY(find_idea(api, given.idea)).status() == v1::Idea::STATUS_OPEN)
      return fail(errc::already_exists, "there is a run `", own.run,
                  "` already; name another with --id");
    v1::ChangeIdeaRequest request;
    request.set_promote(own.run);
    STET_TRY(change_idea(api, given.idea, request));
  }
  return start_run(api, own, start);
}

}  // namespace stet::cli
