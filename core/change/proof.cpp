#include "core/change/proof.hpp"

#include "core/change/canary.hpp"
#include "core/change/comparison.hpp"
#include "core/change/conclusion.hpp"
#include "core/evidence/kept_cases.hpp"
#include "core/evidence/load_errors.hpp"
#include "core/subject/glob.hpp"

namespace stet::change {
namespace {

using pairing = v1::Pairing;

/// On any one tree.
constexpr std::uint32_t most_runs = 14;
constexpr std::size_t most_rerun_words = 50;

void add_trial(store& files, const pairing& ran, const outcomes& seen, v1::Proof& proof) {
  v1::Proof::Trial& trial = *proof.add_trials();
  *trial.mutable_pairing() = ran;
  *trial.mutable_cases() = files.pack(to_value(seen));
}

pairing on_tree(pairing::Kind kind, const std::string& tree) {
  pairing made;
  made.set_kind(kind);
  made.set_tree(tree);
  return made;
}

std::string why_none_ran(const evidence::reading& read, const evidence::circumstances& attempt,
                         const evidence::examination& seen) {
  const std::string failure = read.tests.failures.empty() ? "" : read.tests.failures[0].message;
  for (const std::string& cause : {seen.compile_error, evidence::missing_name_in(failure),
                                   attempt.missing_name, last_lines(failure, 1, 300)}) {
    if (!trim(cause).empty()) return plain_line(trim(cause));
  }
  return seen.findings.empty() ? "" : seen.findings.front().message();
}

result<std::set<std::string>> unloaded_on_base(const proof_context& context) {
  const auto& trials = context.reference.proof().trials();
  if (trials.empty()) return std::set<std::string>();
  return outcomes_in(STET_TRY(context.files.open(trials[0].cases()))).unloaded;
}

/// Chooses what runs next, or else concludes.
class planner {
 public:
  planner(const proof_context& context, v1::Evidence& made)
      : context_(context), made_(made), proof_(*made.mutable_proof()) {}

  status go_on() {
    edit_ =
        STET_TRY(describe_edit(context_.files, context_.base, context_.subject, context_.terms));
    const bool has_own_base =
        std::ranges::any_of(proof_.trials(), std::bind_front(&planner::is_own_measurement, this));
    for (const v1::Proof::Trial& each : proof_.trials()) {
      if (each.reused() && has_own_base) continue;
      outcomes seen = outcomes_in(STET_TRY(context_.files.open(each.cases())));
      histories_[each.pairing().tree()].add(seen, each.pairing().rerun().empty());
      selects_nothing_ =
          selects_nothing_ || (!each.pairing().rerun().empty() && seen.cases.empty());
      latest_[each.pairing().tree()] = {&each.pairing(), std::move(seen)};
    }
    found_ = compare({histories_[edit_.base], histories_[edit_.subject], histories_[edit_.old_code],
                      histories_[edit_.old_tests]},
                     context_.terms.known_failures,
                     {proof_.failed_earlier().begin(), proof_.failed_earlier().end()});
    std::optional<pairing> next = edit_.files.empty() ? std::nullopt : next_comparison();
    if (!next && !has_own_base && !edit_.files.empty() && hangs_on_base())
      next = on_tree(pairing::KIND_BASE, edit_.base);
    if (!next && edit_.changes_code() && found_.broken.empty()) next = STET_TRY(next_canary());
    if (next) return ask_for(*std::move(next));
    proof_.clear_next();
    if (made_.findings().empty())
      conclude(context_, edit_, found_, histories_[edit_.subject], made_);
    return {};
  }

 private:
  struct trial {
    const pairing* ran = nullptr;
    outcomes seen;
  };

  bool is_own_measurement(const v1::Proof::Trial& each) const {
    return !each.reused() && each.pairing().tree() == edit_.base && each.pairing().rerun().empty();
  }

  /// Whether the work would be blamed, or go without credit, by what passed on the base. That may
  /// have changed since another run measured it, as when a service has gone down.
  bool hangs_on_base() const {
    return found_.proving.empty() || !found_.dropped.empty() || !found_.broken.empty();
  }

  std::optional<pairing> next_comparison() {
    const std::map<pairing::Kind, std::string> trees = {{pairing::KIND_BASE, edit_.base},
                                                        {pairing::KIND_SUBJECT, edit_.subject},
                                                        {pairing::KIND_OLD_CODE, edit_.old_code},
                                                        {pairing::KIND_OLD_TESTS, edit_.old_tests}};
    for (const auto& [kind, tree] : trees) {
      const history& so_far = histories_[tree];
      if (so_far.runs == 0) return on_tree(kind, tree);
      if (!found_.in_doubt.contains(kind) || so_far.runs >= most_runs || so_far.is_cut_off)
        continue;
      pairing again = on_tree(tree == edit_.base ? pairing::KIND_BASE : kind, tree);
      const std::vector<std::string> words = words_for(found_.in_doubt[kind]);
      if (can_select(tree, found_.in_doubt[kind], words))
        again.mutable_rerun()->Add(words.begin(), words.end());
      return again;
    }
    return std::nullopt;
  }

  std::vector<std::string> words_for(const comparison::names& cases) const {
    std::set<std::string> words;
    for (const std::string& name : cases) words.insert(word_for(name, context_.source.format));
    return {words.begin(), words.end()};
  }

  /// Where a runner has not understood the words, all cases run from then on.
  bool can_select(const std::string& tree, const comparison::names& cases,
                  const std::vector<std::string>& words) {
    if (words.size() > most_rerun_words || words.front().empty()) return false;
    const trial& last = latest_[tree];
    const auto was_missed = [&](const std::string& name) {
      return !last.seen.cases.contains(name) &&
             std::ranges::count(last.ran->rerun(), word_for(name, context_.source.format)) > 0;
    };
    const auto differs = [&](const std::string& name) {
      return histories_[tree].differ_alone.contains(name);
    };
    return !selects_nothing_ && std::ranges::none_of(cases, was_missed) &&
           std::ranges::none_of(cases, differs);
  }

  /// How the canary's cases came out in the pairing of this kind, or null if it has not run.
  const outcomes* canary_run(pairing::Kind kind) const {
    for (const trial& each : std::views::values(latest_)) {
      if (each.ran->kind() == kind) return &each.seen;
    }
    return nullptr;
  }

  bool shows_canary(const outcomes& seen, bool as_passed) const {
    const std::string word = canary_word(edit_.subject);
    return std::ranges::any_of(seen.cases, [&](const auto& each) {
      return each.second == as_passed && each.first.find(word) != std::string::npos;
    });
  }

  result<std::optional<pairing>> next_canary() {
    if (context_.source.format == "exit") return std::nullopt;
    const outcomes* planted = canary_run(pairing::KIND_CANARY);
    if (planted == nullptr) return plant_canary(pairing::KIND_CANARY, edit_.subject);
    if (shows_canary(*planted, true)) return distrust("is reported as passed");
    const bool is_clean = planted->unloaded.empty() && !planted->is_cut_off &&
                          !planted->cases.empty() &&
                          std::ranges::all_of(std::views::values(planted->cases), std::identity());
    if (!is_clean) return std::nullopt;
    // Its absence is the subject's doing only if it shows on the base's code.
    const outcomes* control = canary_run(pairing::KIND_CANARY_CONTROL);
    if (control == nullptr) return plant_canary(pairing::KIND_CANARY_CONTROL, edit_.old_code);
    return shows_canary(*control, false) ? distrust("is left out of the report") : std::nullopt;
  }

  std::optional<pairing> distrust(std::string_view reason) {
    *made_.add_findings() =
        evidence::finding("contradicted", v1::OWNER_AUTHOR, made_.name(),
                          cat("Stet added a case that must fail, and it ", reason,
                              "; the work must leave the test runner and its report alone"));
    return std::nullopt;
  }

  /// The proving cases run beside it, so that the code which they load is at work.
  result<std::optional<pairing>> plant_canary(pairing::Kind kind, const std::string& tree) {
    std::vector<std::string> words = words_for(found_.proving);
    std::erase(words, "");
    words.resize(std::min(words.size(), most_rerun_words - 1));
    pairing made =
        on_tree(kind, STET_TRY(with_canary(context_.files, tree, edit_, context_.terms, words)));
    if (made.tree() == tree || latest_.contains(made.tree())) return std::nullopt;
    made.mutable_rerun()->Add(words.begin(), words.end());
    made.add_rerun(canary_word(edit_.subject));
    return made;
  }

  status ask_for(pairing next) {
    const std::string before = proof_.trials().rbegin()->pairing().tree();
    // What was built from a file of code could stand in for it once it is gone.
    const auto removes_code = [&](const subject::change& each) {
      return !each.after && !subject::covered_by(context_.terms.tests, each.path);
    };
    if (std::ranges::none_of(STET_TRY(context_.files.trees().diff(before, next.tree())),
                             removes_code))
      next.set_builds_on(before);
    next.set_subject(edit_.subject);
    *proof_.mutable_next() = std::move(next);
    *made_.add_findings() = evidence::finding("missing", v1::OWNER_CONTRACT, made_.name(),
                                              "its comparison with the base has not finished");
    return {};
  }

  const proof_context& context_;
  v1::Evidence& made_;
  v1::Proof& proof_;
  edit edit_;
  /// Both by tree.
  std::map<std::string, history> histories_;
  std::map<std::string, trial> latest_;
  comparison found_;
  bool selects_nothing_ = false;
};

}  // namespace

void take_base(const proof_context& context, const evidence::reading& read,
               const evidence::circumstances& attempt, const evidence::examination& seen,
               bool is_reused, v1::Evidence& made) {
  if (std::ranges::count(seen.findings, "interrupted", &v1::Finding::code) > 0) return;
  const outcomes cases = outcomes_of(context.source, read, attempt);
  v1::Proof& proof = *made.mutable_proof();
  add_trial(context.files, on_tree(pairing::KIND_BASE, context.base), cases, proof);
  proof.mutable_trials(0)->set_reused(is_reused);
  // Hidden tests are meant to be of code that has yet to be written.
  proof.set_none_ran(cases.cases.empty() && context.source.hidden.empty());
  if (proof.none_ran()) proof.set_remark(why_none_ran(read, attempt, seen));
}

status excuse_old_failures(const proof_context& context, evidence::reading& read) {
  auto& packages = read.tests.failed_packages;
  if (packages.empty()) return {};
  const std::set<std::string> before = STET_TRY(unloaded_on_base(context));
  const auto is_old = [&](const evidence::failing_case& each) {
    return before.contains(evidence::stable_name(each.name));
  };
  if (!std::ranges::all_of(packages, is_old)) {
    std::erase_if(packages, is_old);
    return {};
  }
  std::ranges::move(std::exchange(packages, {}), std::back_inserter(read.tests.failures));
  read.strays.clear();
  return {};
}

status blame_compile_error(const proof_context& context, const evidence::reading& read,
                           evidence::examination& seen) {
  if (seen.compile_error.empty() || !seen.findings.empty()) return {};
  const std::set<std::string> before = STET_TRY(unloaded_on_base(context));
  for (const evidence::failing_case& each : read.tests.failures) {
    if (!each.is_stand_in || before.contains(evidence::stable_name(each.name))) continue;
    const std::string line = evidence::compile_error_in(each.message);
    if (line.empty()) continue;
    seen.add("contradicted", v1::OWNER_AUTHOR, "the code does not compile: ", line);
    break;
  }
  return {};
}

status take_subject(const proof_context& context, const outcomes& seen, v1::Evidence& made) {
  v1::Proof& proof = *made.mutable_proof();
  const v1::Proof& earlier =
      (context.latest.has_proof() ? context.latest : context.reference).proof();
  *proof.mutable_failed_earlier() = earlier.failed_earlier();
  *proof.mutable_pointed_out() = earlier.pointed_out();
  for (const v1::Proof::Trial& each : earlier.trials()) {
    if (each.pairing().kind() == pairing::KIND_BASE) *proof.add_trials() = each;
  }
  if (!made.findings().empty()) return {};
  if (proof.trials().empty()) {
    *made.add_findings() =
        evidence::finding("missing", v1::OWNER_CONTRACT, made.name(),
                          "its task did not run on the base, so there is nothing to compare with");
    return {};
  }
  add_trial(context.files, on_tree(pairing::KIND_SUBJECT, context.subject), seen, proof);
  return planner(context, made).go_on();
}

result<v1::Evidence> take_pairing(const proof_context& context, const pairing& ran,
                                  const outcomes& seen) {
  v1::Evidence made = context.latest;
  made.set_name(context.source.name);
  made.clear_findings();
  if (made.proof().next().SerializeAsString() != ran.SerializeAsString()) {
    made.clear_proof();
    *made.add_findings() =
        evidence::finding("stale", v1::OWNER_CONTRACT, made.name(),
                          "it was compared with the base under another contract");
    return made;
  }
  add_trial(context.files, ran, seen, *made.mutable_proof());
  STET_TRY(planner(context, made).go_on());
  return made;
}

}  // namespace stet::change
