#include "actors/attempts/examiners.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::actors {

class examiner final : public actor {
 public:
  /// The steps that set one kind of examiner apart.
  using checks = status (*)(examination&);

  examiner(const node& host, checks check) : node_(host), check_(check) {}

  void receive(delivery input, reply<run::finish> to_editor) {
    if (examination::may_block(input, node_.bounds)) {
      node_.offload(std::move(to_editor),
                    [&host = node_, check = check_, input = std::move(input)] {
                      return examine(host, check, input);
                    });
    } else {
      to_editor(examine(node_, check_, input));
    }
  }

 private:
  static result<run::finish> examine(const node& host, checks check, const delivery& input) {
    examination steps(host, input);
    STET_TRY(steps.take_ending());
    STET_TRY(steps.take_kept());
    STET_TRY(check(steps));
    return std::move(steps).conclude();
  }

  const node& node_;
  const checks check_;
};

namespace {

/// Deterministic work speaks through its exit status; only a clean one has an output.
status check_as_runner(examination& steps) {
  if (steps.exited_cleanly()) STET_TRY(steps.take_output());
  return steps.take_edit();
}

/// An agent's word counts for nothing: its output must fit the schema, and its edit the contract.
/// What it used counts however it ended.
status check_as_sub_agent(examination& steps) {
  STET_TRY(steps.take_usage());
  return check_as_runner(steps);
}

/// A test runner exits 1 on an honest failure, so any exit has its reports read.
status check_as_evidence_provider(examination& steps) {
  STET_TRY(steps.take_usage());
  if (!steps.is_a_trial()) return {};
  STET_TRY(steps.take_output());
  return steps.take_evidence();
}

address<examiner> spawn_examiner(const node& host, examiner::checks check) {
  const auto on_crash = [](const std::string& fault) {
    os::warn(cat("an examiner crashed: ", fault));
  };
  return host.runtime.spawn<examiner>({.on_crash = on_crash, .permanent = true, .stateless = true},
                                      host, check);
}

}  // namespace

examiners::examiners(const node& host)
    : sub_agent_(spawn_examiner(host, check_as_sub_agent)),
      runner_(spawn_examiner(host, check_as_runner)),
      provider_(spawn_examiner(host, check_as_evidence_provider)) {}

void examiners::hand_over(delivery input, reply<run::finish> to_editor) const {
  const bool has_evidence = !input.task->evidence.empty();
  const bool is_agent = input.task->role->kind == workflow::role_kind::agent;
  const address<examiner>& chosen = has_evidence ? provider_ : is_agent ? sub_agent_ : runner_;
  chosen.send(&examiner::receive, std::move(input), std::move(to_editor));
}

}  // namespace stet::actors
