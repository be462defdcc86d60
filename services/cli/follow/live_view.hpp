#pragma once

#include <map>
#include <mutex>

#include "services/cli/output/terminal.hpp"
#include "stet/v1/api.pb.h"

namespace stet::cli {

/// A run's progress on standard error: a line for each notable event and, on a terminal, a panel
/// beneath them that is redrawn in place. Any thread may call it.
class live_view {
 public:
  live_view();
  ~live_view();

  bool is_redrawn() const { return redrawn_; }

  void tell(const cell& line);
  void tell(const v1::Event& event, std::int64_t run_started_us);
  /// Redraws the panel, or off a terminal prints a line for each tenth of a `for_each` that is
  /// done. Only one thread may call it.
  void draw(const v1::Run& run);
  /// Takes the panel away until the next `draw`, and prints text that is ready for the terminal.
  void say(const std::string& text);
  /// Leaves a prompt open on the last line, and repeats it after any news, until the next `say`, or
  /// until the answer has ended that line.
  void ask(const std::string& prompt);
  void note_answer();

 private:
  void tell_at(std::int64_t after_us, std::string_view margin, const cell& line);
  void tell_tenths(const v1::Run& run);
  void paint(const std::string& lasting);

  const bool redrawn_;
  const palette palette_;
  std::mutex mutex_;
  std::vector<std::string> panel_;
  std::size_t lines_drawn_ = 0;
  std::string prompt_;
  /// By task: the event that began its `for_each`, and the last tenth that was printed.
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> tenths_;
  /// By task: the last line that was printed about its pairings.
  std::map<std::string, std::string> pairings_;
};

}  // namespace stet::cli
