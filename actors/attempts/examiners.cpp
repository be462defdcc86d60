#include "actors/attempts/examiners.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::actors {

/// What the three examiners share. `Kind::check` says what is looked at.
template <class Kind>
class examiner : public actor {
 public:
  explicit examiner(const node& host) : node_(host) {}

  void receive(delivery input, reply<run::finish> to_editor) {
    if (examination::may_block(input, node_.bounds)) {
      node_.offload(std::move(to_editor),
                    [&host = node_, input = std::move(input)] { return examine(host, input); });
    } else {
      to_editor(examine(node_, input));
    }
  }

 private:
  static result<run::finish> examine(const node& host, const delivery& input) {
    examination steps(host, input);
    STET_TRY(steps.take_ending());
    STET_TRY(steps.take_kept());
    STET_TRY(Kind::check(steps));
    return std::move(steps).conclude();
  }

  const node& node_;
};

namespace {

template <class Kind>
address<Kind> spawn_examiner(const node& host) {
  const auto on_crash = [](const std::string& fault) {
    os::warn(cat("an examiner crashed: ", fault));
  };
  return host.runtime.spawn<Kind>({.on_crash = on_crash, .permanent = true, .stateless = true},
                                  host);
}

}  // namespace

/// Deterministic work speaks through its exit status; only a clean one has an output.
class runner final : public examiner<runner> {
 public:
  using examiner::examiner;

  static status check(examination& result) {
    if (result.exited_cleanly()) STET_TRY(result.take_output());
    return result.take_edit();
  }
};

/// An agent's word counts for nothing: its output must fit the schema, and its edit the contract.
/// What it used counts however it ended.
class sub_agent final : public examiner<sub_agent> {
 public:
  using examiner::examiner;

  static status check(examination& result) {
    STET_TRY(result.take_usage());
    return runner::check(result);
  }
};

/// A test runner exits 1 on an honest failure, so any exit has its reports read.
class evidence_provider final : public examiner<evidence_provider> {
 public:
  using examiner::examiner;

  static status check(examination& result) {
    STET_TRY(result.take_usage());
    if (!result.is_a_trial()) return {};
    STET_TRY(result.take_output());
    return result.take_evidence();
  }
};

examiners::examiners(const node& host)
    : sub_agent_(spawn_examiner<sub_agent>(host)),
      runner_(spawn_examiner<runner>(host)),
      provider_(spawn_examiner<evidence_provider>(host)) {}

void examiners::hand_over(delivery input, reply<run::finish> to_editor) const {
  if (!input.task->evidence.empty()) {
    provider_.send(&evidence_provider::receive, std::move(input), std::move(to_editor));
  } else if (input.task->role->kind == workflow::role_kind::agent) {
    sub_agent_.send(&sub_agent::receive, std::move(input), std::move(to_editor));
  } else {
    runner_.send(&runner::receive, std::move(input), std::move(to_editor));
  }
}

}  // namespace stet::actors
