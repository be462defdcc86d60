#include "actors/examiners.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::actors {
namespace {

/// The plumbing. `Kind::check` says what is looked at.
template <class Kind>
class examiner : public actor {
 public:
  explicit examiner(const node& on) : node_(on) {}

  void receive(delivery given, reply<run::finish> to_editor) {
    if (examination::may_block(given, node_.bounds)) {
      node_.offload(std::move(to_editor),
                    [&on = node_, given = std::move(given)] { return examine(on, given); });
    } else {
      to_editor(examine(node_, given));
    }
  }

 private:
  static result<run::finish> examine(const node& on, const delivery& given) {
    examination steps(on, given);
    STET_TRY(steps.take_ending());
    STET_TRY(Kind::check(steps));
    return std::move(steps).conclude();
  }

  const node& node_;
};

/// Deterministic work speaks through its exit status; only a clean one leaves anything to take.
struct runner : examiner<runner> {
  using examiner::examiner;

  static status check(examination& result) {
    if (!result.exited_cleanly()) return {};
    STET_TRY(result.take_output());
    return result.take_edit();
  }
};

/// An agent's word counts for nothing: its output must fit the schema, and its edit the contract.
/// While agents are commands, that is just what a runner is held to.
struct sub_agent : examiner<sub_agent> {
  using examiner::examiner;

  static status check(examination& result) { return runner::check(result); }
};

/// A test runner exits 1 on an honest failure, so any exit has its reports read.
struct evidence_provider : examiner<evidence_provider> {
  using examiner::examiner;

  static status check(examination& result) {
    if (!result.exited()) return {};
    STET_TRY(result.take_output());
    return result.take_evidence();
  }
};

template <class Kind>
void hand_to(const node& on, delivery given, reply<run::finish> to_editor) {
  const auto on_crash = [](const std::string& fault) {
    os::log(cat("an examiner crashed: ", fault));
  };
  on.runtime.spawn<Kind>({on_crash}, on)
      .send(&Kind::receive, std::move(given), std::move(to_editor));
}

}  // namespace

void hand_over(const node& on, delivery given, reply<run::finish> to_editor) {
  if (!given.task->evidence.empty()) {
    hand_to<evidence_provider>(on, std::move(given), std::move(to_editor));
  } else if (given.task->role->kind == workflow::role_kind::agent) {
    hand_to<sub_agent>(on, std::move(given), std::move(to_editor));
  } else {
    hand_to<runner>(on, std::move(given), std::move(to_editor));
  }
}

}  // namespace stet::actors
