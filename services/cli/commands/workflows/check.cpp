#include "services/cli/commands/command.hpp"
#include "services/cli/output/findings.hpp"

namespace stet::cli {
namespace {

result<int> check_command(const file_options& options) {
  if (fs::path(options.file).stem().extension() == ".test")
    return invalid("by its name this is a file of tests; run `stet test ", options.file, "`");
  const auto loaded = STET_TRY(load_workflow_file(options, options.file));
  return loaded ? report_findings(options, options.file, *loaded) : 2;
}

}  // namespace

void add_check(const syntax& stet) {
  const auto check = stet.add_offline(
      "check", "Explore all that a workflow can do; exit 2 on an error", check_command);
  check.text("FILE", "", check->file, "The workflow file").required();
}

}  // namespace stet::cli
