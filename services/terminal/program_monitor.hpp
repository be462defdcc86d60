#pragma once

#include <functional>

#include "services/terminal/pane.hpp"
#include "services/terminal/screen_classifier.hpp"
#include "services/terminal/server_link.hpp"

namespace stet::terminal {

/// Follows one start of an agent's program: reads its screen, reports its state, and types prompts.
class program_monitor {
 public:
  using masker = std::function<std::string(std::string_view)>;

  /// `server` has the agent's token, and `hide` takes secrets out of a screen.
  program_monitor(const state_folder& state_dir, const program_profile& profile, pane& program_pane,
                  const client::endpoint& server, masker hide);

  enum class cause : std::uint8_t { exited, crashed, stopped, aborted, interrupted, disowned };
  struct end {
    cause kind = cause::exited;
    std::string reason;
  };

  /// Returns once the program has ended, or is to be ended.
  end run();

 private:
  std::optional<end> find_end();
  void read_screen();
  void report_state(const v1::Agent& agent);
  void report_staleness(const v1::Agent& agent);
  bool may_type(const v1::Agent& agent) const;
  void type_next(const v1::AttendResponse& update);
  void brief();
  void wake(const v1::Agent& agent);
  /// Types a prompt. Returns false if the server did not let the typing begin.
  bool type(const v1::Prompt& prompt, bool briefs = false);
  status hand_over(const v1::AttemptId& attempt) const;

  const state_folder& state_dir_;
  const program_profile& profile_;
  pane& pane_;
  const duration stale_after_;
  const masker hide_;
  server_link link_;
  screen_classifier classifier_;
  time_us screen_read_at_ = 0;
  /// The server's latest record of the agent's state, and when that came by this machine's clock.
  std::string seen_;
  time_us seen_at_ = 0;
  /// The mailbox mark for which the agent was last woken.
  std::string woken_for_;
};

}  // namespace stet::terminal
