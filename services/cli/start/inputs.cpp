#include "services/cli/start/inputs.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"
#include "core/workflow/inputs.hpp"
#include "formats/yaml.hpp"
#include "services/cli/arguments/named_files.hpp"

namespace stet::cli {
namespace {

/// JSON says which values are numbers, and YAML leaves it to their look.
status check_spelling(const std::string& path, const std::string& text, const workflow::model& flow,
                      const limits& bounds) {
  if (parse_json(text, bounds.nesting)) return {};
  std::vector<workflow::problem> problems;
  const workflow::node_ptr inputs = formats::read_yaml(text, bounds, problems);
  for (const auto& [name, content] : inputs->fields) {
    if (!schema::declares_numbers(value(flow.input_schemas)[name->text]))
      workflow::find_misspelt_numbers(*content, problems);
  }
  return problems.empty() ? status() : formats::describe_problems({{path, text}}, problems);
}

status check_typed_list(const std::string& name, const std::string& text,
                        const workflow::model& flow, const limits& bounds) {
  std::vector<workflow::problem> problems;
  const workflow::node_ptr list = formats::read_yaml(text, bounds, problems);
  if (!problems.empty() || schema::declares_numbers(value(flow.input_schemas)[name])) return {};
  workflow::find_misspelt_numbers(*list, problems);
  return problems.empty() ? status()
                          : invalid("in the input `", name, "`, ", problems.front().message);
}

}  // namespace

void add_input_flags(const syntax& command, input_options& options) {
  command
      .repeated("-i,--input", "NAME=VALUE", options.inputs, "An input, read as its schema's type")
      .masked();
  command.text("--inputs", "FILE", options.inputs_file, "Inputs, in JSON or YAML");
  command.whole_number("--priority", options.priority, "In a queue, the highest goes first (0)");
}

result<value> gather_input(const input_options& options, const workflow::model& flow,
                           const limits& bounds) {
  value::map input;
  if (const std::string& path = options.inputs_file; !path.empty()) {
    const std::string text = STET_TRY(read_named_file(path, bounds.workflow));
    const value read = STET_TRY(formats::read_yaml_value(path, text, bounds));
    if (read.fields() == nullptr) return invalid(path, " must hold a map of input names to values");
    STET_TRY(check_spelling(path, text, flow, bounds));
    input = *read.fields();
  }
  for (const std::string& setting : options.inputs) {
    const auto equals = setting.find('=');
    if (equals == std::string::npos)
      return invalid("-i takes NAME=VALUE, and `", setting, "` has no `=`");
    const std::string name = setting.substr(0, equals);
    if (!is_utf8(setting)) return invalid("the input `", name, "` is not UTF-8 text");
    const std::string text = setting.substr(equals + 1);
    input[name] = workflow::convert_input(flow, name, text);
    if (input[name].items() != nullptr) STET_TRY(check_typed_list(name, text, flow, bounds));
  }
  STET_TRY(workflow::complete_input(flow, input));
  return input;
}

}  // namespace stet::cli
