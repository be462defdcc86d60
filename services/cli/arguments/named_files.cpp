#include "services/cli/arguments/named_files.hpp"

#include "base/text.hpp"
#include "os/files.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/protocol/home.hpp"

namespace stet::cli {

result<std::string> read_named_file(const std::string& path, std::uint64_t limit) {
  result<std::string> text = os::read_file(path, limit + 1);
  return text ? std::move(text) : invalid(text.failure().message);
}

result<formats::input_file> open_named_file(const std::string& path, const limits& bounds) {
  const auto beside = [folder = fs::path(path).parent_path(),
                       most = bounds.workflow](const std::string& name) {
    result<std::string> text = read_named_file(folder / name, most);
    if (text || os::exists(folder / name)) return text;
    return result<std::string>(
        invalid(text.failure().message, "; name it from the folder of the file that refers to it"));
  };
  std::string text = STET_TRY(read_named_file(path, bounds.workflow));
  return formats::input_file{path, std::move(text), beside};
}

result<std::optional<formats::loaded_workflow>> load_workflow_file(const common_options& options,
                                                                   const std::string& path) {
  const limits bounds = STET_TRY(configured_limits());
  const formats::input_file file = STET_TRY(open_named_file(path, bounds));
  std::vector<workflow::problem> problems;
  result<formats::loaded_workflow> loaded = formats::load_workflow(file, bounds, problems);
  if (loaded) return std::optional(*std::move(loaded));

  report_problems(options, loaded.failure(), problems);
  return std::nullopt;
}

void report_problems(const common_options& options, const error& described,
                     const std::vector<workflow::problem>& problems) {
  print_progress(described.message + "\n");
  if (!options.json) return;
  value::list listed;
  for (const auto& [at, message, name] : problems) {
    listed.emplace_back(value::map{{"code", "invalid"},
                                   {"path", value::list()},
                                   {"file", valid_utf8(name)},
                                   {"line", at.line},
                                   {"column", at.column},
                                   {"message", valid_utf8(message)}});
  }
  print_json(value::map{{"valid", false}, {"problems", listed}, {"warnings", value::list()}});
}

}  // namespace stet::cli
