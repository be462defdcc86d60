#include <thread>

#include "base/digest.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/follow/follow.hpp"
#include "services/cli/start/start_request.hpp"

namespace stet::cli {
namespace {

struct idea_options : common_options {
  std::string idea;
  std::string title;
  std::string body;
  std::int32_t priority = 0;
  std::string run;
  std::string status;
  std::string reason;
};

struct promote_options : start_options {
  std::string idea;
};

std::string describe_status(const v1::Idea& idea) {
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
                  describe_status(idea));
    request.set_request_id(os::random_hex());
    request.set_id(id);
    request.set_holder(idea.holder());
    const auto changed = api.call<v1::ChangeIdeaResponse>(request);
    if (changed) return {};
    if (changed.failure().code != errc::not_found || tries == most_tries) return changed.failure();
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
  }
}

std::string run_id_for(const v1::Idea& idea) {
  std::string id = "idea-" + idea.id();
  std::ranges::replace(id, '/', '-');
  std::ranges::replace(id, '+', '.');
  return workflow::is_name(id) ? id : "idea-" + hex(sha256(idea.id()).substr(0, 8));
}

/// Gives the idea to those of the inputs `request`, `title` and `body` that the workflow has.
start_options with_inputs(start_options options, const v1::Idea& idea,
                          const workflow::model& flow) {
  const std::map<std::string, std::string> texts = {
      {"request", cat(idea.title(), idea.body().empty() ? "" : "\n\n", idea.body())},
      {"title", idea.title()},
      {"body", idea.body()}};
  for (const auto& [name, text] : texts) {
    if (flow.input_schemas.contains(name))
      options.inputs.insert(options.inputs.begin(), cat(name, "=", text));
  }
  if (options.inputs.empty() && options.inputs_file.empty())
    print_warning(
        "the workflow has no input `request`, `title` or `body`, so its run is told nothing of the "
        "idea");
  return options;
}

result<int> idea_add_command(const idea_options& options) {
  auto request = new_request<v1::AddIdeaRequest>();
  request.set_run(valid_utf8(options.run));
  request.set_title(valid_utf8(trim(options.title)));
  request.set_body(valid_utf8(options.body));
  request.set_priority(options.priority);
  const v1::Idea idea = STET_TRY(call_server<v1::AddIdeaResponse>(options, request)).idea();
  return print_result(options, record_of(idea),
                      cat("Idea ", idea.id(), " is ", describe_status(idea),
                          idea.votes() > 1 ? cat(", offered ", idea.votes(), " times") : ""));
}

result<int> idea_list_command(const idea_options& options) {
  v1::ListIdeasRequest request;
  request.set_run(valid_utf8(options.run));
  if (!options.status.empty())
    request.set_status(STET_TRY(enum_named<v1::Idea::Status>("status", options.status)));
  client::client api = STET_TRY(connect_to(options));
  if (!options.run.empty()) STET_TRY(get_run(api, options.run));
  std::vector<row> rows = {heading({"IDEA", "PRIORITY", "VOTES", "TITLE", "STATUS"})};
  for (const v1::Idea& each : STET_TRY(list_ideas(api, request))) {
    if (options.json) print_json(record_of(each));
    rows.push_back({{each.id(), tone::bold},
                    {cat(each.priority())},
                    {cat(each.votes())},
                    {clip(each.title(), 70)},
                    {clip(describe_status(each), 100),
                     each.status() == v1::Idea::STATUS_OPEN ? tone::none : tone::dim}});
  }
  return print_table(options, rows, "No ideas; offer one with `stet idea add TITLE`.");
}

result<int> idea_drop_command(const idea_options& options) {
  client::client api = STET_TRY(connect_to(options));
  v1::ChangeIdeaRequest request;
  request.set_drop(valid_utf8(options.reason));
  STET_TRY(change_idea(api, options.idea, request));
  return print_result(options, record_of(STET_TRY(find_idea(api, options.idea))),
                      cat("Idea ", options.idea, " is dropped"));
}

result<int> idea_give_command(const idea_options& options) {
  client::client api = STET_TRY(connect_to(options));
  if (STET_TRY(get_run(api, options.run)).outcome() != v1::OUTCOME_UNSPECIFIED)
    return fail(errc::failed_precondition, "the run `", options.run,
                "` has ended; give the idea a run of its own with `stet idea promote`");
  v1::ChangeIdeaRequest request;
  request.set_give(options.run);
  STET_TRY(change_idea(api, options.idea, request));
  return print_result(options, {{"id", options.idea}, {"holder", options.run}},
                      cat("Idea ", options.idea, " goes to the run ", options.run));
}

// The idea is closed only once nothing but the start is left to fail, and before the start, so that
// of two who promote it one starts a run.
result<int> idea_promote_command(const promote_options& options) {
  const auto loaded = STET_TRY(load_workflow_file(options, options.file));
  if (!loaded) return 2;
  client::client api = STET_TRY(connect_to(options));
  const v1::Idea idea = STET_TRY(find_idea(api, options.idea));
  const bool was_cut_off = !idea.promoted_to().empty() && !get_run(api, idea.promoted_to());
  start_options own = with_inputs(options, idea, *loaded->model);
  own.id = was_cut_off ? idea.promoted_to() : options.id.empty() ? run_id_for(idea) : options.id;
  const v1::StartRequest start = STET_TRY(prepare_start(api, own, *loaded));
  if (!was_cut_off) {
    if (get_run(api, own.id) &&
        STET_TRY(find_idea(api, options.idea)).status() == v1::Idea::STATUS_OPEN)
      return fail(errc::already_exists, "there is a run `", own.id,
                  "` already; name another with --id");
    v1::ChangeIdeaRequest request;
    request.set_promote(own.id);
    STET_TRY(change_idea(api, options.idea, request));
  }
  const v1::Run run = STET_TRY(api.call<v1::StartResponse>(start)).run();
  return follow_or_detach(api, own, run, 0, involvement_of(api, own));
}

}  // namespace

void add_idea(const syntax& stet) {
  const syntax idea = stet.add_family("idea", "Offer, list, promote, give or drop ideas");
  const auto on_idea = [&](const char* name, const char* purpose, auto run) {
    const auto made = idea.add(name, purpose, run);
    made.text("IDEA", "", made->idea, "The idea's id").required();
    return made;
  };
  const auto offer =
      idea.add("add", "Offer an idea to the team, or from a task, to its run", idea_add_command);
  offer
      .text("TITLE", "", offer->title,
            "One line; an open idea with the same title is merged with it")
      .required()
      .masked();
  offer.text("--body", "TEXT", offer->body, "What else there is to say").masked();
  offer.whole_number("--priority", offer->priority, "The highest comes first (0)");
  offer.text("--run", "RUN", offer->run, "Offer it to this open run");

  const auto list = idea.add("list", "List ideas, the best open ones first", idea_list_command);
  list.text("--run", "RUN", list->run, "Only those that came from this run, or that it has");
  list.text("--status", "S", list->status, "open, taken, promoted or dropped");
  const auto promote =
      on_idea("promote", "Start a run with the idea as its input `request`", idea_promote_command);
  promote.text("FILE", "", promote->file, "The workflow file").required();
  add_start_flags(promote, *promote);
  const auto give = on_idea("give", "Give an idea of the team's to an open run", idea_give_command);
  give.text("RUN", "", give->run, "The run's id").required();
  add_reason(on_idea("drop", "Close an idea", idea_drop_command), true);
}

}  // namespace stet::cli
