#pragma once

#include "core/evidence/judge.hpp"
#include "core/expression/evaluate.hpp"
#include "core/run/decide.hpp"
#include "core/subject/tree.hpp"

namespace stet::run {

/// A decision on a run, in the making, with the workflow and the expressions that its rules read.
class transaction final : public stream::transaction_on<state, mail::transaction>,
                          public evidence::run_view {
 public:
  transaction(state before, const context& context);

  const state& run() const { return current(); }
  mail::host host() const override { return run().host(flow_); }
  const workflow::model& flow() const { return *flow_; }
  /// Goes on under the workflow that an amendment, a plan or a fork has made.
  void go_by(workflow::model_ptr changed) {
    consequences_.flow = std::move(changed);
    flow_ = consequences_.flow.get();
  }
  /// The innermost current state.
  const workflow::state& here() const { return flow().states.at(run().at()); }
  /// Whether an audit is deciding a recorded commit again.
  bool is_replay() const { return is_replay_; }

  void grant(const std::string& task) { consequences_.granted.push_back(task); }
  void note_followed(const workflow::route& route) {
    consequences_.followed.push_back(route.number);
  }
  /// Whether the run is private under rules that only cut quotations off.
  bool cuts_quotes() const { return is_private() && !withholds_text(); }

  /// What comes with the named event that is being handled, which hides the last one's.
  struct event_details {
    value data;
    std::string brief;
    std::vector<v1::Idea> taken;
  };
  std::optional<event_details> named_event;

  /// Facts that claims are to read in place of the recorded ones, by their evidence.
  std::map<std::string, value> supposed;

  /// The task whose brief is being filled in, for `rerun`.
  const workflow::task* briefing = nullptr;

  /// The `item` and `index` of the element that is being begun.
  std::optional<std::pair<value, std::uint64_t>> element;

  /// The stored trees. A folder that has yet to be fetched passes as empty, so each round of the
  /// decision asks for a whole level.
  stet::subject::forest trees();

  result<value> evaluate(const expression::node& root);
  v1::Check check(const expression::formula& condition);

  const v1::Subject& subject() const override { return run().place->subject(); }
  const v1::EvidenceRow* latest(const std::string& name) const override;
  std::vector<std::string> ignored() const override;
  std::optional<v1::Failure> earlier_failure(const std::string& claim) override;
  const v1::ClaimRow& record_of(const std::string& claim) const override {
    return run().claims[claim];
  }
  std::uint32_t visits(const std::string& state) const override {
    return run().visits[state].count();
  }
  v1::Check check(const evidence::claim& claim, const std::set<std::string>& usable) override;

  decision conclude_with_consequences(status verdict) &&;

 private:
  void redact(v1::Event& event) override;
  v1::Check with_quotes_cut(v1::Check made) const;

  const workflow::model* flow_;
  bool is_replay_;
  consequences consequences_;
};

/// Carries out a command, and nothing that follows from it.
status apply_command(transaction& txn, const action& command);

}  // namespace stet::run
