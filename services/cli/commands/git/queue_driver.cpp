#include "services/cli/commands/git/queue_driver.hpp"

#include "base/digest.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {

queue_driver::queue_driver(client::client& api, const start_options& options,
                           const workspace::repository& home, const workspace::branch& target)
    : api_(api),
      options_(options),
      home_(home),
      target_(target),
      reader_(api, home),
      queue_(stream::id_of_merge_queue(
          short_digest(digest_of(cat(target.address(), '\0', target.name()))))) {}

result<const run_change*> queue_driver::change(const std::string& run) {
  if (!changes_.contains(run))
    changes_.emplace(run, STET_TRY(reader_.read(STET_TRY(get_accepted_run(api_, run)))));
  return &changes_.at(run);
}

std::string queue_driver::work_of(const std::string& run) const {
  const auto& queued = seen_.state().changes();
  const auto found = std::ranges::find(queued, run, &v1::QueuedChange::run);
  return found == queued.end() || found->rework().empty() ? run : found->rework();
}

/// All but the request, which differs for each change.
result<value::map> queue_driver::inputs_of(const std::string& run) {
  const v1::Payload input = STET_TRY(change(run))->origin.input();
  value::map inputs = STET_TRY(client::download(api_, input)).fields_or_none();
  inputs.erase("request");
  return inputs;
}

status queue_driver::report(v1::QueueStep step) {
  auto request = new_request<v1::StepQueueRequest>();
  request.set_queue(queue_);
  step.set_after(seen_.sequence());
  *request.mutable_step() = std::move(step);
  STET_TRY(api_.call<v1::StepQueueResponse>(request));
  return {};
}

status queue_driver::add(const std::string& run) {
  // What cannot be made a commit would only hold up the queue.
  const std::string prefix = STET_TRY(change(run))->prefix();
  v1::QueueStep step;
  v1::ChangeQueued& added = *step.mutable_add();
  added.mutable_change()->set_run(run);
  added.mutable_change()->set_digest(digest_of(to_json(STET_TRY(inputs_of(run))) + prefix));
  added.set_repository(valid_utf8(target_.address()));
  added.set_branch(valid_utf8(target_.name()));
  added.set_is_remote(target_.is_remote());
  return report(std::move(step));
}

status queue_driver::withdraw(const std::string& run) {
  // It may have landed just before a crash.
  v1::GetQueueRequest request;
  request.set_queue(queue_);
  while (true) {
    seen_ = STET_TRY(api_.call<v1::GetQueueResponse>(request));
    const std::string tip = STET_TRY(target_.tip());
    const merge_queue::chore next = next_chore(tip);
    if (next.what != merge_queue::chore::kind::settle) break;
    STET_TRY(settle(next.batch, tip));
  }
  v1::QueueStep step;
  step.mutable_withdraw()->set_run(run);
  step.mutable_withdraw()->set_reason("it was withdrawn");
  return report(std::move(step));
}

result<std::vector<v1::Landing>> queue_driver::drive(const std::vector<std::string>& runs) {
  v1::GetQueueRequest request;
  request.set_queue(queue_);
  request.mutable_runs()->Add(runs.begin(), runs.end());
  status advanced;
  while (!os::interruption().tripped()) {
    const std::uint64_t before = seen_.sequence();
    seen_ = STET_TRY(api_.call<v1::GetQueueResponse>(request));
    STET_TRY(show_news());
    if (seen_.landings_size() == request.runs_size()) return explained_landings();
    // A step that failed while the queue moved on was overtaken by another driver's.
    if (!advanced && seen_.sequence() == before)
      return fail(advanced.failure().code, advanced.failure().message, "; the changes stay queued",
                  seen_.next().empty() ? "" : cat(", with `", seen_.next(0), "` first"),
                  ", so mend that and run the same command, or add --withdraw");
    advanced = advance();
  }
  return fail(errc::unavailable,
              "interrupted; the changes stay queued, and the same command carries on");
}

std::vector<v1::Landing> queue_driver::explained_landings() {
  std::vector all(seen_.landings().begin(), seen_.landings().end());
  for (v1::Landing& each : all) {
    if (!each.tip().empty() || each.proof().empty()) continue;
    const result<v1::Run> proof = get_run(api_, each.proof());
    each.set_reason(cat("merged, it is not proved (run ", each.proof(), ")",
                        proof ? ": " + proof->reason() : ""));
  }
  return all;
}

status queue_driver::show_news() {
  const std::uint64_t after = std::exchange(shown_, seen_.sequence()).value_or(seen_.sequence());
  if (options_.json || after == seen_.sequence()) return {};
  v1::LogRequest request;
  request.set_run(queue_);
  request.set_after(after);
  request.set_revealed(true);
  return read_log(api_, request, [&](const v1::LogResponse::Entry& entry) {
    const narration::line told = narration::narrate(entry.event());
    if (entry.event().sequence() <= seen_.sequence())
      print_progress(palette(STDERR_FILENO)(told.tone, plain_line(told.text)) + "\n");
  });
}

merge_queue::chore queue_driver::next_chore(const std::string& tip) const {
  return merge_queue::next_chore(seen_.state(), tip, [&](const std::string& commit) {
    return static_cast<bool>(home_.commit_named(commit));
  });
}

status queue_driver::advance() {
  using kind = merge_queue::chore::kind;
  const std::string tip = STET_TRY(target_.tip());
  const merge_queue::chore next = next_chore(tip);
  switch (next.what) {
    case kind::none: break;
    case kind::settle: return settle(next.batch, tip);
    case kind::move_branch: return move_branch(next.batch);
    case kind::prove: return prove(next.batch);
    case kind::begin_batch: return begin_batch(tip);
  }
  return {};
}

/// Only git says what has landed.
status queue_driver::settle(const v1::Batch& batch, const std::string& tip) {
  v1::QueueStep step;
  step.mutable_settle()->set_tip(batch.tip());
  step.mutable_settle()->set_has_landed(STET_TRY(home_.descends_from(tip, batch.tip())));
  return report(std::move(step));
}

status queue_driver::move_branch(const v1::Batch& batch) {
  const status moved = target_.move(batch.onto(), batch.tip());
  if (STET_TRY(target_.tip()) != batch.onto()) return {};
  return fail(
      errc::failed_precondition, "`", plain_line(target_.name()), "` has not moved, as ",
      moved ? "it is fetched from another address than it is pushed to" : moved.failure().message);
}

status queue_driver::refuse_first(const std::string& reason, bool conflicts) {
  v1::QueueStep step;
  step.mutable_refuse()->set_run(seen_.next(0));
  step.mutable_refuse()->set_reason(plain_line(reason));
  step.mutable_refuse()->set_conflicts(conflicts);
  return report(std::move(step));
}

status queue_driver::begin_batch(const std::string& tip) {
  v1::QueueStep step;
  v1::Batch& batch = *step.mutable_begin();
  std::string commit = tip;
  std::string tree = STET_TRY(home_.git().line({"rev-parse", tip + "^{tree}"}));
  for (const std::string& run : seen_.next()) {
    const run_change& next = *STET_TRY(change(work_of(run)));
    const auto merged = STET_TRY(merge_change(home_, next, tree));
    const std::string bar =
        !merged.conflicts.empty()
            ? cat("it conflicts with `", target_.name(), "` in ", first_few(merged.conflicts))
        : merged.tree == tree ? cat("`", target_.name(), "` already has its changes")
                              : "";
    if (!bar.empty() && batch.runs().empty()) return refuse_first(bar, !merged.conflicts.empty());
    // It may clash only with a change that will not land.
    if (!bar.empty()) break;
    tree = merged.tree;
    commit = STET_TRY(home_.write_commit(tree, {commit}, next.message));
    batch.add_runs(run);
  }
  // The commits in between were not proved, so the branch's own line passes them by.
  if (batch.runs_size() > 1)
    commit = STET_TRY(home_.write_commit(
        tree, {tip, commit},
        cat("Land ", batch.runs_size(), " changes\n\n", join(batch.runs(), "\n"), "\n")));
  batch.set_onto(tip);
  batch.set_tip(commit);
  batch.set_proof("land-" + os::random_hex(6));
  prepared_ = STET_TRY(prepare_proof(batch));
  batch.set_subject(prepared_.proposal());
  return report(std::move(step));
}

result<v1::StartRequest> queue_driver::prepare_proof(const v1::Batch& batch) {
  verification_plan plan{batch.onto(), target_.name(), batch.onto(), batch.tip(),
                         STET_TRY(inputs_of(work_of(batch.runs(0))))};
  plan.inputs["request"] = valid_utf8(cat("Land ", join(batch.runs()), " on ", target_.name()));
  const workspace::repository folder =
      STET_TRY(home_.at(STET_TRY(change(work_of(batch.runs(0))))->prefix()));
  v1::StartRequest request = STET_TRY(prepare_verification(api_, options_, folder, plan));
  request.set_id(batch.proof());
  request.set_asks_people(true);
  return request;
}

status queue_driver::prove(const v1::Batch& batch) {
  result<v1::Run> proof = get_run(api_, batch.proof());
  if (!proof && proof.failure().code == errc::not_found) {
    if (prepared_.id() != batch.proof()) prepared_ = STET_TRY(prepare_proof(batch));
    // Another driver may have had other submodules filled.
    if (prepared_.proposal() != batch.subject()) return begin_batch(batch.onto());
    proof = start_run(api_, [&]() -> result<v1::StartRequest> {
      return prepared_.id() == batch.proof() ? std::exchange(prepared_, {}) : prepare_proof(batch);
    });
  }
  STET_TRY(follow(api_.server(), options_, STET_TRY(std::move(proof)), 0,
                  involvement_of(api_, options_)));
  v1::QueueStep step;
  step.mutable_judge()->set_proof(batch.proof());
  return report(std::move(step));
}

}  // namespace stet::cli
