#include "services/cli/follow/question_prompt.hpp"

#include <termios.h>
#include <unistd.h>

#include <array>

#include "base/text.hpp"
#include "services/cli/output/question_text.hpp"
#include "services/cli/output/summary.hpp"
#include "services/cli/remote/session.hpp"

namespace stet::cli {
namespace {

/// A background job that read the terminal would be stopped.
bool has_the_terminal() {
  return is_terminal(STDIN_FILENO) && ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();
}

}  // namespace

result<bool> question_prompt::poll(const v1::Run& run) {
  const bool may_ask = view_.is_redrawn() && !options_.json && !input_closed_ && !run.paused();
  if (run.questions().empty() || !may_ask || !has_the_terminal()) {
    if (!std::exchange(shown_, "").empty()) view_.say("");
    return false;
  }
  const v1::Question& question = run.questions(0);
  if (shown_ != question.SerializeAsString()) {
    view_.say("\n" + STET_TRY(describe_question(api_, run, question, palette(STDERR_FILENO))));
    shown_ = question.SerializeAsString();
    // What was typed before it was shown is no answer to it.
    ::tcflush(STDIN_FILENO, TCIFLUSH);
    prompt(question);
  } else if (os::await_readable(STDIN_FILENO, {})) {
    take_line(question);
  }
  return true;
}

void question_prompt::prompt(const v1::Question& question) {
  const std::vector<std::string> events = events_of(question);
  events.empty() ? view_.say("No event is open; `stet waive` or `stet amend` may open one.\n")
                 : view_.ask(cat("Type ", join(events, " or "), ", and then any reason: "));
}

void question_prompt::take_line(const v1::Question& question) {
  std::array<char, 4096> typed{};
  const ssize_t count = ::read(STDIN_FILENO, typed.data(), typed.size());
  input_closed_ = count <= 0;
  if (input_closed_) return;
  view_.note_answer();
  const std::string line = valid_utf8(trim({typed.data(), static_cast<std::size_t>(count)}));
  v1::DecideRequest request;
  request.set_question(question.id());
  request.set_event(line.substr(0, line.find(' ')));
  request.set_reason(std::string(trim(line.substr(request.event().size()))));
  if (!line.empty()) {
    const result<std::uint64_t> sent = send_change<v1::DecideResponse>(api_, request);
    if (sent) return;
    // The run's own events tell why it refused.
    if (sent.failure().code != errc::failed_precondition &&
        sent.failure().code != errc::permission_denied)
      view_.tell({sent.failure().message, tone::wary});
  }
  prompt(question);
}

}  // namespace stet::cli
