#include "formats/reports/report.hpp"

namespace stet::formats {
namespace {

/// `DA:LINE,HITS`, perhaps with a checksum after it.
status read_line_data(report& input, evidence::covered_file& file, std::string_view data) {
  const std::size_t comma = data.find(',');
  if (comma == std::string_view::npos) return invalid("`DA` has no count");
  const std::string_view rest = data.substr(comma + 1);
  return input.add_line(file, data.substr(0, comma), rest.substr(0, rest.find(',')));
}

/// `BRDA:LINE,BLOCK,BRANCH,TAKEN`. BRANCH may hold commas, and `-` is a branch never reached.
status read_branch_data(report& input, evidence::covered_file& file, std::string_view data) {
  const std::size_t comma = data.rfind(',');
  const std::string_view taken = data.substr(comma + 1);
  const bool hit = taken != "-" && STET_TRY(is_hit(taken));
  return input.add_branches(file, data.substr(0, comma), {hit ? 1U : 0U, 1});
}

}  // namespace

// The totals, `LF` and `LH`, would count a file twice if it came twice, so they are passed over.
status read_lcov(report& input) {
  evidence::covered_file* file = nullptr;
  bool has_record = false;
  STET_TRY(input.each_line([&](std::string_view written, std::uint64_t /*number*/) -> status {
    const std::string_view line = trim(written);
    if (line.starts_with("SF:")) {
      if (file != nullptr) return invalid("the record before it is cut short");
      file = STET_TRY(input.covered(line.substr(3)));
      has_record = true;
    } else if (line == "end_of_record") {
      file = nullptr;
    } else if (line.starts_with("DA:") || line.starts_with("BRDA:")) {
      if (file == nullptr) return invalid("it lies outside any file's record");
      return line.starts_with("DA:") ? read_line_data(input, *file, line.substr(3))
                                     : read_branch_data(input, *file, line.substr(5));
    }
    return {};
  }));
  if (file != nullptr) return invalid("it is cut short: its last record has no `end_of_record`");
  if (!has_record && !trim(input.text).starts_with("TN:"))
    return invalid("it is not an LCOV report: no line starts with `SF:`");
  return {};
}

}  // namespace stet::formats
