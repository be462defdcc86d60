#include "core/agent/standing_agent.hpp"

#include "core/agent/evolve_terminal.hpp"
#include "core/agent/upkeep.hpp"
#include "core/mail/receiving.hpp"
#include "core/mail/sending.hpp"
#include "core/stream/decide.hpp"

namespace stet::agent {
namespace {

class transaction final : public stream::transaction_on<state, mail::transaction> {
 public:
  using transaction_on::transaction_on;
  mail::host host() const override { return {current()}; }
};

status receive_letter(transaction& txn, const stream::receive& command) {
  status taken = mail::receive_letter(txn, command.letter);
  stream::log_letter(txn, command.letter);
  return taken;
}

status conclude_letters(transaction& txn, const stream::delivered& command) {
  return stream::conclude_letters(txn, command, [&](const v1::Letter& letter, const auto& refusal) {
    if (letter.has_mail()) mail::conclude_mail(txn, letter.mail(), refusal);
  });
}

using commands =
    stream::handlers<stream::pass_time, receive_letter, conclude_letters, stream::take_in_event,
                     mail::answer_notice, mail::send_mail, mail::pop_mail, mail::settle_mail,
                     mail::redeliver_mail, start_agent, stop_agent, report_agent, witness_agent,
                     prompt_agent, view_screen, mark_silent, end_disowned>;

}  // namespace

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context) {
  return stream::decide_by<transaction, commands>(current, action, context, keep_up);
}

void evolve(state& current, const v1::Event& event, stream::index_entries& entries) {
  const evolution step{current, event, entries};
  stream::apply_envelope(step);
  inbox::apply_event(step);
  mail::apply_event(step);
  agent::apply_event(step);
}

time_us wake_time(const state& current) { return upkeep_time({current}); }

}  // namespace stet::agent
