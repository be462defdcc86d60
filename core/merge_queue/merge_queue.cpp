#include "core/merge_queue/merge_queue.hpp"

#include "base/text.hpp"
#include "core/stream/decide.hpp"
#include "core/stream/evolution.hpp"

namespace stet::merge_queue {
namespace {

using transaction = stream::transaction_on<state>;
using evolution = stream::evolution<state>;

constexpr int most_changes = 1000;
constexpr std::size_t most_in_a_batch = 64;
constexpr int most_unsettled = 16;
constexpr std::string_view push_effect = "push";

const v1::MergeQueue& queue_of(const transaction& txn) { return *txn.current().queue; }

status add_change(transaction& txn, const v1::ChangeQueued& added) {
  const std::string& run = added.change().run();
  if (added.is_remote() && txn.sender().has_rights() &&
      std::ranges::count(txn.policy().effects(), push_effect) == 0)
    return fail(errc::permission_denied,
                "to land on a remote branch is to push; have the team's policy allow the effect `",
                push_effect, "`");
  v1::Landing earlier;
  earlier.ParseFromString(txn.look_up(landing_key(run)).value_or(""));
  if (is_queued(queue_of(txn), run) || !earlier.tip().empty()) return {};
  if (queue_of(txn).changes_size() >= most_changes)
    return fail(errc::resource_exhausted, "the queue has ", most_changes,
                " changes; let some land first");
  txn.record_as_sender(added);
  return {};
}

status begin_batch(transaction& txn, const v1::Batch& batch) {
  const std::vector<std::string> allowed = next_batch(queue_of(txn));
  if (batch.runs().empty() ||
      std::ranges::mismatch(batch.runs(), allowed).in1 != batch.runs().end())
    return invalid("a batch must be the first few of ", first_few(allowed));
  if (queue_of(txn).proved_size() >= most_unsettled)
    return fail(errc::failed_precondition,
                "too many proved batches are unsettled; settle those first");
  v1::BatchBegan began;
  *began.mutable_batch() = batch;
  txn.record_as_sender(std::move(began));
  return {};
}

status judge_batch(transaction& txn, const v1::BatchJudged& judged, const std::string& subject) {
  const v1::Batch batch = queue_of(txn).in_proof();
  if (batch.runs().empty() || judged.proof() != batch.proof())
    return invalid("no batch waits for the proof `", plain_line(judged.proof()), "`");
  if (judged.is_proved() && subject != batch.subject())
    return invalid("the run `", judged.proof(), "` was accepted on another tree than the batch's");
  txn.record_as_sender(judged);
  if (judged.is_proved() || batch.runs_size() > 1) return {};
  v1::ChangeReturned returned;
  returned.set_run(batch.runs(0));
  returned.set_reason("merged, it is not proved");
  returned.set_proof(batch.proof());
  txn.record(std::move(returned));
  return {};
}

status settle_batch(transaction& txn, const v1::BatchSettled& settled) {
  if (std::ranges::count(queue_of(txn).proved(), settled.tip(), &v1::Batch::tip) == 0)
    return invalid("no proved batch has the commit ", plain_line(settled.tip()));
  txn.record_as_sender(settled);
  return {};
}

status return_change(transaction& txn, const v1::ChangeReturned& returned) {
  if (!is_queued(queue_of(txn), returned.run()))
    return fail(errc::not_found, "the run `", plain_line(returned.run()), "` is not in this queue");
  v1::ChangeReturned made;
  made.set_run(returned.run());
  made.set_reason(clip(returned.reason(), 2000));
  made.set_conflicts(returned.conflicts());
  txn.record_as_sender(std::move(made));
  return {};
}

status take_step(transaction& txn, const v1::QueueStep& step) {
  *txn.logged_command().mutable_queue_step() = step;
  if (step.has_add()) return add_change(txn, step.add());
  if (step.has_withdraw()) return return_change(txn, step.withdraw());
  if (step.after() != txn.current().head->sequence())
    return fail(errc::failed_precondition, "the queue has moved on; read it again");
  if (step.has_begin()) return begin_batch(txn, step.begin());
  if (step.has_judge()) return judge_batch(txn, step.judge(), step.subject());
  if (step.has_settle()) return settle_batch(txn, step.settle());
  return step.has_refuse() ? return_change(txn, step.refuse()) : invalid("name a step");
}

void take_out(const evolution& step, v1::Landing landing) {
  v1::MergeQueue& queue = step.state.queue.edit();
  if (std::ranges::count(queue.in_proof().runs(), landing.run()) > 0) queue.clear_in_proof();
  auto& changes = *queue.mutable_changes();
  if (const auto found = std::ranges::find(changes, landing.run(), &v1::QueuedChange::run);
      found != changes.end()) {
    landing.set_rework(found->rework());
    if (std::cmp_less(found - changes.begin(), queue.suspects()))
      queue.set_suspects(queue.suspects() - 1);
    changes.erase(found);
  }
  step.entries.push_back({landing_key(landing.run()), landing.SerializeAsString()});
}

void apply_change_queued(const evolution& step, const v1::ChangeQueued& added) {
  *step.state.queue.edit().add_changes() = added.change();
}

void apply_batch_began(const evolution& step, const v1::BatchBegan& began) {
  *step.state.queue.edit().mutable_in_proof() = began.batch();
}

void apply_batch_judged(const evolution& step, const v1::BatchJudged& judged) {
  v1::MergeQueue& queue = step.state.queue.edit();
  if (judged.is_proved()) *queue.add_proved() = queue.in_proof();
  if (!judged.is_proved()) queue.set_suspects(queue.in_proof().runs_size());
  queue.clear_in_proof();
}

void apply_batch_settled(const evolution& step, const v1::BatchSettled& settled) {
  auto& proved = *step.state.queue.edit().mutable_proved();
  const auto found = std::ranges::find(proved, settled.tip(), &v1::Batch::tip);
  if (found == proved.end()) return;
  const v1::Batch batch = std::move(*found);
  proved.erase(found);
  if (!settled.has_landed()) return;
  v1::Landing landing;
  landing.set_tip(batch.tip());
  landing.set_proof(batch.proof());
  for (const std::string& run : batch.runs()) {
    landing.set_run(run);
    take_out(step, landing);
  }
}

void apply_change_returned(const evolution& step, const v1::ChangeReturned& returned) {
  v1::Landing landing;
  landing.set_run(returned.run());
  landing.set_reason(returned.reason());
  landing.set_proof(returned.proof());
  landing.set_conflicts(returned.conflicts());
  take_out(step, std::move(landing));
}

}  // namespace

std::vector<std::string> next_batch(const v1::MergeQueue& queue) {
  const std::size_t most =
      queue.suspects() == 0 ? most_in_a_batch : std::max(queue.suspects() / 2, 1U);
  std::vector<std::string> runs;
  for (const v1::QueuedChange& each : queue.changes()) {
    if (runs.size() == most || each.digest() != queue.changes(0).digest()) break;
    runs.push_back(each.run());
  }
  return runs;
}

bool is_queued(const v1::MergeQueue& queue, const std::string& run) {
  return std::ranges::count(queue.changes(), run, &v1::QueuedChange::run) > 0;
}

chore next_chore(const v1::MergeQueue& queue, const std::string& tip,
                 const std::function<bool(const std::string&)>& has_commit) {
  for (const v1::Batch& batch : queue.proved()) {
    if (batch.onto() != tip) return {chore::kind::settle, batch};
  }
  for (const v1::Batch& batch : queue.proved()) {
    if (std::ranges::all_of(batch.runs(), std::bind_front(is_queued, std::cref(queue))) &&
        has_commit(batch.tip()))
      return {chore::kind::move_branch, batch};
  }
  if (queue.changes().empty()) return {};
  const v1::Batch& batch = queue.in_proof();
  if (batch.onto() == tip && has_commit(batch.tip())) return {chore::kind::prove, batch};
  return {chore::kind::begin_batch};
}

std::string landing_key(const std::string& run) { return "landing " + run; }

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context) {
  return stream::decide_by<transaction, stream::handlers<take_step>>(current, action, context);
}

void evolve(state& current, const v1::Event& event, stream::index_entries& entries) {
  const evolution step{current, event, entries};
  stream::apply_envelope(step);
  switch (event.type_case()) {
    STET_MERGE_QUEUE_EVENTS(STET_CASE_APPLY)
    default: return;
  }
}

}  // namespace stet::merge_queue
