#include "core/run/decide.hpp"

#include "base/assert.hpp"
#include "base/text.hpp"
#include "core/agent/upkeep.hpp"
#include "core/mail/receiving.hpp"
#include "core/mail/sending.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/run/attempts/leases.hpp"
#include "core/run/decisions/ideas.hpp"
#include "core/run/decisions/questions.hpp"
#include "core/run/fleet/children.hpp"
#include "core/run/fork/fork.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/advance.hpp"
#include "core/run/machine/signals.hpp"
#include "core/run/proof/baselines.hpp"
#include "core/run/proof/waivers_and_amendments.hpp"
#include "core/run/tasks/capabilities.hpp"
#include "core/stream/decide.hpp"

namespace stet::run {
namespace {

status receive_letter(transaction& txn, const stream::receive& command) {
  const v1::Letter& letter = command.letter;
  if (letter.has_ideas()) ideas::receive_ideas(txn, txn.run().ideas, letter.ideas());
  STET_TRY(receive_from_family(txn, letter));
  status taken = mail::receive_letter(txn, letter);
  stream::log_letter(txn, letter);
  return taken;
}

status conclude_letters(transaction& txn, const stream::delivered& command) {
  return stream::conclude_letters(txn, command, [&](const v1::Letter& letter, const auto& refusal) {
    if (letter.has_mail()) mail::conclude_mail(txn, letter.mail(), refusal);
    if (!refusal.empty() && letter.has_ideas())
      ideas::receive_ideas(txn, txn.run().ideas, letter.ideas());
    if (!refusal.empty() && letter.has_start()) give_up_on_child(txn, letter, refusal);
  });
}

using commands =
    stream::handlers<start_run, fork_run, erase_run, pause_run, resume_run, cancel_run,
                     end_for_overflow, claim_tasks, report_lack, finish_attempt, release_attempts,
                     expire_attempt, send_signal, waive_claim, amend_contract, pin_run,
                     stream::pass_time, receive_letter, conclude_letters, answer_question,
                     offer_to_run, change_runs_idea, mail::send_mail, mail::pop_mail,
                     mail::settle_mail, mail::redeliver_mail, agent::start_agent, agent::stop_agent,
                     agent::report_agent, agent::witness_agent, agent::prompt_agent,
                     agent::view_screen, agent::mark_silent, agent::end_disowned>;

decision unchanged(const state& run, stream::outcome answer) {
  return {{std::move(answer), run}, {}};
}

status check_can_decide(const state& run, const action& command, const std::string& id) {
  if (!run.exists() && !std::holds_alternative<start>(command)) return stream::no_such_stream(id);
  if (run.head->inheriting() && !std::holds_alternative<fork>(command))
    return fail(errc::failed_precondition, "`", id,
                "` is a fork that has not begun; make it again, with the same --id");
  if (run.rules().version > newest_rules)
    return fail(errc::unimplemented, "`", id,
                "` runs under the rules of a newer Stet; upgrade this one");
  return {};
}

/// A claim is repeated from its leases. An attempt that is running has had no result, which spares
/// the commonest look-up.
bool may_have_receipt(const state& run, const action& command) {
  const auto* result = std::get_if<finish>(&command);
  return !std::holds_alternative<claim>(command) &&
         (result == nullptr || !is_running(run, result->attempt));
}

decision carry_out(const state& run, const action& command, const context& context) {
  transaction txn(run, context);
  if (auto first = may_have_receipt(run, command) ? stream::first_answer(txn) : std::nullopt)
    return unchanged(run, *std::move(first));
  status verdict = apply_command(txn, command);
  // What was due came before the refusal. With the rest of a tick's work, the log can call it one.
  const bool is_a_tick = !verdict && txn.next_sequence() > run.head->sequence() + 1 &&
                         txn.senders_event().sequence() == 0;
  if (is_a_tick || (verdict && !std::holds_alternative<claim>(command) &&
                    !std::holds_alternative<overflow>(command))) {
    advance(txn);
    agent::keep_up(txn);
  }
  return std::move(txn).conclude_with_consequences(std::move(verdict));
}

}  // namespace

status apply_command(transaction& txn, const action& command) {
  return commands().carry_out(txn, command);
}

decision decide(const state& run, const action& command, const context& context) {
  if (status can = check_can_decide(run, command, context.key.id); !can)
    return unchanged(run, {.verdict = std::move(can)});
  decision made = carry_out(run, command, context);
  STET_ASSERT(made.missing.any() || !run.ended() ||
              made.after.place->end().outcome() == run.place->end().outcome());
  status fits = stream::check_fits_a_batch(made, context);
  if (fits) return made;
  // A caller can mend it. A result or a timer would only come again, and the run would never move.
  if (stream::is_a_caller(context.envelope.by) || !run.exists() || run.ended())
    return unchanged(run, {.verdict = std::move(fits)});
  made = carry_out(run, overflow(), context);
  made.verdict = std::move(fits);
  return made;
}

}  // namespace stet::run
