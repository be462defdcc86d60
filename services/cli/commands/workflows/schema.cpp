#include "services/cli/commands/command.hpp"
#include "services/protocol/embedded.hpp"

namespace stet::cli {
namespace {

result<int> schema_command(const common_options& options) {
  const std::string_view schema = embedded_files().at("schemas/workflow.schema.json");
  options.json ? print_json(STET_TRY(parse_json(schema))) : print(schema);
  return 0;
}

}  // namespace

void add_schema(const syntax& stet) {
  stet.add_offline("schema", "Print the JSON Schema of a workflow file, for editors",
                   schema_command);
}

}  // namespace stet::cli
