#include <random>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/value/payload.hpp"
#include "tests/support/must.hpp"
#include "tests/unit/simulated_run.hpp"

namespace stet::testing {
namespace {

/// What the events alone say has been proved and allowed. The contract's claim `strict` bounds the
/// exit code of a check by `most`, which amendments change, and `lax` by 2.
class auditor {
 public:
  int most = 0;
  int effects = 0;
  int accepted_with_waiver = 0;

  void observe(const v1::Event& event) {
    const bool by_person = event.by().kind() == v1::Actor::KIND_USER;
    if (event.has_subject_changed() || event.has_contract_amended() || event.has_claim_waived())
      approved_ = false;
    if (event.has_subject_changed()) subject_ = event.subject_changed().subject().digest();
    if (event.has_claim_waived()) {
      BOOST_TEST(event.by().role() == "lead");
      const std::string& claim = event.claim_waived().waiver().claim();
      for (auto& entry : subjects_) entry.second.waived.erase(claim);
      subjects_[subject_].waived.insert(claim);
    }
    if (event.has_contract_amended()) on_amendment(event);
    if (event.has_transitioned()) {
      leave_.reset();
      if (by_person && event.transitioned().approves()) leave_ = subject_;
      approved_ = approved_ || (leave_ && event.by().role() == "lead");
    }
    const std::string& answer = event.question_answered().event();
    if (by_person && (answer == "allow" || answer == "retry")) leave_ = subject_;
    if (event.has_attempt_started()) on(event.attempt_started());
    if (event.has_task_finished()) on(event.task_finished());
    if (event.run_ended().outcome() == v1::OUTCOME_ACCEPTED) on_acceptance();
  }

 private:
  struct history {
    std::optional<int> latest;
    int worst = 0;
    int worst_since_amendment = 0;
    std::set<std::string> waived;
  };

  void on_amendment(const v1::Event& event) {
    BOOST_TEST(event.by().role() == "lead");
    most = 1 - most;
    for (auto& entry : subjects_) {
      entry.second.worst_since_amendment = 0;
      entry.second.waived.erase("strict");
    }
  }

  void on(const v1::AttemptStarted& started) {
    given_[started.task()] = started.subject();
    if (!started.task().starts_with("deploy")) return;
    ++effects;
    BOOST_TEST(std::exchange(leave_, std::nullopt).value_or("") == started.subject(),
               "an effect began that nobody allowed, this once and on this subject");
  }

  void on(const v1::TaskFinished& done) {
    if (!done.task().starts_with("check") || done.end().ending() != v1::ENDING_EXITED) return;
    history& of = subjects_[given_[done.task()]];
    of.latest = done.end().exit_code();
    of.worst = std::max(of.worst, done.end().exit_code());
    of.worst_since_amendment = std::max(of.worst_since_amendment, done.end().exit_code());
  }

  void on_acceptance() {
    const history& of = subjects_[subject_];
    BOOST_TEST(approved_, "accepted without the approver");
    BOOST_TEST(of.waived.size() < 2U, "accepted with every claim waived");
    BOOST_TEST(of.latest.has_value(), "accepted with no evidence on this subject");
    if (!of.waived.contains("lax")) BOOST_TEST(of.worst <= 2);
    if (!of.waived.contains("strict"))
      BOOST_TEST(std::max(of.latest.value_or(0), of.worst_since_amendment) <= most);
    accepted_with_waiver += int(of.waived.size());
  }

  std::string subject_ = simulated_run::digest_for("0");
  std::map<std::string, history> subjects_;
  std::map<std::string, std::string> given_;
  bool approved_ = false;
  /// The subject on which one effect may begin.
  std::optional<std::string> leave_;
};

/// People and tasks make every move that a person can, at random, and answer old requests too.
class random_people {
 public:
  explicit random_people(unsigned seed)
      : chance_(seed), states_(random_states()), run_(workflow_with(0)) {}

  auditor books;

  v1::Outcome play() {
    must(run_.send(run::start{.base = simulated_run::digest_for("0")}, v1::Actor::KIND_USER));
    for (int turn = 0; turn < 150 && !run_.state().ended(); ++turn) {
      act();
      for (const v1::Event& event : run_.take_events()) observe(event);
    }
    return run_.state().place->end().outcome();
  }

 private:
  unsigned below(std::size_t count) { return chance_() % count; }

  template <class Item>
  const Item& recent(const std::vector<Item>& all) {
    return all[all.size() - 1 - below(std::min<std::size_t>(all.size(), 3))];
  }

  std::string random_states() {
    std::string text;
    for (int state = 0; state < 3; ++state) {
      text +=
          cat("  s", state, ":\n    decide: lead\n    judge: ", below(2) == 0 ? "true" : "false",
              "\n    tasks:\n      check", state, ": {role: ci}\n");
      if (below(3) == 0) text += cat("      edit", state, ": {role: coder}\n");
      if (below(3) == 0) text += cat("      deploy", state, ": {role: ci, effect: deploy}\n");
      text += cat("    on:\n      ship: accepted\n      again: s", below(3),
                  "\n      approve: {approves: true, to: s", below(3),
                  below(4) == 0 ? ", restore: base" : "", "}\n      skip: {by: coder, to: s",
                  below(3), "}\n");
      if (below(4) == 0) text += "      passed: accepted\n";
    }
    return text;
  }

  formats::workflow_ptr workflow_with(int most) const {
    return workflow_of(
        cat("stet: 1\nname: random\nroles:\n  coder: {kind: agent, may: [edit], run: x}\n"
            "  ci: {kind: runner, run: x}\n  lead: {kind: human, may: [waive, amend]}\n"
            "contract:\n  approver: lead\n"
            "  evidence: {e: {from: [check0, check1, check2], format: exit}}\n"
            "  claims: {lax: evidence.e.code <= 2, strict: evidence.e.code <= ",
            most, "}\ninitial: s0\nstates:\n", states_));
  }

  void act() {
    const std::vector<std::string> events = {"ship", "again", "approve", "skip"};
    const unsigned move = below(40);
    const auto sender =
        below(3) == 0 && !attempts_.empty() ? std::optional(recent(attempts_)) : std::nullopt;
    const auto send = [&](run::action what) {
      best_effort(run_.send(std::move(what), sender ? v1::Actor::KIND_TASK : v1::Actor::KIND_USER));
    };
    if (move == 0) send(run::waive{below(2) == 0 ? "lax" : "strict", "why", "", sender});
    if (move == 1) send(run::amend{"amended", workflow_with(1 - books.most), "why", sender});
    if (move == 2 || move == 3) send(run::signal{events[below(4)], {}, sender});
    if (move == 4) must(run_.send(run::release{below(2) == 0}, v1::Actor::KIND_WORKER));
    if (move == 5) run_.pass(std::chrono::seconds(5));
    if (move >= 6 && move < 16) must(run_.send(run::claim{.slots = 2}, v1::Actor::KIND_WORKER));
    if (move >= 16 && move < 30 && !attempts_.empty()) finish(recent(attempts_));
    if (move >= 30 && !questions_.empty()) answer(recent(questions_));
  }

  void answer(const v1::Question& asked) {
    const auto& options = asked.options().empty() || (below(4) == 0 && !asked.closed().empty())
                              ? asked.closed()
                              : asked.options();
    const auto& now = run_.state().place->questions();
    const bool is_open = std::ranges::count(now, asked.id(), &v1::Question::id) > 0;
    const std::string subject = run_.state().place->subject().digest();
    if (!run_.send(inbox::respond{asked.id(), options[int(below(options.size()))].name()},
                   v1::Actor::KIND_USER))
      return;
    BOOST_TEST(is_open, "a request that was over took an answer");
    BOOST_TEST(asked.subject() == subject, "an answer about another subject counted");
  }

  void finish(const v1::AttemptId& attempt) {
    run::finish result{.attempt = attempt};
    result.end.set_attempt(attempt.attempt());
    result.end.set_ending(below(8) == 0 ? v1::ENDING_LOST : v1::ENDING_EXITED);
    if (attempt.task().starts_with("edit"))
      result.edit.emplace().set_digest(simulated_run::digest_for(cat(below(3))));
    if (attempt.task().starts_with("check")) {
      result.end.set_exit_code(below(2) == 0 ? 0 : int(below(4)));
      result.evidence.emplace_back().set_name("e");
      *result.evidence[0].mutable_facts() =
          packer({}).pack(value::map{{"code", result.end.exit_code()}});
    }
    best_effort(run_.send(std::move(result), v1::Actor::KIND_WORKER));
  }

  void observe(const v1::Event& event) {
    books.observe(event);
    if (event.has_question_asked()) questions_.push_back(event.question_asked().question());
    if (!event.has_attempt_started()) return;
    v1::AttemptId& id = attempts_.emplace_back();
    id.set_task(event.attempt_started().task());
    id.set_visit(event.attempt_started().visit());
    id.set_attempt(event.attempt_started().attempt());
  }

  std::mt19937 chance_;
  std::string states_;
  simulated_run run_;
  std::vector<v1::AttemptId> attempts_;
  std::vector<v1::Question> questions_;
};

BOOST_AUTO_TEST_SUITE(authority_properties_suite)

BOOST_AUTO_TEST_CASE(nothing_is_accepted_or_deployed_without_proof_and_a_person) {
  int accepted = 0;
  int waived = 0;
  int effects = 0;
  for (unsigned seed = 1; seed <= 1500; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      random_people people(seed);
      accepted += people.play() == v1::OUTCOME_ACCEPTED ? 1 : 0;
      waived += people.books.accepted_with_waiver;
      effects += people.books.effects;
    }
  }
  // Otherwise the runs would prove little.
  BOOST_TEST(accepted > 300);
  BOOST_TEST(waived > 50);
  BOOST_TEST(effects > 300);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
