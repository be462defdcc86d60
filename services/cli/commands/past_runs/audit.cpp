// `stet audit`.

#include "base/digest.hpp"
#include "services/audit/audit_pool.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/git/attestation.hpp"
#include "services/cli/commands/past_runs/export_and_import.hpp"
#include "services/cli/remote/agents.hpp"

namespace stet::cli {
namespace {

struct audit_options : common_options, run_filter {
  std::string file;
  std::string key;
  std::string head;
  std::string commit;
  bool all = false;
};

cell result_of(const audit::findings& found) {
  if (found.first_fault) return {"broken", tone::bad};
  return found.erased.empty() ? cell{"holds", tone::good} : cell{"erased", tone::wary};
}

std::vector<std::string> waived_in(const run::state& run) {
  std::vector<std::string> claims;
  for (const v1::Waiver& each : run::waivers_of(run)) claims.push_back(each.claim());
  return claims;
}

value::map record_of_audit(const audit::findings& found, const std::string& key) {
  const auto& [events, artifacts, transitions, verdicts, evidence] = found.checked;
  const run::state& run = found.state;
  value fault;
  if (const auto& first = found.first_fault)
    fault = value::map{{"run", or_null(first->run)},
                       {"sequence", first->sequence == 0 ? value() : first->sequence},
                       {"kind", first->kind},
                       {"message", valid_utf8(first->message)}};
  return {{"id", found.runs.empty() ? value() : found.runs.front()},
          {"result", result_of(found).text},
          {"outcome", or_null(word(run.place->end().outcome()))},
          {"workflow", or_null(run.origin->workflow())},
          {"contract", or_null(run.contract())},
          {"subject", or_null(run.place->subject().digest())},
          {"amended", run.place->has_amendment()},
          {"waived", list_of(waived_in(run))},
          {"forked_from", or_null(run.origin->fork().run())},
          {"head", or_null(found.head)},
          {"key", or_null(hex(key))},
          {"fault", fault},
          {"runs", list_of(found.runs)},
          {"erased", list_of(found.erased)},
          {"absent_baselines", list_of(found.absent_baselines)},
          {"limits", list_of(found.limits)},
          {"checked", value::map{{"events", events},
                                 {"artifacts", artifacts},
                                 {"transitions", transitions},
                                 {"verdicts", verdicts},
                                 {"evidence", evidence}}}};
}

std::vector<row> account_of(const audit::findings& found) {
  const auto& [events, artifacts, transitions, verdicts, evidence] = found.checked;
  const run::state& run = found.state;
  if (!run.exists()) {
    const std::string as_recorded =
        cat("; ", found.unchecked_events, " have no cause, and stand as recorded");
    return {{{"chain"}, {cat(counted(events, "event"), ", unbroken")}},
            {{"rules"},
             {cat(counted(events - found.unchecked_events, "event"), ", derived again",
                  found.unchecked_events > 0 ? as_recorded : "")}},
            {{"head"}, {found.head}}};
  }
  const std::vector<std::string> waived = waived_in(run);
  std::vector<row> rows = {
      {{"workflow"},
       {cat(run.origin->workflow(), run.origin->has_fork() ? ", forked from " : "",
            run.origin->fork().run())}},
      {{"contract"},
       {run.contract().empty()
            ? "none"
            : cat(short_digest(run.contract()), run.place->has_amendment() ? ", as amended" : "")}},
      {{"subject"}, {std::string(short_digest(run.place->subject().digest()))}},
      {{"outcome"},
       {cat(run.ended() ? word(run.place->end().outcome()) : "none yet",
            waived.empty() ? "" : ", with a waiver of ", join(waived),
            run.place->erased() ? ", as recorded" : "")}},
      {{"chain"},
       {cat(counted(events, "event"),
            found.runs.size() > 1 ? cat(" of ", found.runs.size(), " runs") : "", ", unbroken")}},
      {{"artifacts"}, {cat(artifacts, ", whole")}}};
  if (found.erased.size() < found.runs.size()) {
    rows.push_back({{"rules"},
                    {cat(counted(transitions, "transition"), " and ", counted(verdicts, "verdict"),
                         ", derived again")}});
    rows.push_back({{"evidence"}, {cat(counted(evidence, "piece"), ", read again")}});
  }
  if (!found.erased.empty())
    rows.push_back(
        {{"erased", tone::wary},
         {first_few(found.erased) + ": only the chain and the workflow are left to check"}});
  if (!found.absent_baselines.empty())
    rows.push_back({{"unchecked", tone::wary},
                    {cat("comparisons with ", first_few(found.absent_baselines),
                         ", whose measurements are not here")}});
  if (!found.limits.empty())
    rows.push_back({{"limits", tone::wary}, {plain_line(first_few(found.limits))}});
  rows.push_back({{"head"}, {found.head}});
  return rows;
}

int report(const audit_options& given, const audit::findings& found, const std::string& key = "") {
  const palette paint(STDOUT_FILENO);
  const cell verdict = result_of(found);
  std::vector<row> rows =
      found.first_fault ? std::vector<row>{{{describe(*found.first_fault)}}} : account_of(found);
  if (!given.commit.empty() && !found.first_fault)
    rows.push_back({{"commit"}, {cat(plain_line(given.commit), " has the accepted tree")}});
  if (!key.empty() && !found.first_fault)
    rows.push_back(
        {{"signed by"}, {hex(key) + (given.key.empty() ? " (compare it, or pass --key)" : "")}});
  const std::string title =
      found.runs.empty()
          ? plain_line(given.file)
          : (stream::is_run(found.runs.front()) ? "Run " : "Stream ") + found.runs.front();
  print_document(given, record_of_audit(found, key),
                 cat(paint(tone::bold, title), ": ", paint(verdict.how, verdict.text), "\n",
                     table_of(rows, paint, "  ")));
  return found.first_fault ? 1 : 0;
}

/// A run that has ended can still be pinned, or deliver its letters, so any hash from its end on
/// counts.
void check_head(const std::string& head, audit::findings& found) {
  if (head.empty() || found.first_fault) return;
  for (const auto& each : std::views::reverse(found.histories.front())) {
    if (each.hash() == head) return;
    if (each.event().has_run_ended() || !found.state.ended()) break;
  }
  found.first_fault =
      audit::fault{.kind = "head",
                   .message = cat("its log ends in ", found.head, ", and not in the given hash")};
}

status check_commit(const std::string& revision, audit::archive& past, audit::findings& found) {
  if (revision.empty() || found.first_fault) return {};
  const auto home = STET_TRY(workspace::repository::find(STET_TRY(os::full_path("."))));
  const std::string why =
      STET_TRY(why_not_proved(past, found, home, STET_TRY(home.commit_named(revision))));
  if (!why.empty()) found.first_fault = audit::fault{.kind = "commit", .message = why};
  return {};
}

/// Audits the team's streams that are no run's, as far as the caller may read them. It prints those
/// that are broken, and gives whether none is.
result<bool> audit_other_streams(const audit_options& given, client::client& api) {
  const std::set<std::string> ids = STET_TRY(other_stream_ids(api));
  const std::unique_ptr<audit::archive> past = audit::archive_of(api);
  audit::auditor checking(*past, api.server().bounds());
  bool all_hold = true;
  for (const std::string& id : ids) {
    const result<audit::findings> found = checking.audit(id);
    if (!found && found.failure().code != errc::not_found &&
        found.failure().code != errc::permission_denied)
      return found.failure();
    if (found && found->first_fault) all_hold = report(given, *found) == 0;
  }
  return all_hold;
}

result<int> sweep(const audit_options& given, v1::ListRequest request) {
  client::client api = STET_TRY(connect_to(given));

  request.set_only_ids(true);
  std::map<std::string, std::size_t> counts;
  std::uint64_t events = 0;
  audit::audit_pool checking(api, [&](const audit::findings& found) {
    ++counts[result_of(found).text];
    events += found.checked.events;
    if (given.json || found.first_fault) report(given, found);
  });
  // A child is audited with its parent, unless it was imported without.
  std::pair<std::string, bool> last_parent;
  STET_TRY(each_run(api, request, 0, [&](const v1::Run& run) -> status {
    if (run::root_of(run.id()) == run.id() || !request.workflow().empty())
      return checking.add(run.id());
    if (const std::string parent = std::string(run::parent_of(run.id()));
        parent != last_parent.first) {
      const result<v1::Run> found = get_run(api, parent);
      if (!found && found.failure().code != errc::not_found) return found.failure();
      last_parent = {parent, static_cast<bool>(found)};
    }
    return last_parent.second ? status() : checking.add(run.id());
  }));
  STET_TRY(checking.finish());
  if (!given.json)
    print(cat(counted(counts["holds"] + counts["erased"] + counts["broken"], "run"), " with ",
              counted(events, "event"), ": ", counts["holds"], " holding, ", counts["erased"],
              " erased, ", counts["broken"], " broken\n"));
  const bool others_hold = !given.all || STET_TRY(audit_other_streams(given, api));
  return counts["broken"] == 0 && others_hold ? 0 : 1;
}

result<int> audit_command(const audit_options& given) {
  const v1::ListRequest several = STET_TRY(list_request_for(given));
  if (given.file.empty() != (given.all || several.ByteSizeLong() > 0))
    return invalid(
        "either name a run or a bundle, or choose runs with --all, --since, --until or --workflow");
  if (given.file.empty()) return sweep(given, several);
  const std::string head = hex(audit::from_hex(given.head).value_or(""));
  if (!given.head.empty() && head.empty())
    return invalid("--head takes the 64 hex digits that `stet audit` and `stet export` print");

  audited_bundle done;

  if (names_bundle(given.file)) {
    done = STET_TRY(audit_bundle(given.file, given.key));
    if (done.file) STET_TRY(check_commit(given.commit, *done.file, done.found));
  } else {
    if (!given.key.empty()) return invalid("--key is for a bundle, and ", given.file, " is none");
    client::client api = STET_TRY(connect_to(given));
    const std::unique_ptr<audit::archive> past = audit::archive_of(api);
    done.found =
        STET_TRY(audit::auditor(*past, api.server().bounds()).audit(valid_utf8(given.file)));
    STET_TRY(check_commit(given.commit, *past, done.found));
  }
  check_head(head, done.found);
  const int code = report(given, done.found, done.key);
  // One forged event could erase a run, so a gate must not take it for one that holds.
  constexpr int withheld = 11;
  return code == 0 && !done.found.erased.empty() ? withheld : code;
}

}  // namespace

void add_audit(const syntax& stet) {
  const auto audit = stet.add(
      "audit", "Derive a run again from its facts; exit 1 if anything differs", audit_command);
  const argument one =
      audit.text("RUN|BUNDLE", "", audit->file, "A run's id, or a file that `export` wrote");
  audit.flag("--all", audit->all, "All of the team's runs").excludes(one);
  add_period(audit, *audit);
  audit.text("--workflow", "NAME", audit->workflow, "Only this workflow's runs");
  audit
      .text("--key", "KEY", audit->key,
            "The public key that must have signed the bundle: hex, or a file")
      .needs(one);
  audit.text("--head", "HASH", audit->head, "The hash that the run's log must end in").needs(one);
  audit
      .text("--commit", "REV", audit->commit,
            "A commit here, on exactly whose tree it must be accepted")
      .needs(one);
}

}  // namespace stet::cli
