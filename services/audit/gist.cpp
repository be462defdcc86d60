#include "services/audit/gist.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"

namespace stet::audit {
namespace {

/// What matters of an event, as named facts.
class gist {
 public:
  struct fact {
    std::string name;
    std::string text;
    /// In place of the text. It points into the event.
    const v1::Payload* payload = nullptr;
  };

  explicit gist(const v1::Event& event) {
    facts.reserve(16);
    add("sender", word(event.by().kind()));
    add("sender's role", event.by().role());
    switch (event.type_case()) {
      case v1::Event::kRunStarted: take(event.run_started()); break;
      case v1::Event::kRunForked: take(event.run_forked()); break;
      case v1::Event::kRunEnded: take(event.run_ended()); break;
      case v1::Event::kTransitioned: take(event.transitioned()); break;
      case v1::Event::kWaitBegan: take(event.wait_began()); break;
      case v1::Event::kTaskQueued: take(event.task_queued()); break;
      case v1::Event::kTaskRequeued: add("task", event.task_requeued().task()); break;
      case v1::Event::kTaskFinished: take(event.task_finished()); break;
      case v1::Event::kAttemptStarted: take(event.attempt_started()); break;
      case v1::Event::kAttemptAbandoned: take(event.attempt_abandoned()); break;
      case v1::Event::kFanBegan: take(event.fan_began()); break;
      case v1::Event::kChildStarted: take(event.child_started()); break;
      case v1::Event::kPlanAdopted: take(event.plan_adopted()); break;
      case v1::Event::kSubjectChanged: take(event.subject_changed()); break;
      case v1::Event::kEvidenceRecorded: take(event.evidence_recorded().evidence()); break;
      case v1::Event::kClaimFailed: take(event.claim_failed().failure()); break;
      case v1::Event::kFlakinessSeen: add("claim", event.flakiness_seen().claim()); break;
      case v1::Event::kJudged: take(event.judged().judgment()); break;
      case v1::Event::kQuestionAsked: take(event.question_asked().question()); break;
      case v1::Event::kClaimWaived: take(event.claim_waived().waiver()); break;
      case v1::Event::kContractAmended: take(event.contract_amended()); break;
      default: break;
    }
  }

  std::vector<fact> facts;

 private:
  void add(std::string name, std::string text) {
    facts.push_back({std::move(name), std::move(text)});
  }
  void add(std::string name, const v1::Payload& held) {
    facts.push_back({std::move(name), "", &held});
  }
  void flag(std::string name, bool is_set) { add(std::move(name), is_set ? "true" : "false"); }

  /// A list's length, or its names, come before its members, so two gists are aligned as far as
  /// they agree.
  template <class Items, class Name>
  void list(std::string name, const Items& items, Name name_of) {
    add(std::move(name), join(std::views::transform(items, name_of)));
  }

  void take(const google::protobuf::RepeatedPtrField<v1::Variable>& set) {
    list("variables", set, &v1::Variable::name);
    for (const v1::Variable& each : set) add("variable " + each.name(), each.value());
  }

  void take(const google::protobuf::RepeatedPtrField<v1::Check>& guards) {
    list("guards", guards, [](const v1::Check& each) {
      return cat(each.expression(), !each.error().empty() ? " (an error)"
                                    : each.holds()        ? " (true)"
                                                          : " (false)");
    });
  }

  void take(const google::protobuf::RepeatedPtrField<v1::Transitioned::Entry>& path) {
    list("states", path, &v1::Transitioned::Entry::state);
    for (const auto& each : path) {
      add("deadline", cat(each.deadline_us()));
      add("budget", cat(rounded(each.usd_ceiling()), " and ", each.token_ceiling()));
    }
  }

  void take(const v1::RunStarted& started) {
    add("workflow", started.workflow());
    add("contract", started.contract());
    add("definition", started.definition());
    add("base", started.base());
    add("input", started.input());
    add("request", started.request());
    add("deadline", cat(started.deadline_us()));
    flag("hidden files", started.hides());
    take(started.vars());
  }

  void take(const v1::RunForked& forked) {
    take(forked.origin());
    take(forked.path());
    take(forked.subject());
    add("tasks to begin again", join(forked.again()));
    add("changed claims", join(forked.claims()));
    add("changed evidence", join(forked.evidence()));
    add("approvals", join(forked.approvals()));
    add("previous state", forked.previous());
  }

  void take(const v1::RunEnded& ended) {
    add("outcome", word(ended.outcome()));
    add("output", ended.output());
  }

  void take(const v1::Transitioned& move) {
    add("event", move.event());
    add("origin", move.from());
    take(move.guards());
    add("target", move.to());
    add("kept states", cat(move.kept()));
    take(move.entered());
    take(move.set());
    add("data", move.data());
    add("brief", move.brief());
    add("request", move.question());
    add("state that is used up", move.timed_out() + move.overspent());
    // An early log does not say so of a move to `accepted`, where the target implies it.
    flag("approval", move.approves() || move.to() == "accepted");
    flag("withdrawal of approval", move.withdraws());
  }

  void take(const v1::WaitBegan& wait) {
    add("event", wait.event());
    take(wait.guards());
    add("decision", wait.decision());
  }

  void take(const v1::TaskQueued& queued) {
    add("task", queued.task());
    add("visit", cat(queued.visit()));
    add("role", queued.role());
    add("queue", queued.queue());
    flag("wait for a person", queued.held());
    flag("unrepeatable effect", queued.unrepeatable());
    add("subject of its gets", queued.gets_subject());
    take(queued.pairing());
    add("command", join(queued.brief().command(), " "));
    add("input", queued.brief().input_json());
    list("gets", queued.brief().gets(), &v1::Brief::Setting::value);
    list("environment", queued.brief().env(),
         [](const auto& each) { return cat(each.name(), "=", each.value()); });
  }

  void take(const v1::Pairing& pairing) {
    add("pairing", word(pairing.kind()));
    add("pairing's tree", pairing.tree());
    add("pairing's subject", pairing.subject());
    add("cases to rerun", join(pairing.rerun()));
    add("tree to build on", pairing.builds_on());
  }

  void take(const v1::Proof& proof) {
    add("number of trials", cat(proof.trials_size()));
    for (const v1::Proof::Trial& each : proof.trials()) {
      take(each.pairing());
      add("trial", each.cases());
    }
    take(proof.next());
    add("change", proof.change());
    add("cases that failed earlier", join(proof.failed_earlier()));
    add("scratch files", join(proof.pointed_out()));
    flag("base with no case", proof.none_ran());
  }

  void take(const v1::AttemptStarted& started) {
    add("task", started.task());
    add("visit", cat(started.visit()));
    add("attempt", cat(started.attempt()));
    add("subject", started.subject());
  }

  void take(const v1::AttemptAbandoned& abandoned) {
    add("task", abandoned.task());
    flag("wait for a person", abandoned.held());
  }

  void take(const v1::TaskFinished& finished) {
    add("task", finished.task());
    add("visit", cat(finished.visit()));
    add("status", word(finished.status()));
    flag("error", finished.fatal());
    add("output", finished.output());
    add("artifacts", finished.artifacts());
    add("subject of its artifacts", finished.artifacts_subject());
    add("child", finished.child().run());
    add("child's base", finished.child().base());
    add("child's subject", finished.child().subject());
    add("child's editors", join(finished.child().editors()));
    list("child's failures", finished.child().failures(), &v1::Failure::claim);
    flag("unchanged work", finished.unchanged());
    flag("end of a pairing", finished.of_pairing());
    list("evidence", finished.evidence(), &v1::Evidence::name);
    for (const v1::Evidence& each : finished.evidence()) take(each);
  }

  void take(const v1::FanBegan& began) {
    add("task", began.task());
    add("list", began.list());
    add("count", cat(began.fan().count()));
    add("quorum", cat(began.fan().quorum()));
    add("counts",
        cat(began.fan().succeeded(), ", ", began.fan().failed(), ", ", began.fan().skipped()));
  }

  void take(const v1::ChildStarted& started) {
    add("task", started.task());
    add("run", started.run());
    add("workflow", started.file());
    add("input", started.input());
    add("editors", join(started.lineage().editors()));
    list("standing failures", started.failures(), &v1::Failure::claim);
    list("failures below", started.lineage().failures_below(), &v1::Failure::claim);
    add("call", started.call());
  }

  void take(const v1::PlanAdopted& adopted) {
    take(adopted.result());
    add("planned tasks", join(adopted.tasks()));
  }

  void take(const v1::SubjectChanged& changed) {
    take(changed.subject());
    add("editor", changed.editor());
  }

  void take(const v1::Subject& subject) {
    add("subject", subject.digest());
    add("protected paths", join(subject.trespass()));
    add("paths outside the role's", join(subject.strayed()));
    add("mended subject", subject.mended());
    add("confined subject", subject.confined());
  }

  void take(const v1::Evidence& made) {
    add("name", made.name());
    add("task", made.task());
    add("visit", cat(made.visit()));
    add("attempt", cat(made.attempt()));
    add("subject", made.subject());
    list("findings", made.findings(), &v1::Finding::code);
    add("facts", made.facts());
    add("unexplained exit code", cat(made.unexplained_exit()));
    add("cases", made.cases());
    flag("healthy elements", made.partly_healthy());
    take(made.proof());
    add("samples", made.samples());
    list("cohort", made.cohort(), &v1::Label::value);
    add("baseline", word(made.comparison().baseline()));
    flag("inconclusive comparison", made.comparison().inconclusive());
    // With no baseline they are only a reason.
    if (made.comparison().baseline() != v1::Comparison::BASELINE_UNSPECIFIED)
      add("comparison", made.comparison().facts());
  }

  void take(const v1::Failure& failure) {
    add("claim", failure.claim());
    add("subject", failure.subject());
    add("expression", failure.check().expression());
  }

  void take(const v1::Judgment& judged) {
    add("subject", judged.subject());
    add("verdict", word(judged.verdict()));
    add("health", word(judged.health()));
    list("findings", judged.findings(), &v1::Finding::code);
    list("claims", judged.claims(), [](const v1::JudgedClaim& each) {
      return cat(each.name(), each.optional() ? " (optional)" : "", each.at().empty() ? "" : " at ",
                 each.at(), " ", word(each.result()));
    });
    list("claims' expressions", judged.claims(),
         [](const v1::JudgedClaim& each) { return each.check().expression(); });
  }

  void take(const v1::Question& question) {
    add("id", question.id());
    add("kind", word(question.kind()));
    add("role", question.role());
    add("task", question.task());
    add("subject", question.subject());
    list("open events", question.options(), &v1::Question::Option::name);
    take(question.judgment());
  }

  void take(const v1::Waiver& waiver) {
    add("claim", waiver.claim());
    add("subject", waiver.subject());
    add("waiver", cat(waiver.by().name(), " as ", waiver.by().role()));
  }

  void take(const v1::ContractAmended& amended) {
    add("contract", amended.contract());
    add("changed claims", join(amended.claims()));
    add("changed evidence", join(amended.evidence()));
    take(amended.subject());
  }
};

std::string contrast(const std::string& name, const std::string& recorded,
                     const std::string& derived) {
  const auto quoted = [](const std::string& text) {
    return text.empty() ? "none" : cat("`", clip(text, 200), "`");
  };
  return cat(name, ": recorded ", quoted(recorded), ", derived ", quoted(derived));
}

/// Goes down to the first field that differs.
std::string contrast_values(std::string name, value recorded, value derived) {
  while (recorded.fields() != nullptr && derived.fields() != nullptr) {
    const value::map ours = *recorded.fields();
    const auto other = std::ranges::find_if(
        ours, [&](const auto& each) { return each.second != derived[each.first]; });
    if (other == ours.end()) break;
    name += "." + other->first;
    recorded = other->second;
    derived = value(derived[other->first]);
  }
  return contrast(name, show(recorded), show(derived));
}

result<v1::Event> with_brief_in_place(v1::Event event, const run::offline_run& in) {
  v1::TaskQueued& queued = *event.mutable_task_queued();
  if (!queued.has_brief_artifact()) return event;
  const std::string stored = STET_TRY(in.fetch(queued.brief_artifact().digest()));
  if (!queued.mutable_brief()->ParseFromString(stored))
    return invalid("its brief cannot be decoded");
  return event;
}

std::string body_of(const v1::Event& event) {
  const auto* body = v1::Event::descriptor()->FindFieldByNumber(event.type_case());
  return v1::Event::GetReflection()->GetMessage(event, body).SerializeAsString();
}

std::string type_of(const v1::Event& event) {
  return v1::Event::descriptor()->FindFieldByNumber(event.type_case())->name();
}

}  // namespace

bool is_ruled(const v1::Event& event) {
  switch (event.type_case()) {
    case v1::Event::kRunYielded:
    case v1::Event::kSpent:
    case v1::Event::kCeilingReached:
    case v1::Event::kChildStopped:
    case v1::Event::kEditKept:
    case v1::Event::kTasksWanted:
    case v1::Event::kTasksGranted:
    case v1::Event::kLettersDelivered:
    case v1::Event::kSignalIgnored: return false;
    default: return event.type_case() < v1::Event::kIdeaOffered;
  }
}

std::string title_of(const v1::Event& event) {
  const v1::Transitioned& move = event.transitioned();
  if (event.has_transitioned())
    return cat(move.event().empty() ? "the start" : cat("`", move.event(), "`"), " leading to `",
               move.to(), "`");
  if (event.has_judged())
    return cat("the verdict `", word(event.judged().judgment().verdict()), "`");
  if (event.has_run_ended()) return cat("the end `", word(event.run_ended().outcome()), "`");
  const gist about(event);
  const auto named = std::ranges::find_if(about.facts, [](const gist::fact& each) {
    return each.name == "task" || each.name == "claim" || each.name == "name";
  });
  return cat(
      "`", type_of(event), "`",
      named == about.facts.end() || named->text.empty() ? "" : cat(" of `", named->text, "`"));
}

result<std::optional<std::string>> difference(const v1::Event& recorded, const v1::Event& derived,
                                              const run::offline_run& in) {
  if (recorded.type_case() != derived.type_case())
    return cat("the rules give ", title_of(derived), " here");
  if (recorded.task_queued().has_brief_artifact() || derived.task_queued().has_brief_artifact())
    return difference(STET_TRY(with_brief_in_place(recorded, in)),
                      STET_TRY(with_brief_in_place(derived, in)), in);
  if (recorded.by().kind() == derived.by().kind() && recorded.by().role() == derived.by().role() &&
      body_of(recorded) == body_of(derived))
    return std::optional<std::string>();
  const gist ours(recorded);
  const gist theirs(derived);
  for (std::size_t at = 0; at < std::min(ours.facts.size(), theirs.facts.size()); ++at) {
    const auto& [name, text, payload] = ours.facts[at];
    const gist::fact& other = theirs.facts[at];
    // An early log does not record it. It follows from the definition, which is compared.
    if (recorded.has_run_started() && name == "contract" && text.empty()) continue;
    if (text != other.text || name != other.name) return contrast(name, text, other.text);
    if (payload == nullptr || payload->SerializeAsString() == other.payload->SerializeAsString())
      continue;
    // Under other limits, one may be in place and the other an artifact.
    const value left = STET_TRY(in.open(*payload));
    const value right = STET_TRY(in.open(*other.payload));
    if (left != right) return contrast_values(name, left, right);
  }
  return std::optional<std::string>();
}

}  // namespace stet::audit
