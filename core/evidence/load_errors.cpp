#include "core/evidence/load_errors.hpp"

#include "base/text.hpp"
#include "core/value/pattern.hpp"

namespace stet::evidence {
namespace {

std::string line_that_matches(const pattern& wanted, std::string_view output) {
  static const pattern checkout(R"(/\S*/workspace/)");
  static const pattern gaps(R"(\s+)");
  const std::string line = plain_line(clip(trim(wanted.group_in(output)), 400));
  return gaps.replace_all(checkout.replace_all(line, ""), " ");
}

}  // namespace

std::string compile_error_in(std::string_view output) {
  static const pattern errors(
      R"((?m)(\S+:\d+(?::\d+)?: (?:fatal error|error|ERROR): .*)"  // C, C++, javac and esbuild
      R"(|\S+\.go:\d+:\d+: .*)"
      R"(|^error(?:\[E\d+\])?: .*\n +--> .*)"  // Rust
      R"(|\S+\.java:\[\d+,\d+\] .*|^e: \S+\.kts?:.*)"
      R"(|\S+ (?:- )?error TS\d+: .*)"
      R"(|\b(?:Syntax|Indentation|Tab)Error: .*)"
      R"(|undefined reference to .*|^CMake Error.*\n.*))");
  static const pattern at_run_time(R"(^\S+\.java:\[.*(warning|deprecat|unchecked)|JSON)");
  const std::string line = line_that_matches(errors, output);
  return at_run_time.is_in(line) ? "" : line;
}

std::string missing_name_in(std::string_view output) {
  static const pattern errors(
      R"(((?:ModuleNotFound|Import|Name|Reference)Error: .*)"
      R"(|AttributeError: .* has no attribute .*|TypeError: .* unexpected keyword argument .*)"
      R"(|\S+ is not a (?:function|constructor)\b.*|Cannot find (?:module|package) .*)"
      R"(|.*does not provide an export named .*|Failed to (?:resolve import|load url) .*))");
  const std::string line = line_that_matches(errors, output);
  // A value that is absent by chance fails in the same words.
  return line.find("NoneType") == std::string::npos ? line : "";
}

}  // namespace stet::evidence
