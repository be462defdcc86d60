#pragma once

#include <functional>

#include "services/terminal/server_link.hpp"
#include "services/terminal/screen_classifier.hpp"
#include "services/terminal/pane.hpp"

namespace stet::terminal {

/// Minds one start of an agent's program: reads its screen, tells the server, and types for it.
class program_monitor {
 public:
  using masker = std::function<std::string(std::string_view)>;

  /// `server` has the agent's token, and `hide` takes secrets out of a screen.
  program_monitor(const state_folder& state_dir, const program_profile& profile, pane& program_pane, const client::endpoint& server,
              masker hide);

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
  /// Gives whether the server let it begin.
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
  /// What the server last had of its state, and since when by this machine's clock.
  std::string seen_;
  time_us seen_at_ = 0;
  /// The unread mail that it has been woken for.
  std::string woken_for_;
};

}  // namespace stet::terminal
