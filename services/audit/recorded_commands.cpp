#include "services/audit/recorded_commands.hpp"

#include "base/text.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/run/fleet/children.hpp"
#include "core/stream/cause.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"
#include "formats/definition.hpp"

namespace stet::audit {
namespace {

/// The event has the text, which is wording to the rules.
template <class Request>
Request with_some_text(Request request) {
  request.set_text("text");
  return request;
}

result<value> data_in(const std::string& json) {
  return json.empty() ? value() : parse_json(json, formats::loosest.nesting);
}

run::start start_in(const v1::RunStarted& started) {
  run::start command{.definition = started.definition(),
                     .base = started.base(),
                     .files = started.files(),
                     .source = started.source(),
                     .own_worker = started.own_worker(),
                     .tended = started.tended(),
                     .workers_incomplete = true,
                     .terms = started.terms(),
                     .named = started.named(),
                     .proposal = started.proposal(),
                     .asks_people = started.asks_people(),
                     .rules = rules_of(started.rules())};
  if (started.has_rework()) command.rework = started.rework();
  *command.caller.emplace().mutable_offers() = started.offers();
  *command.caller->mutable_labels() = started.labels();
  return command;
}

}  // namespace

result<aggregates::command> command_reader::read() {
  const v1::Cause& cause = recorded_.cause();
  v1::Command logged;
  if (!logged.ParseFromString(cause.has_command_artifact()
                                  ? STET_TRY(stream_.fetch(cause.command_artifact().digest()))
                                  : cause.command()))
    return invalid("its command cannot be decoded");
  if (!logged.GetReflection()->GetUnknownFields(logged).empty())
    return fail(errc::unimplemented, "event ", recorded_[0].sequence(), " of `",
                recorded_[0].stream(), "` is of a newer Stet; upgrade this one");
  // A fork has cut the sender's event off, and what comes before that is what was due.
  if (sent_.sequence() == 0 && !stream::works_without_sender(logged)) logged.mutable_tick();
  aggregates::command command{
      STET_TRY(read_action(logged)),
      {sent_.by(), sent_.request_id(), sent_.request_digest(), nullptr, caller()}};
  command.envelope.by.clear_role();
  if (sent_.agent_started().has_sponsor())
    command.envelope.sponsor = std::make_shared<v1::Sponsor>(sent_.agent_started().sponsor());
  if (sent_.schedule_set().schedule().has_sponsor())
    command.envelope.sponsor =
        std::make_shared<v1::Sponsor>(sent_.schedule_set().schedule().sponsor());
  return command;
}

result<aggregates::any_action> command_reader::read_action(v1::Command& logged) {
  const auto& labels = sent_.attempt_started().labels();
  const auto& offers = logged.claim().offers();
  const v1::DecideRequest& answer = logged.respond();
  switch (logged.action_case()) {
    case v1::Command::ACTION_NOT_SET: break;
    case v1::Command::kTick: return shared(stream::tick());
    case v1::Command::kReceive: return shared(STET_TRY(read_letter(logged.receive())));
    case v1::Command::kDelivered: return shared(read_delivery(logged.delivered()));
    case v1::Command::kTakeIn:
      if (sent_.by().kind() != v1::Actor::KIND_RUN ||
          !aggregates::is_merged(stream::id_in_log(sent_.stream())))
        return invalid("this stream takes in no events of another log");
      return shared(stream::take_in{sent_});
    case v1::Command::kClaim:
      return run::claim{logged.claim().task(),
                        logged.claim().slots(),
                        {labels.begin(), labels.end()},
                        {offers.begin(), offers.end()}};
    case v1::Command::kFinish: return STET_TRY(read_finish(logged.finish()));
    case v1::Command::kRelease: return run::release{logged.release().interrupted()};
    case v1::Command::kExpire: return run::expire{logged.expire()};
    case v1::Command::kLack: {
      const v1::Gap& gap = logged.lack();
      if (gap.lacks().empty() ||
          !lacking(gap.lacks(), run().tasks[gap.task()].queued().capabilities()).empty())
        return invalid("its task does not require what is said to be lacking");
      return run::lack{gap};
    }
    case v1::Command::kOverflow: return run::overflow();
    case v1::Command::kSignal: {
      const value data = STET_TRY(data_in(logged.signal().data_json()));
      return run::signal{logged.signal().event(), data, STET_TRY(mover())};
    }
    case v1::Command::kRespond: {
      if (sent_.by().kind() != v1::Actor::KIND_USER)
        return invalid("only a person answers a request, and `", sent_.by().name(), "` is none");
      const value data = STET_TRY(data_in(answer.data_json()));
      return shared(inbox::respond{answer.question(),
                                   answer.event(),
                                   answer.reason(),
                                   answer.brief(),
                                   data,
                                   {answer.take().begin(), answer.take().end()},
                                   answer.base(),
                                   answer.tree()});
    }
    case v1::Command::kOfferIdea:
      return shared(ideas::offer_idea{logged.offer_idea(), caller().task});
    case v1::Command::kChangeIdea: return shared(logged.change_idea());
    case v1::Command::kSendMail: return shared(with_some_text(logged.send_mail()));
    case v1::Command::kPopMail: return shared(logged.pop_mail());
    case v1::Command::kSettleMail: return shared(logged.settle_mail());
    case v1::Command::kRedeliverMail: return shared(logged.redeliver_mail());
    case v1::Command::kStopAgent: return shared(logged.stop_agent());
    case v1::Command::kReportAgent: return shared(logged.report_agent());
    case v1::Command::kWitness: return shared(logged.witness());
    case v1::Command::kPromptAgent: return shared(with_some_text(logged.prompt_agent()));
    case v1::Command::kScreen: return shared(logged.screen());
    case v1::Command::kMissAgent: return shared(agent::miss_agent{logged.miss_agent()});
    case v1::Command::kDisownAgent: return shared(agent::disown_agent{logged.disown_agent()});
    case v1::Command::kQueueStep: return shared(logged.queue_step());
  }
  return read_from_event();
}

result<aggregates::any_action> command_reader::read_from_event() {
  switch (sent_.type_case()) {
    case v1::Event::kRunStarted: return STET_TRY(read_start(sent_.run_started()));
    case v1::Event::kRunForked: return STET_TRY(read_fork(sent_.run_forked()));
    case v1::Event::kRunPaused: return run::pause();
    case v1::Event::kRunResumed: return run::resume();
    case v1::Event::kCancelRequested: return run::cancel{sent_.cancel_requested().reason()};
    case v1::Event::kPinChanged:
      return run::pin{sent_.pin_changed().pinned(), sent_.pin_changed().reason()};
    case v1::Event::kContractAmended: return STET_TRY(read_amendment(sent_.contract_amended()));
    case v1::Event::kClaimWaived: {
      const auto sender = STET_TRY(mover());
      return run::waive{sent_.claim_waived().waiver().claim(),
                        sent_.claim_waived().waiver().reason(), "", sender};
    }
    case v1::Event::kTransitioned: {
      const value data = STET_TRY(stream_.open(sent_.transitioned().data()));
      const auto sender = STET_TRY(mover());
      return run::signal{sent_.transitioned().event(), data, sender};
    }
    case v1::Event::kIdeaOffered: {
      v1::Idea idea;
      idea.set_title(sent_.idea_offered().idea().title());
      idea.set_body(sent_.idea_offered().idea().body());
      idea.set_priority(sent_.idea_offered().idea().priority());
      return shared(ideas::offer_idea{std::move(idea), caller().task});
    }
    case v1::Event::kAgentStarted: {
      v1::StartAgentRequest request;
      request.set_agent(sent_.agent_started().agent().address());
      *request.mutable_terminal() = sent_.agent_started().terminal();
      request.set_resumes(sent_.agent_started().resumes());
      return shared(std::move(request));
    }
    case v1::Event::kReviewsSet: {
      v1::SetReviewsRequest request;
      *request.mutable_reviews() = sent_.reviews_set();
      return request;
    }
    case v1::Event::kTeamCreated: {
      v1::CreateTeamRequest request;
      *request.mutable_token() = recorded_.find(v1::Event::kTokenIssued).token_issued().token();
      return request;
    }
    case v1::Event::kTokenIssued: {
      v1::IssueTokenRequest request;
      *request.mutable_token() = sent_.token_issued().token();
      return request;
    }
    case v1::Event::kTokenRevoked: {
      v1::RevokeTokenRequest request;
      request.set_id(sent_.token_revoked().hash());
      request.set_reason(sent_.token_revoked().reason());
      return request;
    }
    case v1::Event::kPolicyApplied:
      return STET_TRY(
          formats::load_policy(sent_.policy_applied().files(), sent_.team(), formats::loosest));
    case v1::Event::kShareSet: return sent_.share_set();
    case v1::Event::kWorkflowPublished: return sent_.workflow_published().workflow();
    case v1::Event::kScheduleSet: return sent_.schedule_set().schedule();
    case v1::Event::kScheduleRemoved: return sent_.schedule_removed();
    case v1::Event::kScheduleFired: return sent_.schedule_fired();
    case v1::Event::kWebhookCalled: return sent_.webhook_called();
    default: return invalid("no command leads to that");
  }
}

stream::caller command_reader::caller() const {
  const std::string& name = sent_.by().name();
  stream::caller found;
  if (sent_.by().kind() == v1::Actor::KIND_TASK)
    found.task = run::attempt_of(run(), run().tasks[name]);
  if (sent_.by().kind() == v1::Actor::KIND_AGENT) {
    found.agent.emplace().set_address(name);
    found.agent->set_incarnation(stream_.any().as<mail::state>().agents[name].incarnation());
  }
  return found;
}

result<std::optional<v1::AttemptId>> command_reader::mover() const {
  const stream::caller found = caller();
  if (found.task || sent_.by().kind() == v1::Actor::KIND_USER) return found.task;
  return invalid("it is sent by neither a person nor a task of the run");
}

std::vector<v1::Failure> command_reader::inherited_failures() const {
  std::vector<v1::Failure> all;
  for (std::size_t next = 1; recorded_[next].has_claim_failed(); ++next)
    all.push_back(recorded_[next].claim_failed().failure());
  return all;
}

result<run::start> command_reader::read_start(const v1::RunStarted& started) {
  if (started.has_lineage() == run::parent_of(stream_.enter(sent_).id).empty())
    return invalid("a child has a lineage, and no other run has");
  run::start command = start_in(started);
  if (family_.start) {
    const v1::Definition parents = STET_TRY(cache_.definition(family_.start->definition()));
    command.definition = digest_of(
        formats::definition_of_child(parents, family_.start->child().file()).SerializeAsString());
    if (command.definition != started.definition())
      return invalid("its parent started it with another workflow");
  }
  stream_.go_by(STET_TRY(cache_.workflow(command.definition)));
  if (family_.start) {
    command = run::start_of_child(*family_.start, command.definition, stream_.flow());
    if (family_.has_erased_parent) *command.child->mutable_input() = started.input();
    command.rules = rules_of(started.rules());
  } else if (started.has_lineage()) {
    const std::vector<v1::Failure> failures = inherited_failures();
    *command.child.emplace().mutable_input() = started.input();
    *command.child->mutable_lineage() = started.lineage();
    command.child->mutable_failures()->Add(failures.begin(), failures.end());
  } else {
    command.input = STET_TRY(stream_.open(started.input()));
  }
  return command;
}

result<run::fork> command_reader::read_fork(const v1::RunForked& forked) {
  std::vector<v1::Failure> failures = inherited_failures();
  std::ranges::copy(forked.failures_below(), std::back_inserter(failures));
  workflow::model_ptr flow = STET_TRY(cache_.workflow(forked.origin().definition()));
  return run::fork{forked.origin().fork(),
                   start_in(forked.origin()),
                   std::move(flow),
                   std::move(failures),
                   {forked.doubts().begin(), forked.doubts().end()}};
}

result<run::amend> command_reader::read_amendment(const v1::ContractAmended& amended) {
  const auto without_contract = [&](const std::string& digest) -> result<std::string> {
    v1::Definition rest = STET_TRY(cache_.definition(digest));
    rest.clear_amendment();
    return rest.SerializeAsString();
  };
  const std::string before = STET_TRY(without_contract(run().definition()));
  if (before != STET_TRY(without_contract(amended.definition())))
    return invalid("it changes more than the contract");
  const workflow::model_ptr flow = STET_TRY(cache_.workflow(amended.definition()));
  const auto sender = STET_TRY(mover());
  return run::amend{amended.definition(), flow, amended.reason(), sender};
}

result<run::finish> command_reader::read_finish(const v1::Command::Finish& logged) {
  std::size_t end = 0;
  while (recorded_[end].has_spent() || recorded_[end].has_edit_kept()) ++end;
  run::finish made{logged.attempt()};
  made.end.set_ending(logged.ending());
  made.end.set_exit_code(logged.exit_code());
  // One that was taken has an event from its worker, whatever the cause says.
  if (!logged.has_attempt() || recorded_[end].by().kind() == sent_.by().kind())
    made = STET_TRY(read_result(recorded_.from(end)));
  if (recorded_[0].has_spent()) made.usage = recorded_[0].spent().usage();
  made.left = recorded_.find(v1::Event::kEditKept).edit_kept().tree();
  return made;
}

result<run::finish> command_reader::read_result(const commit& events) {
  const v1::Event& event = events[0];
  const v1::AttemptAbandoned& abandoned = event.attempt_abandoned();
  const v1::TaskFinished& finished =
      event.has_plan_adopted() ? event.plan_adopted().result() : event.task_finished();
  const bool is_abandoned = event.has_attempt_abandoned();
  const v1::TaskRow& row = run().tasks[is_abandoned ? abandoned.task() : finished.task()];
  run::finish made{run::attempt_of(run(), row), is_abandoned ? abandoned.end() : finished.end()};
  made.end.set_attempt(made.attempt.attempt());
  if (!run::awaits_result(run(), made.attempt)) return invalid("no such attempt is under way");
  const bool exited = made.end.ending() == v1::ENDING_EXITED;
  if (exited &&
      (event.by().kind() != v1::Actor::KIND_WORKER || event.by().name() != row.attempt().worker()))
    return invalid("it does not come from the worker that holds the attempt");
  // An output or an edit that was refused is not stored, so a failure for that is taken as it is.
  if (abandoned.asks_again() || finished.status() == v1::TASK_STATUS_FAILED)
    made.fault = "it was refused";
  if (abandoned.retry_us() > event.time_us())
    made.retry_after = duration(abandoned.retry_us() - event.time_us());
  if (is_abandoned) return made;

  const workflow::task& task = stream_.flow().task_for(row.name());
  const bool is_clean =
      exited && made.end.exit_code() == 0 && finished.status() == v1::TASK_STATUS_SUCCEEDED;
  made.output = finished.output();
  made.artifacts = finished.artifacts();
  made.session = finished.session();
  made.ignored.assign(finished.ignored().begin(), finished.ignored().end());
  if (exited && finished.status() == v1::TASK_STATUS_SUCCEEDED && task.output_schema &&
      !finished.of_pairing() && !task.sees_hidden()) {
    const value output = STET_TRY(stream_.open(finished.output()));
    if (is_clean) STET_TRY(schema::validate(*task.output_schema, output, "output"));
    made.ideas = ideas::offered_in(output);
  }
  if (row.queued().has_pairing() ? run::is_a_trial(made.end.ending())
                                 : exited && !task.evidence.empty())
    made.evidence = STET_TRY(stream_.read_again(finished, evidence_of(events)));
  if (const v1::SubjectChanged& edit = events[1].subject_changed();
      is_clean && task.edits && edit.task() == row.name())
    made.edit = STET_TRY(stream_.examine_edit(row.name(), edit.subject().digest()));
  return made;
}

result<stream::receive> command_reader::read_report(const std::string& task) const {
  const auto report = family_.reports.find(sent_.by().name());
  if (report == family_.reports.end())
    return invalid("its child `", sent_.by().name(), "` has not ended");
  stream::receive command;
  command.letter.set_task(task);
  *command.letter.mutable_report() = report->second;
  return command;
}

result<stream::receive> command_reader::read_letter(v1::Letter letter) const {
  if (letter.has_report()) return read_report(letter.task());
  if (letter.has_work()) *letter.mutable_work() = sent_.work_recorded();
  if (letter.has_mail() && sent_.has_mail_arrived())
    *letter.mutable_mail() = sent_.mail_arrived().mail();
  const auto& received = sent_.ideas_received().ideas();
  for (int place = 0; place < std::min(letter.ideas().ideas_size(), received.size()); ++place) {
    v1::Idea& idea = *letter.mutable_ideas()->mutable_ideas(place);
    if (idea.id().empty()) idea = received[place];
  }
  return stream::receive{std::move(letter)};
}

stream::delivered command_reader::read_delivery(const v1::Command::Delivered& logged) const {
  stream::delivered command;
  for (const std::string& name :
       recorded_.find(v1::Event::kLettersDelivered).letters_delivered().names()) {
    const auto refusal =
        std::ranges::find(logged.refusals(), name, &v1::Command::Delivered::Refusal::letter);
    command.letters.emplace_back(name, refusal != logged.refusals().end() ? refusal->reason() : "");
  }
  return command;
}

}  // namespace stet::audit
