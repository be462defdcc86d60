#include "services/audit/auditor.hpp"

#include <deque>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/fork/fork.hpp"
#include "core/stream/artifact_references.hpp"
#include "services/audit/event_comparison.hpp"
#include "services/audit/released_logs.hpp"

namespace stet::audit {
namespace {

constexpr std::uint32_t newest_format = 1;

status check_link(const history& events, std::size_t at, const std::string& run) {
  const v1::Event& event = events[at].event();
  const v1::Event& before = events[at == 0 ? 0 : at - 1].event();
  if (hex(sha256(at == 0 ? "" : unhex(events[at - 1].hash()), events[at].stored())) !=
      events[at].hash())
    return invalid("the hash chain breaks here, so the log was changed or damaged");
  const std::uint32_t rules =
      std::max(event.run_started().rules(), event.run_forked().origin().rules());
  if (event.format() > newest_format || rules > newest_rules ||
      event.type_case() == v1::Event::TYPE_NOT_SET)
    return fail(errc::unimplemented, "event ", at + 1, " of `", run,
                "` is of a newer Stet; upgrade this one");
  if (event.sequence() != at + 1 || event.stream() != stream::name_in_log(run) ||
      event.has_run_started() != (at == 0 && stream::is_run(run)))
    return invalid("it does not belong at this place of this run");
  if ((!event.inherited_from().empty() || event.has_run_forked()) && !stream::is_run(run))
    return invalid("only a run can inherit");
  if (event.time_us() < before.time_us()) return invalid("it is earlier than the event before it");
  if (at > 0 && before.inherited_from() != event.inherited_from() && !event.has_run_forked())
    return invalid("inherited events can end only in a fork");
  return {};
}

}  // namespace

/// The audit of one stream. Each step fails with what is wrong at `at_`.
class auditor::review {
 public:
  review(auditor& by, findings& found, std::string run, history events, std::size_t depth = 0)
      : by_(by),
        found_(found),
        id_(std::move(run)),
        events_(std::move(events)),
        depth_(depth),
        run_(by.cache_, events_.front().event(), by.bounds_),
        named_([this](const std::string& digest) { return by_.cache_.fetch(digest); }) {}

  /// Fails only if the archive cannot be asked.
  status carry_out() {
    const std::size_t place = found_.runs.size();
    found_.runs.push_back(id_);
    found_.histories.emplace_back();
    status checked = check();
    if (!checked && !is_damage(checked.failure())) return checked;
    if (!checked && !found_.first_fault) {
      const std::string title = kind_ == "rule" ? title_of(event()) + ": " : "";
      found_.first_fault = fault{id_, at_ + 1, kind_, title + checked.failure().message};
    }
    found_.absent_baselines.merge(run_.absent_baselines);
    std::ranges::move(run_.baselines, std::back_inserter(found_.baselines));
    if (depth_ == 0) found_.state = state();
    found_.histories[place] = std::move(events_);
    return {};
  }

 private:
  archive& source() const { return by_.cache_.source(); }
  const run::state& state() const { return run_.state(); }
  const v1::Event& event() const { return events_[at_].event(); }

  bool is_mid_result() const { return !due_.empty() && run::completes_a_result(due_.front()); }
  bool is_cut() const { return may_be_cut_ && state().head->yielded() && !is_mid_result(); }

  status check() {
    for (at_ = 0; at_ < events_.size(); ++at_) {
      STET_TRY(check_link(events_, at_, id_));
      is_erased_ = is_erased_ || event().has_run_erased();
    }
    found_.checked.events += events_.size();
    if (is_erased_) found_.erased.push_back(id_);
    kind_ = "artifact";
    STET_TRY(check_artifacts());
    kind_ = "rule";
    for (at_ = 0; at_ < events_.size(); ++at_) STET_TRY(check_event());
    at_ = events_.size() - 1;
    if (due_.empty() || is_cut() || !event().inherited_from().empty()) return {};
    return invalid("the log ends here, but the rules go on to ", title_of(due_.front()));
  }

  status read_whole(std::vector<std::string> digests) {
    std::erase_if(digests, [&](const std::string& each) { return by_.whole_.contains(each); });
    STET_TRY(source().read(digests, [](std::size_t, std::string_view, bool) { return status(); }));
    by_.whole_.insert(digests.begin(), digests.end());
    return {};
  }

  /// All at once, and only if that fails event by event, to tell where.
  status check_artifacts() {
    std::vector<std::vector<std::string>> by_event;
    std::vector<std::string> all;
    for (at_ = 0; at_ < events_.size(); ++at_) {
      STET_TRY(is_erased_ ? named_.add_workflow(event()) : named_.add(event()));
      std::ranges::copy(by_event.emplace_back(named_.take_new()), std::back_inserter(all));
    }
    if (!read_whole(all)) {
      for (at_ = 0; at_ < events_.size(); ++at_) STET_TRY(read_whole(by_event[at_]));
    }
    std::ranges::move(all, std::back_inserter(found_.artifacts));
    return {};
  }

  status check_event() {
    // A batch that was full left the rest to the next, which may have come to something else.
    const bool is_new_batch = at_ > 0 && (event().time_us() != events_[at_ - 1].event().time_us() ||
                                          !event().request_id().empty());
    if ((is_new_batch && is_cut()) || (event().has_run_forked() && !is_mid_result())) due_.clear();
    if (event().has_run_forked() && event().run_forked().origin().rules() < state().origin->rules())
      return invalid("a fork cannot go back to older rules");
    if (event().has_run_forked()) STET_TRY(check_source(event().run_forked().origin().fork()));
    if (event().has_run_erased() && !state().ended()) return invalid("the run has not ended");
    if (event().has_run_forked()) run_.inherit(events_, at_);
    if (!is_erased_) STET_TRY(check_against_rules());
    if (!is_erased_ && event().task_finished().end().reuse().has_result())
      STET_TRY(check_reused_result(event().task_finished()));
    run_.replay_event(event());
    if (event().has_run_ended() && state().is_child())
      report_ = own_letter(&v1::Letter::has_report).report();
    return event().has_child_started() && is_own_child()
               ? check_child(event().child_started().run())
               : status();
  }

  /// The letter of some kind that the latest event has written.
  const v1::Letter& own_letter(bool (v1::Letter::*is_wanted)() const) const {
    for (const auto& letter : state().outbox.starting_with(stream::sortable(at_ + 1) + " ")) {
      if ((*letter.*is_wanted)()) return *letter;
    }
    return v1::Letter::default_instance();
  }

  status check_against_rules() {
    run_.enter(event());
    if (event().has_cause() && due_.empty()) {
      STET_TRY(decide_again());
    } else if (event().has_cause()) {
      return invalid("the rules give ", title_of(due_.front()), " here");
    } else if (due_.empty() || !has_cause_) {
      return check_without_cause();
    }
    return match_next();
  }

  /// A fork can inherit the first events of a commit, and not those that tell its command.
  bool is_cut_by_fork(const commit& recorded) const {
    const std::size_t next = at_ + recorded.size();
    return !event().inherited_from().empty() &&
           (next == events_.size() || events_[next].event().has_run_forked());
  }

  bool lets_no_work_count(const commit& recorded) const {
    for (std::size_t place = 0; place < recorded.size(); ++place) {
      const v1::Event& each = recorded[place];
      if (bears_on_outcome(each) && !each.has_edit_kept() && !each.has_child_stopped() &&
          !only_stops_work(each, state()))
        return false;
    }
    return true;
  }

  status decide_again() {
    const commit recorded(events_, at_);
    has_cause_ = true;
    may_be_cut_ = false;
    if (!recorded.cause().limits().empty()) found_.limits.insert(recorded.cause().limits());
    if (is_cut_by_fork(recorded) && lets_no_work_count(recorded)) {
      for (std::size_t place = 0; place < recorded.size(); ++place) due_.push_back(recorded[place]);
      return {};
    }
    const aggregates::command command =
        STET_TRY(command_reader(run_, by_.cache_, family_, recorded).read());
    aggregates::decision made = STET_TRY(run_.decide_again(command, recorded));
    // A refusal has events of its own if it is recorded, as for an ignored signal.
    const bool is_recorded =
        !made.events.empty() && made.events.front().type_case() == event().type_case();
    if (!made.verdict && !is_recorded)
      return invalid("the rules refuse it: ", made.verdict.failure().message);
    return expect(made);
  }

  status expect(aggregates::decision& made) {
    run_.store(std::move(made.artifacts));
    due_.assign(std::move_iterator(made.events.begin()), std::move_iterator(made.events.end()));
    next_flow_ = made.flow;
    return due_.empty() ? invalid("nothing before it leads to that") : status();
  }

  status check_without_cause() {
    if (has_cause_ || std::max(state().origin->rules(), origin_in(event()).rules()) > 1)
      return invalid("nothing before it leads to that");
    if (!stream::is_run(id_)) ++found_.unchecked_events;
    if (!stream::is_run(id_) || !bears_on_outcome(event())) return {};
    const bool is_cause = due_.empty();
    status agrees = is_cause ? derive_from_here() : status();
    if (agrees) {
      take_unrecorded(due_.front(), event());
      agrees = match_next();
    }
    if (agrees || !is_cause || !only_stops_work(event(), state())) return agrees;
    due_.clear();
    return {};
  }

  status derive_from_here() {
    auto [made, is_unprompted] =
        STET_TRY(derive_without_cause(run_, by_.cache_, family_, commit(events_, at_)));
    may_be_cut_ = is_unprompted;
    if (!made.verdict) return invalid("the rules refuse it: ", made.verdict.failure().message);
    std::erase_if(made.events, std::not_fn(bears_on_outcome));
    // A move came between two batches of tasks, and did not wait for the next.
    const auto is_scheduling = [](const v1::Event& each) {
      return each.has_task_queued() || each.has_child_started() || each.has_task_finished() ||
             each.has_task_requeued();
    };
    if (state().head->yielded() && !is_scheduling(event()) && !may_be_cut_)
      made.events.erase(made.events.begin(), std::ranges::find_if_not(made.events, is_scheduling));
    return expect(made);
  }

  status match_next() {
    const auto fetch = [this](const std::string& digest) { return run_.fetch(digest); };
    if (const auto other = STET_TRY(difference(event(), due_.front(), fetch)))
      return invalid(*other);
    due_.pop_front();
    found_.checked.transitions += event().has_transitioned() ? 1 : 0;
    found_.checked.verdicts += event().has_judged() ? 1 : 0;
    found_.checked.evidence += event().has_evidence_recorded() ? 1 : 0;
    if (next_flow_ &&
        (event().has_plan_adopted() || event().has_contract_amended() || event().has_run_forked()))
      run_.go_by(next_flow_);
    return {};
  }

  /// One that had not reported where the run was forked stayed with the source.
  bool is_own_child() const {
    const auto reports = [&](const auto& each) {
      return (each.event().has_task_finished() || each.event().has_child_stopped()) &&
             each.event().by().name() == event().child_started().run();
    };
    return event().inherited_from().empty() ||
           std::ranges::any_of(std::views::drop(events_, at_), reports);
  }

  /// Empty if that run is not at hand, or another has its id.
  result<history> history_of(const std::string& run, const std::string& salt) const {
    result<history> found = source().history_of(run);
    const bool is_absent = found
                               ? found->empty() || origin_in(found->front().event()).salt() != salt
                               : found.failure().code == errc::not_found;
    return is_absent ? history() : std::move(found);
  }

  status check_source(const v1::ForkPoint& point) const {
    const history source =
        STET_TRY(history_of(point.run(), events_.front().event().run_started().salt()));
    if (source.empty() || (point.sequence() - 1 < source.size() &&
                           source[point.sequence() - 1].hash() == point.hash()))
      return {};
    return invalid("its source `", point.run(), "` has no such event");
  }

  /// The run that is named must itself have run this command on this base, with these reports.
  status check_reused_result(const v1::TaskFinished& own) {
    const v1::Reuse::Origin& origin = own.end().reuse().result();
    const history other = STET_TRY(history_of(origin.run(), origin.salt()));
    if (other.empty()) {
      found_.absent_baselines.insert(origin.run());
      return {};
    }
    const auto ran_the_same = [&](const auto& each) {
      const v1::TaskQueued& theirs = each.event().task_queued();
      const v1::TaskQueued& ours = state().tasks[own.task()].queued();
      return theirs.task() == own.task() && theirs.visit() == 0 &&
             theirs.brief().SerializeAsString() == ours.brief().SerializeAsString() &&
             theirs.brief_artifact().digest() == ours.brief_artifact().digest();
    };
    const auto found_the_same = [&](const auto& each) {
      const v1::TaskFinished& theirs = each.event().task_finished();
      return theirs.task() == own.task() && theirs.visit() == 0 &&
             theirs.end().ending() == v1::ENDING_EXITED && theirs.end().exit_code() == 0 &&
             !theirs.end().reuse().has_result() && theirs.artifacts() == own.artifacts();
    };
    if (other.front().event().run_started().base() == state().origin->base() &&
        std::ranges::any_of(other, ran_the_same) && std::ranges::any_of(other, found_the_same))
      return {};
    return invalid("the run `", origin.run(), "` made no such measurement of this base");
  }

  status check_child(const std::string& id) {
    if (depth_ >= workflow::deepest_child) return invalid("its child lies deeper than any can");
    result<history> events = source().history_of(id);
    // It may be yet to start, or have been refused. Then it has no end for this run to cite.
    if (events ? events->empty() : events.failure().code == errc::not_found) return {};
    review child(by_, found_, id, STET_TRY(std::move(events)), depth_ + 1);
    child.family_ = {own_letter(&v1::Letter::has_start).start(), is_erased_};
    STET_TRY(child.carry_out());
    if (found_.first_fault) return invalid("its child does not hold");
    if (child.report_) family_.reports[id] = *child.report_;
    return {};
  }

  auditor& by_;
  findings& found_;
  const std::string id_;
  history events_;
  const std::size_t depth_;
  past_stream run_;
  stream::artifact_closure named_;
  family family_;
  /// What the rules have made of the latest cause, and the log has yet to show.
  std::deque<v1::Event> due_;
  /// Whether any commit so far has had a cause, as all later ones then must.
  bool has_cause_ = false;
  bool may_be_cut_ = false;
  /// The workflow from the event on that changes it.
  workflow::model_ptr next_flow_;
  /// What a child told its parent when it ended.
  std::optional<v1::Letter::Report> report_;
  std::size_t at_ = 0;
  std::string kind_ = "chain";
  bool is_erased_ = false;
};

result<findings> auditor::audit(const std::string& run) {
  history events = STET_TRY(cache_.source().history_of(run));
  if (events.empty()) return stream::no_such_stream(run);
  findings found{.head = events.back().hash()};
  STET_TRY(review(*this, found, run, std::move(events)).carry_out());
  for (const v1::Event& each : found.baselines) {
    if (const v1::Artifact* samples = artifact_of(each.evidence_recorded().evidence().samples()))
      found.artifacts.push_back(samples->digest());
  }
  std::ranges::sort(found.artifacts);
  found.artifacts.erase(std::ranges::unique(found.artifacts).begin(), found.artifacts.end());
  found.checked.artifacts = found.artifacts.size();
  return found;
}

}  // namespace stet::audit
