#include "services/cli/output/terminal.hpp"

#include <sys/ioctl.h>

#include <array>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/files.hpp"
#include "os/system.hpp"

namespace stet::cli {
namespace {

std::string first_characters(std::string_view text, std::size_t count) {
  if (code_points(text) <= count) return std::string(text);
  while (!text.empty() && (code_points(text) >= count || !is_utf8(text))) text.remove_suffix(1);
  return cat(text, count > 0 ? "…" : "");
}

}  // namespace

void print(std::string_view text) {
  const status written = os::write_all(STDOUT_FILENO, text, "standard output");
  if (written) return;
  // A reader such as `head` that has had enough needs no comment.
  if (errno != EPIPE) print_progress(cat("stet: ", written.failure().message, "\n"));
  ::_exit(1);
}

void print_json(const value& whole) { print(to_json(whole) + "\n"); }

void print_progress(std::string_view text) { best_effort(os::write_all(STDERR_FILENO, text)); }

bool is_terminal(int stream) { return ::isatty(stream) == 1 && os::env("TERM") != "dumb"; }

palette::palette(int stream) : coloured_(is_terminal(stream) && !os::env("NO_COLOR")) {}

std::string palette::operator()(tone how, std::string_view text) const {
  constexpr std::array<std::string_view, 6> codes = {"", "1", "2", "32", "31", "33"};
  if (!coloured_ || how == tone::none) return std::string(text);
  return cat("\x1B[", codes.at(static_cast<std::size_t>(how)), "m", text, "\x1B[0m");
}

screen_size size_of_screen(int stream) {
  winsize size{};
  if (::ioctl(stream, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return {};
  return {size.ws_col, size.ws_row};
}

row heading(std::initializer_list<const char*> names) {
  row cells;
  for (const char* name : names) cells.push_back({name, tone::dim});
  return cells;
}

std::vector<std::string> tabulate(const std::vector<row>& rows, const palette& paint,
                                  std::size_t width) {
  std::vector<std::size_t> widths;
  for (const row& cells : rows) {
    widths.resize(std::max(widths.size(), cells.size()));
    // A row's last cell may run on.
    for (std::size_t at = 0; at + 1 < cells.size(); ++at) {
      widths[at] = std::max(widths[at], code_points(plain_line(cells[at].text)));
    }
  }
  std::vector<std::string> lines;
  for (const row& cells : rows) {
    std::string& line = lines.emplace_back();
    std::size_t used = 0;
    for (std::size_t at = 0, start = 0; at < cells.size() && start < width;
         start += widths[at++] + 2) {
      const std::string text = first_characters(plain_line(cells[at].text), width - start);
      if (text.empty()) continue;
      line += std::string(start - used, ' ') + paint(cells[at].how, text);
      used = start + code_points(text);
    }
  }
  return lines;
}

std::string table_of(const std::vector<row>& rows, const palette& paint, std::string_view margin) {
  return indent(join(tabulate(rows, paint), "\n"), margin);
}

std::string coloured_patch(std::string_view patch, const palette& paint) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(patch, '\n')) {
    const tone how = line.starts_with("diff ") ? tone::bold
                     : line.starts_with('+')   ? tone::good
                     : line.starts_with('-')   ? tone::bad
                     : line.starts_with('@')   ? tone::dim
                                               : tone::none;
    // What an escape sequence would have hidden must show, and a carriage return starts no new
    // line.
    std::string shown(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    std::ranges::replace_if(
        shown, [](char byte) { return byte == '\x1B' || byte == '\r'; }, '\xFF');
    lines.push_back(paint(how, plain(shown)));
  }
  return join(lines, "\n");
}

std::string indent(std::string_view text, std::string_view margin) {
  std::string indented;
  if (text.empty()) return indented;
  for (const std::string_view line : split(text, '\n'))
    indented += cat(line.empty() ? "" : margin, line, "\n");
  return indented;
}

}  // namespace stet::cli
