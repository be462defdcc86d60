// `stet status`: what each agent and open run is doing, beside what its work has proved.

#include "core/mail/address.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/output/agent_records.hpp"
#include "services/cli/remote/agents.hpp"

namespace stet::cli {
namespace {

using sight = v1::Sighting;

struct status_options : single_run_options {
  bool line = false;
  bool watch = false;
};

struct overview {
  std::vector<v1::Agent> agents;
  /// The ids of the open runs, newest first.
  std::vector<std::string> open;
  /// By id: the open runs, and any that an agent last worked for.
  std::map<std::string, v1::Run> runs;
  std::size_t in_inbox = 0;
  std::size_t dead_letters = 0;

  const v1::Run* run_of(const v1::Agent& agent) const {
    const auto found = runs.find(run_id_of(agent));
    return found != runs.end() ? &found->second : nullptr;
  }
};

/// `in_full` asks for each run's tasks, to tell what it waits for.
result<overview> read_overview(client::client& api, bool with_children, bool in_full) {
  overview all{STET_TRY(list_agents(api))};
  v1::ListRequest request;
  request.set_open(true);
  request.set_without_children(!with_children);
  STET_TRY(each_run(api, request, 0, [&](const v1::Run& listed) -> status {
    all.open.push_back(listed.id());
    all.runs[listed.id()] = in_full ? STET_TRY(get_run(api, listed.id())) : listed;
    return {};
  }));
  all.in_inbox = STET_TRY(read_inbox(api)).size();
  all.dead_letters = STET_TRY(list_dead_letters(api)).size();
  return all;
}

/// A fleet's children, and roles that have not begun, would bury the rest of a table.
bool is_worth_a_row(const v1::Agent& agent) {
  if (agent.has_terminal() || urgency_of(agent) <= urgency::undelivered) return true;
  return agent.lane() != v1::Agent::LANE_INITIAL && run_id_of(agent).find('+') == std::string::npos;
}

status add_past_runs(client::client& api, overview& all) {
  for (const v1::Agent& agent : all.agents) {
    if (const std::string id = run_id_of(agent);
        !id.empty() && !all.runs.contains(id) && is_worth_a_row(agent))
      all.runs[id] = STET_TRY(get_run(api, id));
  }
  return {};
}

value::map count_overview(const overview& all) {
  const auto count = [&](auto test) { return std::ranges::count_if(all.agents, test); };
  value::map counts = {
      {"runs", all.open.size()},
      {"inbox", all.in_inbox},
      {"stale", count([](const v1::Agent& each) { return !each.stale().empty(); })}};
  for (const sight::State state :
       {sight::STATE_BLOCKED, sight::STATE_WORKING, sight::STATE_DONE, sight::STATE_IDLE})
    counts[word(state)] = count([&](const v1::Agent& each) {
      return each.stale().empty() && each.seen().state() == state;
    });
  std::set<std::string> owed;
  for (const v1::Agent& agent : all.agents) {
    for (const v1::Obligation& each : agent.ledger()) {
      if (each.stage() != v1::Obligation::STAGE_FILLED) owed.insert(each.id());
    }
  }
  counts.insert({{"requests", owed.size()}, {"dead_letters", all.dead_letters}});
  return counts;
}

std::string status_line(const value& counts) {
  const auto number = [&](const char* key) { return std::size_t(counts[key].number()); };
  std::vector<std::string> parts;
  const auto add = [&](const char* key, const std::string& text) {
    if (number(key) > 0) parts.push_back(text);
  };
  for (const char* key : {"stale", "blocked"}) add(key, cat(number(key), " ", key));
  add("inbox", cat(number("inbox"), " in the inbox"));
  add("dead_letters", counted(number("dead_letters"), "dead letter"));
  add("requests", counted(number("requests"), "open request"));
  for (const char* key : {"done", "working", "idle"}) add(key, cat(number(key), " ", key));
  add("runs", counted(number("runs"), "open run"));
  return parts.empty() ? "nothing is going on" : join(parts);
}

cell proved_of(const v1::Run& run) {
  const v1::Judgment& judged = run.judgment();
  if (judged.claims().empty()) return {"nothing", tone::dim};
  const auto holding =
      std::ranges::count(judged.claims(), v1::CLAIM_RESULT_HOLDS, &v1::JudgedClaim::result);
  const bool is_current = judged.subject() == run.subject();
  return {cat(holding, " of ", judged.claims_size(), is_current ? "" : " before its last edit"),
          is_current ? narration::tone_of(judged.verdict()) : tone::dim};
}

std::string next_for(const v1::Agent& agent) {
  if (!agent.stale().empty())
    return cat(agent.stale(), agent.alive() ? "" : "; `stet agent resume` or `stet agent stop` it");
  if (agent.seen().state() != sight::STATE_BLOCKED) return "";
  return cat(agent.seen().detail(),
             agent.seen().detail().empty() || !agent.has_terminal() ? "" : "; ",
             agent.has_terminal() ? cat("see `stet attach ", agent.address(), "`") : "");
}

/// Either may be null.
std::pair<urgency, row> status_row(client::client& api, const v1::Agent* agent,
                                   const v1::Run* run) {
  urgency how = agent != nullptr ? urgency_of(*agent) : urgency::working;
  row cells = agent != nullptr
                  ? row{{agent->address(), tone::bold}, operating_of(*agent), mail_of(*agent)}
                  : row{{"-", tone::dim}, {}, {}};
  std::string next = agent != nullptr ? next_for(*agent) : "";
  if (run != nullptr) {
    const cell standing = standing_of(*run);
    const bool is_open = run->outcome() == v1::OUTCOME_UNSPECIFIED;
    const std::string move =
        run->outcome() == v1::OUTCOME_ACCEPTED ? "" : next_move(most_pressing_run(api, *run));
    if (!move.empty()) how = std::min(how, is_open ? urgency::held_up : urgency::turned_down);
    if (next.empty()) next = move;
    cells.insert(cells.end(),
                 {{run->id()},
                  {is_open && !run->state().empty() ? cat(standing.text, " in ", run->state())
                                                    : standing.text,
                   standing.how},
                  proved_of(*run)});
  }
  cells.resize(6);
  cells.push_back({next, tone::dim});
  return {how, std::move(cells)};
}

std::string status_table(client::client& api, const overview& all) {
  std::vector<std::pair<urgency, row>> ranked;
  std::set<const v1::Run*> shown;
  for (const v1::Agent& agent : all.agents) {
    if (!is_worth_a_row(agent)) continue;
    ranked.push_back(status_row(api, &agent, all.run_of(agent)));
    shown.insert(all.run_of(agent));
  }
  for (const std::string& id : all.open) {
    if (!shown.contains(&all.runs.at(id)))
      ranked.push_back(status_row(api, nullptr, &all.runs.at(id)));
  }
  if (ranked.empty()) return "";
  std::ranges::stable_sort(ranked, {}, &std::pair<urgency, row>::first);
  std::vector<row> rows = {
      heading({"AGENT", "OPERATING", "MAIL", "RUN", "WORK", "PROVED", "NEXT"})};
  std::ranges::move(std::views::values(ranked), std::back_inserter(rows));
  return table_of(rows, palette(STDOUT_FILENO));
}

result<std::string> status_json_lines(client::client& api, const overview& all) {
  std::map<std::string, value::list> roles;
  std::string agents;
  for (const v1::Agent& agent : all.agents) {
    const v1::Run* run = all.run_of(agent);
    value::map record = record_of(agent);
    if (run != nullptr && run->outcome() == v1::OUTCOME_UNSPECIFIED &&
        !mail::role_in(agent.address()).empty()) {
      roles[run->id()].emplace_back(std::move(record));
      continue;
    }
    record["work"] = run != nullptr ? value(STET_TRY(record_of(api, *run))) : value();
    record["kind"] = "agent";
    agents += to_json(record) + "\n";
  }
  std::string runs;
  for (const std::string& id : all.open) {
    value::map record = STET_TRY(record_of(api, all.runs.at(id)));
    record.insert({{"kind", "run"}, {"agents", roles[id]}});
    runs += to_json(record) + "\n";
  }
  return runs + agents;
}

result<std::string> describe_one_run(client::client& api, const status_options& options) {
  const result<v1::Run> found = get_run(api, options.run);
  if (!found && found.failure().code == errc::not_found && get_agent(api, options.run))
    return fail(errc::not_found, "`", options.run,
                "` is an agent, and no run; see `stet agent list`, or `stet agent read ",
                options.run, "`");
  const v1::Run run = STET_TRY(result(found));
  std::vector<v1::Agent> agents = STET_TRY(list_agents(api, run.id()));
  if (options.json) {
    value::map record = STET_TRY(record_of(api, run));
    record["agents"] = list_of(agents, [](const v1::Agent& each) { return record_of(each); });
    return to_json(record) + "\n";
  }
  // The table of tasks says all there is to say of the others.
  std::erase_if(agents, [](const v1::Agent& each) {
    return !(each.has_terminal() && each.alive()) && each.stale().empty() &&
           mail_of(each).text.empty() && each.seen().source() == sight::SOURCE_PROCESS;
  });
  std::vector<row> rows = agent_rows(agents);
  rows.erase(rows.begin());
  return describe_run(
      api, run, rows.empty() ? "" : "Agents\n" + table_of(rows, palette(STDOUT_FILENO), "  "));
}

struct status_text {
  std::string text;
  /// For standard error.
  std::string remark;
};

result<status_text> render_status(client::client& api, const status_options& options) {
  if (!options.run.empty()) return status_text{STET_TRY(describe_one_run(api, options))};
  overview all = STET_TRY(read_overview(api, options.json && !options.line, !options.line));
  const value counts = count_overview(all);
  if (options.line)
    return status_text{(options.json ? to_json(counts) : status_line(counts)) + "\n"};
  STET_TRY(add_past_runs(api, all));
  if (options.json) return status_text{STET_TRY(status_json_lines(api, all))};
  const std::string table = status_table(api, all);
  const std::string inbox =
      all.in_inbox == 0
          ? ""
          : cat("`stet inbox` has ", counted(all.in_inbox, "request"), " for a person.\n");
  return status_text{
      table,
      cat(table.empty() ? "No run is open; `stet list` shows those that have ended.\n" : "", inbox,
          all.dead_letters == 0
              ? ""
              : cat("`stet mail dead` has ", counted(all.dead_letters, "dead letter"), ".\n"))};
}

result<int> status_command(const status_options& options) {
  const client::endpoint server = STET_TRY(server_of(options));
  client::client api(server, options.watch ? client::client::until(os::interruption())
                                           : client::client::persistence());
  const bool redraws = options.watch && !options.json && is_terminal(STDOUT_FILENO);
  std::optional<std::string> shown;
  do {
    const result<status_text> now = render_status(api, options);
    if (!now) return options.watch && os::interruption().tripped() ? result<int>(0) : now.failure();
    if (shown == now->text + now->remark) continue;
    shown = now->text + now->remark;
    if (redraws) print(options.line ? "\r\x1B[K" : "\x1B[H\x1B[2J");
    print(redraws && options.line ? trim(now->text) : now->text);
    print_progress(now->remark);
  } while (options.watch && !os::interruption().wait(std::chrono::seconds(1)));
  return 0;
}

}  // namespace

void add_status(const syntax& stet) {
  const auto status =
      stet.add("status", "Show all agents and open runs, worst first, or one run", status_command);
  const argument one = status.text("RUN", "", status->run, "The run's id");
  status.flag("--line", status->line, "Only the counts, in one line for a status bar")
      .excludes(one);
  status.flag("--watch", status->watch, "Go on, and show each change");
}

}  // namespace stet::cli
