#include "services/audit/auditor.hpp"

#include <deque>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/forks.hpp"
#include "core/run/holdings.hpp"
#include "formats/definition.hpp"
#include "services/audit/gist.hpp"

namespace stet::audit {
namespace {

constexpr std::uint32_t newest_format = 1;

/// What a parent's events say that its child begins with.
struct birth {
  std::string definition;
  std::string base;
  std::string effects;
  std::string editors;
};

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
  if (event.sequence() != at + 1 || event.stream() != run::stream_of(run) ||
      event.has_run_started() != (at == 0))
    return invalid("it does not belong at this place of this run");
  if (event.time_us() < before.time_us()) return invalid("it is earlier than the event before it");
  if (at > 0 && before.inherited_from() != event.inherited_from() && !event.has_run_forked())
    return invalid("inherited events can end only in a fork");
  return {};
}

}  // namespace

/// The audit of one run. Each step fails with what is wrong at `at_`.
class auditor::review {
 public:
  review(auditor& by, findings& found, std::string run, history events, std::size_t depth = 0)
      : by_(by),
        found_(found),
        id_(std::move(run)),
        events_(std::move(events)),
        depth_(depth),
        run_(by.books_, events_.front().event(), by.bounds_),
        named_([this](const std::string& digest) { return by_.books_.fetch(digest); }) {}

  /// Fails only if the archive cannot be asked.
  status carry_out(const std::optional<birth>& born) {
    const std::size_t place = found_.runs.size();
    found_.runs.push_back(id_);
    found_.histories.emplace_back();
    status checked = check(born);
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
  archive& shelf() const { return by_.books_.shelf(); }
  const run::state& state() const { return run_.state(); }
  const v1::Event& event() const { return events_[at_].event(); }

  bool is_mid_result() const { return !due_.empty() && run::completes_a_result(due_.front()); }
  bool is_cut() const { return may_be_cut_ && state().head->yielded() && !is_mid_result(); }

  status check(const std::optional<birth>& born) {
    for (at_ = 0; at_ < events_.size(); ++at_) {
      STET_TRY(check_link(events_, at_, id_));
      is_erased_ = is_erased_ || event().has_run_erased();
    }
    found_.checked.events += events_.size();
    if (is_erased_) found_.erased.push_back(id_);
    kind_ = "artifact";
    STET_TRY(check_artifacts());
    kind_ = "rule";
    at_ = 0;
    if (const v1::RunStarted& started = event().run_started();
        born && (started.definition() != born->definition || started.base() != born->base))
      return invalid("its parent started it with another workflow, or on another subject");
    if (const v1::RunStarted& started = event().run_started();
        born && (join(started.terms().effects()) != born->effects ||
                 join(started.lineage().editors()) != born->editors))
      return invalid("its parent started it with other allowed effects, or other editors");
    for (; at_ < events_.size(); ++at_) STET_TRY(check_event());
    at_ = events_.size() - 1;
    if (due_.empty() || is_cut() || !event().inherited_from().empty()) return {};
    return invalid("the log ends here, but the rules go on to ", title_of(due_.front()));
  }

  status read_whole(std::vector<std::string> digests) {
    std::erase_if(digests, [&](const std::string& each) { return by_.whole_.contains(each); });
    STET_TRY(shelf().read(digests, [](std::size_t, std::string_view, bool) { return status(); }));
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
    if (!is_erased_ && is_ruled(event())) STET_TRY(check_against_rules());
    if (event().has_child_started() && is_own_child())
      STET_TRY(check_child(event().child_started()));
    run_.relive(event(), at_ + 1 < events_.size() && events_[at_ + 1].event().has_run_forked());
    return {};
  }

  status check_against_rules() {
    const bool is_cause = due_.empty();
    status agrees = is_cause ? derive_from_here() : match_next();
    if (!agrees && is_cause && only_stops_work(event(), state())) {
      due_.clear();
      return {};
    }
    found_.checked.transitions += event().has_transitioned() ? 1 : 0;
    found_.checked.verdicts += event().has_judged() ? 1 : 0;
    found_.checked.evidence += event().has_evidence_recorded() ? 1 : 0;
    return agrees;
  }

  status derive_from_here() {
    auto [made, is_unprompted] = STET_TRY(derive(run_, by_.books_, events_, at_, kin_));
    may_be_cut_ = is_unprompted;
    if (!made.verdict) return invalid("the rules refuse it: ", made.verdict.failure().message);
    run_.store(std::move(made.artifacts));
    for (v1::Event& each : made.events) {
      if (is_ruled(each)) due_.push_back(std::move(each));
    }
    // A move came between two batches of tasks, and did not wait for the next.
    const auto is_scheduling = [](const v1::Event& each) {
      return each.has_task_queued() || each.has_child_started() || each.has_task_finished() ||
             each.has_task_requeued();
    };
    if (state().head->yielded() && !is_scheduling(event()) && !may_be_cut_)
      due_.erase(due_.begin(), std::ranges::find_if_not(due_, is_scheduling));
    if (due_.empty()) return invalid("nothing before it leads to that");
    STET_TRY(match_next());
    if (made.flow) run_.go_by(made.flow);
    return {};
  }

  status match_next() {
    if (const auto other = STET_TRY(difference(event(), due_.front(), run_)))
      return invalid(*other);
    due_.pop_front();
    return {};
  }

  /// One that had not reported where the run was forked stayed with the source.
  bool is_own_child() const {
    const auto reports = [&](const auto& each) {
      return each.event().has_task_finished() &&
             each.event().by().name() == event().child_started().run();
    };
    return event().inherited_from().empty() ||
           std::ranges::any_of(std::views::drop(events_, at_), reports);
  }

  /// The source may not be at hand, and another run may have its id.
  status check_source(const v1::ForkPoint& point) const {
    const result<history> source = shelf().history_of(point.run());
    if (!source && source.failure().code != errc::not_found) return source.failure();
    if (!source || source->empty() ||
        source->front().event().run_started().salt() !=
            events_.front().event().run_started().salt())
      return {};
    if (point.sequence() - 1 < source->size() &&
        (*source)[point.sequence() - 1].hash() == point.hash())
      return {};
    return invalid("its source `", point.run(), "` has no such event");
  }

  status check_child(const v1::ChildStarted& started) {
    if (depth_ >= workflow::deepest_child) return invalid("its child lies deeper than any can");
    result<history> events = shelf().history_of(started.run());
    // It may be yet to start, or have been refused. Then it has no end for this run to cite.
    if (events ? events->empty() : events.failure().code == errc::not_found) return {};
    const v1::Subject& subject = state().place->subject();
    const v1::Definition own = STET_TRY(by_.books_.definition(state().origin->definition()));
    review child(by_, found_, started.run(), STET_TRY(std::move(events)), depth_ + 1);
    child.kin_.failures.emplace(started.failures().begin(), started.failures().end());
    STET_TRY(child.carry_out(
        birth{digest_of(formats::definition_of_child(own, started.file()).SerializeAsString()),
              subject.mended().empty() ? subject.digest() : subject.mended(),
              join(state().origin->terms().effects()), join(started.lineage().editors())}));
    if (found_.first_fault) return invalid("its child does not hold");
    if (!is_erased_ && !child.is_erased_) STET_TRY(check_input(started, child));
    if (!child.state().ended()) return {};
    v1::Letter::Report& report = kin_.children[started.run()];
    *report.mutable_end() = child.state().place->end();
    *report.mutable_work() = run::work_of(child.state());
    return {};
  }

  /// Defaults may have been added to it.
  status check_input(const v1::ChildStarted& started, const review& child) const {
    const value given = STET_TRY(run_.open(started.input()));
    const value taken = STET_TRY(run_.open(child.state().origin->input()));
    for (const auto& [name, each] : given.fields_or_none()) {
      if (!each.is_null() && taken[name] != each)
        return invalid("its child has another input `", name, "`");
    }
    return {};
  }

  auditor& by_;
  findings& found_;
  const std::string id_;
  history events_;
  const std::size_t depth_;
  past_run run_;
  run::holdings named_;
  kin kin_;
  /// What the rules have made of the latest cause, and the log has yet to show.
  std::deque<v1::Event> due_;
  bool may_be_cut_ = false;
  std::size_t at_ = 0;
  std::string kind_ = "chain";
  bool is_erased_ = false;
};

result<findings> auditor::audit(const std::string& run) {
  history events = STET_TRY(books_.shelf().history_of(run));
  if (events.empty() || !run::is_run_id(run)) return run::no_such_run(run);
  findings found{.head = events.back().hash()};
  STET_TRY(review(*this, found, run, std::move(events)).carry_out(std::nullopt));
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
