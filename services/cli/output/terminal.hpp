#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "core/value/value.hpp"
#include "services/narration/phrases.hpp"

/// Results go to standard output and progress to standard error. Text that a task may have chosen
/// goes through `plain` before it is styled or printed.
namespace stet::cli {

/// Writes to standard output. If that can take no more, the program ends.
void print(std::string_view text);
void print_json(const value& whole);
void print_progress(std::string_view text);

/// Prints the parts as a line of standard error that starts "stet: warning: ".
template <class... Parts>
void print_warning(const Parts&... parts) {
  print_progress(cat("stet: warning: ", parts..., "\n"));
}

using narration::tone;

/// Colours text for STDOUT_FILENO or STDERR_FILENO, if that is a terminal and NO_COLOR is not set.
class palette {
 public:
  explicit palette(int stream);

  std::string operator()(tone how, std::string_view text) const;

 private:
  bool coloured_;
};

bool is_terminal(int stream);

struct screen_size {
  std::size_t columns = 80;
  std::size_t rows = 24;
};
screen_size size_of_screen(int stream);

struct cell {
  std::string text;
  tone how = tone::none;
};
using row = std::vector<cell>;

row heading(std::initializer_list<const char*> names);

/// Returns lines with the cells in columns, made plain, and cut at `width` characters.
std::vector<std::string> tabulate(const std::vector<row>& rows, const palette& paint,
                                  std::size_t width = SIZE_MAX);

/// Returns the rows in columns, each line with `margin` before it and a newline after.
std::string table_of(const std::vector<row>& rows, const palette& paint,
                     std::string_view margin = "");

/// Returns the patch in colour and safe to print: no line of it can hide another.
std::string coloured_patch(std::string_view patch, const palette& paint);

/// Returns each line of `text` with `margin` before it and a newline after.
std::string indent(std::string_view text, std::string_view margin);

}  // namespace stet::cli
