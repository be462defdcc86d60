#include "services/cli/asking.hpp"

#include <termios.h>
#include <unistd.h>

#include <array>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/process.hpp"
#include "services/cli/facts.hpp"
#include "services/cli/narration.hpp"
#include "services/cli/session.hpp"
#include "services/client/transfer.hpp"
#include "services/workspace/patch.hpp"

namespace stet::cli {
namespace {

std::string section(std::string_view title, const std::string& lines, const palette& paint) {
  return lines.empty() ? "" : cat(paint(tone::bold, title), "\n", lines);
}

result<std::string> text_of(client::client& api, const v1::Payload& payload) {
  return indent(plain(to_text(STET_TRY(client::download(api, payload)))), "  ");
}

result<std::string> files_to_read(client::client& api, const v1::Question& question,
                                  const palette& paint) {
  constexpr std::uint64_t most_bytes = 64 * kib;
  std::string text;
  for (const std::string& path : question.read()) {
    const std::optional<subject::entry> file =
        STET_TRY(client::remote_trees(api).find(question.subject(), path));
    const bool is_file = file && file->type != subject::entry::kind::folder &&
                         file->type != subject::entry::kind::link;
    const std::string content = !is_file ? "(There is no such file.)"
                                : file->size > most_bytes
                                    ? "(It is too long to show; see `stet checkout`.)"
                                    : plain(STET_TRY(client::download(api, file->content)));
    text += section(plain_line(path), indent(trim(content), "  "), paint);
  }
  return text;
}

/// Each file is named, however much of the patch has to be left out.
result<std::string> changes_of(client::client& api, const v1::Run& run,
                               const v1::Question& question, const palette& paint) {
  constexpr std::size_t most_lines = 400;
  const auto changes = STET_TRY(client::remote_trees(api).diff(run.base(), question.subject()));
  if (changes.empty()) return "  None.\n";
  const std::string patch = coloured_patch(
      trim(STET_TRY(workspace::make_patch(api, changes, workspace::patch_style::readable))), paint);
  const std::vector<std::string_view> lines = split(patch, '\n');
  if (lines.size() <= most_lines) return indent(patch, "  ");
  std::vector<row> files;
  for (const subject::change& each : changes) files.push_back({{kind_of(each)}, {each.path}});
  return cat(indent(join(std::views::take(lines, most_lines), "\n"), "  "), "  ",
             paint(tone::wary, cat("… and ", lines.size() - most_lines,
                                   " more lines: see `stet diff ", run.id(), "`. In all:")),
             "\n", table_of(files, paint, "  "));
}

std::string options_of(const v1::Question& question, const palette& paint) {
  std::vector<row> rows;
  for (const auto& each : question.options()) {
    rows.push_back(
        {{each.name(), tone::bold},
         {each.to().empty() ? "" : cat("→ ", each.to(), each.approves() ? ", approving" : "")},
         {each.description()}});
  }
  for (const auto& each : question.closed())
    rows.push_back(
        {{each.name(), tone::dim}, {"not open", tone::dim}, {each.description(), tone::dim}});
  return table_of(rows, paint, "  ");
}

/// A background job that read the terminal would be stopped.
bool has_the_terminal() {
  return is_terminal(STDIN_FILENO) && ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();
}

}  // namespace

result<std::string> describe_question(client::client& api, const v1::Run& run,
                                      const v1::Question& question, const palette& paint) {
  std::string text =
      cat(paint(tone::bold, "Request " + question.id()), " for ",
          question.role().empty() ? "anybody" : question.role(), ", from ",
          plain_line(question.workflow()), " ", place_of(run), ", on subject ",
          short_digest(question.subject()), "\n", indent(plain(question.summary()), "  "));
  text += STET_TRY(text_of(api, question.prompt()));
  text += section("Asked for", STET_TRY(text_of(api, run.request())), paint);
  text += STET_TRY(files_to_read(api, question, paint));
  text += section("Changes", STET_TRY(changes_of(api, run, question, paint)), paint);
  text += section("Evidence", table_of(STET_TRY(evidence_rows(api, run)), paint, "  "), paint);
  if (run.amended())
    text +=
        paint(tone::wary, cat("The contract has been amended: see `stet record ", run.id(), "`.")) +
        "\n";
  return cat(text, verdict_of(run, paint), section("Events", options_of(question, paint), paint));
}

result<bool> asker::attend(const v1::Run& run) {
  const bool may_ask = view_.is_redrawn() && !given_.json && !input_closed_ && !run.paused();
  if (run.questions().empty() || !may_ask || !has_the_terminal()) {
    if (!std::exchange(shown_, "").empty()) view_.say("\n");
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

void asker::prompt(const v1::Question& question) {
  const std::vector<std::string> events = events_of(question);
  view_.say(events.empty() ? "No event is open; `stet waive` or `stet amend` may open one.\n"
                           : cat("Type ", join(events, " or "), ", and then any reason: "));
}

void asker::take_line(const v1::Question& question) {
  std::array<char, 4096> typed{};
  const ssize_t count = ::read(STDIN_FILENO, typed.data(), typed.size());
  input_closed_ = count <= 0;
  if (input_closed_) return;
  const std::string line = valid_utf8(trim({typed.data(), static_cast<std::size_t>(count)}));
  v1::DecideRequest request;
  request.set_question(question.id());
  request.set_event(line.substr(0, line.find(' ')));
  request.set_reason(std::string(trim(line.substr(request.event().size()))));
  if (!line.empty()) {
    const result<std::uint64_t> sent = change<v1::DecideResponse>(api_, given_, request);
    if (sent) return;
    view_.tell({sent.failure().message, tone::wary});
  }
  prompt(question);
}

}  // namespace stet::cli
