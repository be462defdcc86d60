#include "services/cli/commands/runs/backlog.hpp"

#include "formats/tickets.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/lander.hpp"
#include "services/cli/start/preflight.hpp"

namespace stet::cli {
namespace {

class backlog {
 public:
  backlog(client::client& api, const backlog_options& options,
          const formats::loaded_workflow& loaded, std::vector<formats::ticket> tickets)
      : api_(api), options_(options), loaded_(loaded), tickets_(std::move(tickets)) {}

  /// So that no work begins on a backlog with a mistake in its last line.
  status check_inputs() const {
    for (const formats::ticket& each : tickets_) {
      if (const auto input =
              gather_input(options_for(each), *loaded_.model, api_.server().bounds());
          !input)
        return invalid("the ticket `", each.id, "`: ", input.failure().message);
    }
    return {};
  }

  /// Returns once each run has ended or waits for a person, and no more can start.
  status work() {
    STET_TRY(find_earlier_runs());
    for (auto next = tickets_.begin(); !os::interruption().tripped();
         os::interruption().wait(100ms)) {
      std::size_t busy = STET_TRY(refresh());
      if (!has_budget({})) STET_TRY(pause_agents());
      for (; next != tickets_.end() && busy < options_.at_once && has_budget({}); ++next) {
        if (runs_.contains(next->id)) continue;
        STET_TRY(start(*next));
        ++busy;
      }
      if (busy == 0) return {};
    }
    return fail(
        errc::unavailable,
        "interrupted; the runs that have begun go on, and the same command starts the rest");
  }

  status land(const workspace::repository& home, const workspace::branch& target) {
    std::vector<std::string> accepted;
    for (const formats::ticket& each : tickets_) {
      if (runs_[each.id].outcome() == v1::OUTCOME_ACCEPTED) accepted.push_back(each.id);
    }
    lander queue(api_, options_, home, target,
                 {std::bind_front(&backlog::has_budget, this), false});
    for (const landing& each : STET_TRY(queue.land(accepted))) landings_[each.run] = each.last;
    return {};
  }

  /// Prints a row for each ticket, and gives the exit code of the first that is not done.
  int report() {
    int code = 0;
    std::vector<row> rows;
    for (const formats::ticket& each : tickets_) {
      const v1::Run& run = runs_[each.id];
      const v1::Landing& landing = landings_[each.id];
      const cell standing = run.id().empty()         ? cell{"not begun", tone::wary}
                            : !landing.tip().empty() ? cell{"landed", tone::good}
                            : !landing.run().empty() ? cell{"not landed", tone::bad}
                                                     : standing_of(run);
      const bool lacks_budget = run.id().empty() || (run.paused() && !has_budget({}));
      const std::string reason = lacks_budget                            ? "the budget is used up"
                                 : run.outcome() == v1::OUTCOME_ACCEPTED ? landing.reason()
                                 : is_open(run)                          ? next_move(run)
                                                                         : run.reason();
      if (options_.json)
        print_json(value::map{{"id", each.id},
                              {"request", each.inputs.at("request")},
                              {"outcome", or_null(word(run.outcome()))},
                              {"commit", or_null(landing.tip())},
                              {"reason", or_null(reason)}});
      rows.push_back({{each.id}, standing, {plain_line(clip(reason, 400))}});
      if (code == 0)
        code = exit_code_of(lacks_budget               ? v1::OUTCOME_EXHAUSTED
                            : is_open(run)             ? v1::OUTCOME_ESCALATED
                            : landing.reason().empty() ? run.outcome()
                                                       : v1::OUTCOME_REJECTED);
    }
    if (!options_.json) print(table_of(rows, palette(STDOUT_FILENO)));
    return code;
  }

 private:
  static bool is_open(const v1::Run& run) { return run.outcome() == v1::OUTCOME_UNSPECIFIED; }

  start_options options_for(const formats::ticket& ticket) const {
    start_options own = options_;
    own.id = ticket.id;
    own.is_checked = true;
    for (const auto& [name, content] : ticket.inputs)
      own.inputs.push_back(cat(name, "=", to_text(content)));
    return own;
  }

  status adopt(const v1::Run& run) {
    runs_[run.id()] = run;
    return is_open(run) && involvement_of(api_, options_) == involvement::work
               ? spawn_background_worker(options_, run.id())
               : status();
  }

  status find_earlier_runs() {
    const fs::path folder = STET_TRY(os::full_path(fs::path(options_.file).parent_path() /
                                                   loaded_.model->workspace.value_or("") / "."));
    for (const formats::ticket& each : tickets_) {
      const result<v1::Run> found = get_run(api_, each.id);
      if (!found && found.failure().code == errc::not_found) continue;
      if (found && (found->workflow() != loaded_.model->name ||
                    (found->own_worker() && !found->folder().empty() && found->folder() != folder)))
        return fail(errc::already_exists, "the run `", each.id,
                    "` is another project's; word the ticket otherwise, or give it another `id`");
      STET_TRY(adopt(STET_TRY(result(found))));
    }
    return {};
  }

  status start(const formats::ticket& ticket) {
    print_hint(options_, ticket.id, " begins");
    return adopt(STET_TRY(
        start_run(api_, [&] { return prepare_start(api_, options_for(ticket), loaded_); })));
  }

  /// Gives how many runs are at work. One that waits for a person leaves its place to the next.
  result<std::size_t> refresh() {
    std::size_t busy = 0;
    for (auto& [id, run] : runs_) {
      if (!is_open(run)) continue;
      const bool was_busy = is_at_work(run);
      run = STET_TRY(get_run(api_, id));
      if (was_busy && !is_at_work(run)) print_hint(options_, id, ": ", standing_of(run).text);
      busy += is_at_work(run) ? 1 : 0;
    }
    return busy;
  }

  /// An attempt under way ends by itself, and no other begins.
  status pause_agents() {
    for (const auto& [id, run] : runs_) {
      const auto is_spending = [&](const v1::Run::Task& task) {
        const auto role = loaded_.model->roles.find(task.role());
        return role != loaded_.model->roles.end() &&
               role->second.kind == workflow::role_kind::agent &&
               (task.status() == v1::TASK_STATUS_QUEUED ||
                task.status() == v1::TASK_STATUS_RETRYING ||
                task.status() == v1::TASK_STATUS_RUNNING);
      };
      if (!is_open(run) || run.paused() || std::ranges::none_of(run.tasks(), is_spending)) continue;
      const auto paused = change_run<v1::PauseResponse>(api_, id, v1::PauseRequest());
      // It may have ended meanwhile.
      if (!paused && paused.failure().code != errc::failed_precondition) return paused.failure();
    }
    return {};
  }

  bool has_budget(const v1::Spend& on_reworks) const {
    double usd = on_reworks.usd();
    std::uint64_t tokens = on_reworks.tokens();
    for (const v1::Run& run : std::views::values(runs_)) {
      usd += run.spent().usd();
      tokens += run.spent().tokens();
    }
    const workflow::budget& limit = loaded_.model->limits.spend;
    return (!limit.usd || usd < *limit.usd) && (!limit.tokens || tokens < *limit.tokens);
  }

  client::client& api_;
  const backlog_options& options_;
  const formats::loaded_workflow& loaded_;
  const std::vector<formats::ticket> tickets_;
  std::map<std::string, v1::Run> runs_;
  std::map<std::string, v1::Landing> landings_;
};

}  // namespace

result<int> work_through_backlog(const backlog_options& options) {
  const std::uint64_t most = STET_TRY(configured_limits()).workflow;
  const std::string text = STET_TRY(read_named_file(options.tickets, most));
  if (text.size() > most) return over_limit(options.tickets, "workflow", most);
  std::vector<formats::ticket> tickets =
      STET_TRY(formats::read_tickets(plain_line(options.tickets), text));
  const auto loaded = STET_TRY(load_workflow_file(options, options.file));
  if (!loaded) return 2;
  std::optional<workspace::repository> home;
  std::optional<workspace::branch> target;
  if (options.lands) {
    home = STET_TRY(workspace::repository::find(STET_TRY(os::full_path("."))));
    target.emplace(STET_TRY(workspace::branch::find(*home, options.onto)));
  }
  client::client api = STET_TRY(connect_to(options));
  backlog all(api, options, *loaded, std::move(tickets));
  STET_TRY(all.check_inputs());
  STET_TRY(preflight(api, options, *loaded));
  STET_TRY(all.work());
  if (home && target) STET_TRY(all.land(*home, *target));
  return all.report();
}

}  // namespace stet::cli
