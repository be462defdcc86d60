#pragma once

#include <variant>

#include "core/stream/cause.hpp"
#include "core/stream/receipts.hpp"

/// The parts of `decide` that are the same for every aggregate.
namespace stet::stream {

template <auto Function>
struct handler;

template <class Transaction, class Command, status (*Function)(Transaction&, const Command&)>
struct handler<Function> {
  status operator()(Transaction& txn, const Command& command) const {
    return Function(txn, command);
  }
};

/// An aggregate's table of functions, one for each of its commands. A command with none does not
/// compile.
template <auto... Functions>
struct handlers : handler<Functions>... {
  using handler<Functions>::operator()...;

  status carry_out(auto& txn, const auto& action) const {
    return std::visit([&](const auto& command) { return (*this)(txn, command); }, action);
  }
};

/// Refuses a step that would log more than one batch can hold.
status check_fits_a_batch(const outcome& made, const context& context);

/// A tick does only what follows any command.
inline status pass_time(transaction& /*txn*/, const tick& /*command*/) { return {}; }
/// Adds an event of another log.
status take_in_event(transaction& txn, const take_in& command);
/// Takes letters that have arrived out of the outbox. `conclude(letter, refusal)` does the rest.
status conclude_letters(transaction& txn, const delivered& command,
                        const std::function<void(const v1::Letter&, const std::string&)>& conclude);

/// All of `decide` for a stream that is private whenever its team is. `follow_up` runs after any
/// command that was carried out.
template <class Transaction, class Handlers, class State>
decision<State> decide_by(const State& before, const typename State::action& action,
                          const context& context,
                          const std::function<void(Transaction&)>& follow_up = {}) {
  Transaction txn(before, context);
  if (txn.policy(&v1::Policy::keeps_private).keeps_private()) txn.keep_private(true);
  if (auto first = first_answer(txn)) return {*std::move(first), before};
  status verdict = Handlers().carry_out(txn, action);
  if (verdict && follow_up) follow_up(txn);
  decision<State> made = std::move(txn).conclude(std::move(verdict));
  if (status fits = check_fits_a_batch(made, context); !fits)
    return {{.verdict = std::move(fits)}, before};
  return made;
}

}  // namespace stet::stream
