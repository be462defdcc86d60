#include "formats/definition.hpp"

#include <map>

#include "base/text.hpp"
#include "formats/problems.hpp"
#include "formats/yaml.hpp"

namespace stet::formats {

result<loaded_workflow> load_workflow(const std::string& path, const std::string& text,
                                      const workflow::file_reader& files, const limits& bounds,
                                      std::vector<workflow::problem>& problems) {
  std::map<std::string, std::string> taken;
  std::uint64_t bytes = text.size();
  const auto take = [&](const std::string& name) -> result<std::string> {
    std::string content = taken.contains(name) ? taken[name] : STET_TRY(files(name));
    bytes += content.size();
    if (bytes > bounds.workflow) {
      return over_limit("with this file, the workflow", "workflow", bounds.workflow);
    }
    if (!is_utf8(content)) return invalid(name, " is not UTF-8 text; save it as UTF-8");
    return taken[name] = std::move(content);
  };

  loaded_workflow made;
  if (const workflow::node_ptr document = read_yaml(text, bounds, problems)) {
    made.model = workflow::read(*document, take, problems);
  }
  if (!made.model) return describe_problems(path, text, problems);

  const auto pin = [&](const std::string& name, const std::string& content) {
    v1::Definition::File& file = *made.definition.add_files();
    file.set_path(name);
    file.set_text(content);
  };
  pin(valid_utf8(path.substr(path.rfind('/') + 1)), text);
  for (const auto& [name, content] : taken) pin(name, content);
  return made;
}

result<workflow_ptr> load_definition(const v1::Definition& definition, const limits& bounds) {
  const auto& files = definition.files();
  if (files.empty()) return invalid("the definition has no files; the workflow file comes first");
  const auto find = [&](const std::string& name) -> result<std::string> {
    const auto found = std::ranges::find(files, name, &v1::Definition::File::path);
    if (found == files.end()) return invalid("the definition lacks the file ", name, "; add it");
    return found->text();
  };
  std::vector<workflow::problem> problems;
  return STET_TRY(load_workflow(files[0].path(), files[0].text(), find, bounds, problems)).model;
}

}  // namespace stet::formats
