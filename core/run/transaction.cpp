#include "core/run/transaction.hpp"

#include "core/run/evolution.hpp"
#include "core/run/machine/scope.hpp"
#include "core/run/quotations.hpp"

namespace stet::run {

transaction::transaction(state before, const context& context)
    : transaction_on(std::move(before), context),
      flow_(&context.flow),
      is_replay_(context.replay != nullptr) {
  if (run().origin->terms().keeps_private()) keep_private(run().rules().withholds_text);
}

void transaction::redact(v1::Event& event) {
  if (cuts_quotes()) remove_quotes(event);
  // Why a run was erased must outlast its artifacts.
  if (!event.has_run_erased()) transaction_on::redact(event);
}

subject::forest transaction::trees() {
  return stet::subject::forest([this](const std::string& digest) -> result<std::string> {
    const std::string* content = fetch(digest);
    return content != nullptr ? *content : "";
  });
}

result<value> transaction::evaluate(const expression::node& root) {
  run_scope names(*this);
  return expression::evaluate(root, names, bounds(), {run().rules()});
}

v1::Check transaction::check(const expression::formula& condition) {
  run_scope names(*this);
  return with_quotes_cut(expression::check(condition, names, bounds(), {run().rules()}));
}

v1::Check transaction::check(const evidence::claim& claim, const std::set<std::string>& usable) {
  run_scope names(*this, &usable);
  v1::Check made = expression::check(claim.that, names, bounds(), {run().rules(), true});
  const auto is_hidden = [&](const std::string& name) {
    return !flow().contract.sources.at(name).hidden.empty();
  };
  if (std::ranges::any_of(claim.reads, is_hidden)) remove_quotes(made, "(hidden)");
  return with_quotes_cut(std::move(made));
}

v1::Check transaction::with_quotes_cut(v1::Check made) const {
  if (cuts_quotes()) remove_quotes(made);
  return made;
}

const v1::EvidenceRow* transaction::latest(const std::string& name) const {
  return run().evidence.find(name);
}

std::vector<std::string> transaction::ignored() const {
  std::vector<std::string> all;
  for (const auto& row : run().tasks)
    all.insert(all.end(), row->result().ignored().begin(), row->result().ignored().end());
  return all;
}

std::optional<v1::Failure> transaction::earlier_failure(const std::string& claim) {
  const auto stored = look_up(failure_key(run(), subject().digest(), claim));
  if (!stored) return std::nullopt;
  v1::Failure failure;
  failure.ParseFromString(*stored);
  return failure;
}

decision transaction::conclude_with_consequences(status verdict) && {
  return {std::move(*this).conclude(std::move(verdict)), std::move(consequences_)};
}

}  // namespace stet::run
