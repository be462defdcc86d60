#include "formats/definition.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "formats/problems.hpp"
#include "formats/yaml.hpp"

namespace stet::formats {
namespace {

using pinned_files = google::protobuf::RepeatedPtrField<v1::Definition::File>;

class loader {
 public:
  loader(const limits& bounds, std::vector<workflow::problem>& problems)
      : bounds_(bounds), problems_(problems) {}

  /// Parses a file. It, and each file that it comes to name, goes into `pinned`.
  workflow::written open(const given_file& file, pinned_files& pinned) {
    const std::string folder = file.path.substr(0, file.path.rfind('/') + 1);
    pin(pinned, valid_utf8(file.path.substr(folder.size())), file.text);
    const auto text_of = [this, &file, &pinned](const std::string& name) {
      return take(file, pinned, name);
    };
    const auto document_of = [this, text_of,
                              folder](const std::string& name) -> result<workflow::node_ptr> {
      return parse(name.starts_with('/') ? name : folder + name, STET_TRY(text_of(name)));
    };
    bytes_ += file.text.size();
    return {parse(file.path, file.text), text_of, document_of};
  }

  error describe() { return describe_problems(shown_, problems_); }

 private:
  static void pin(pinned_files& pinned, const std::string& name, const std::string& text) {
    v1::Definition::File& file = *pinned.Add();
    file.set_path(name);
    file.set_text(text);
  }

  result<std::string> take(const given_file& from, pinned_files& pinned, const std::string& name) {
    const auto known = std::ranges::find(pinned, name, &v1::Definition::File::path);
    std::string text = known != pinned.end() ? known->text() : STET_TRY(from.beside(name));
    bytes_ += text.size();
    if (bytes_ > bounds_.workflow)
      return over_limit("with this file, the workflow", "workflow", bounds_.workflow);
    if (!is_utf8(text)) return invalid(name, " is not UTF-8 text; save it as UTF-8");
    if (known == pinned.end()) pin(pinned, name, text);
    return text;
  }

  /// The nodes live as long as the loader, since the checker comes back to them.
  workflow::node_ptr parse(const std::string& name, const std::string& text) {
    shown_.push_back({name, text});
    return documents_.emplace_back(read_yaml(text, bounds_, problems_, shown_.size() - 1));
  }

  const limits& bounds_;
  std::vector<workflow::problem>& problems_;
  std::vector<named_text> shown_;
  std::vector<workflow::node_ptr> documents_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

result<loaded_workflow> load_workflow(const given_file& workflow, const given_file* amendment,
                                      const limits& bounds,
                                      std::vector<workflow::problem>& problems) {
  loaded_workflow made;
  loader files(bounds, problems);
  const workflow::written own = files.open(workflow, *made.definition.mutable_files());
  std::optional<workflow::written> contract;
  if (amendment != nullptr) contract = files.open(*amendment, *made.definition.mutable_amendment());
  if (own.document && (!contract || contract->document))
    made.model = workflow::read(own, contract ? &*contract : nullptr, problems);
  if (!made.model) return files.describe();
  return made;
}

result<v1::Definition> gather_amendment(const given_file& amendment, const limits& bounds) {
  v1::Definition made;
  std::vector<workflow::problem> problems;
  loader files(bounds, problems);
  const workflow::written own = files.open(amendment, *made.mutable_files());
  if (!problems.empty()) return files.describe();
  for (const workflow::node* part : workflow::parts_of_amendment(*own.document)) {
    if (part->is_scalar()) STET_TRY(own.text_of(part->text));
  }
  // The server's messages should lead to the file.
  made.mutable_files(0)->set_path(valid_utf8(amendment.path));
  return made;
}

given_file first_of(const pinned_files& files) {
  const auto find = [&files](const std::string& name) -> result<std::string> {
    const auto found = std::ranges::find(files, name, &v1::Definition::File::path);
    if (found == files.end()) return invalid("the definition lacks the file ", name, "; add it");
    return found->text();
  };
  return {files[0].path(), files[0].text(), find};
}

result<workflow_ptr> load_definition(const v1::Definition& definition, const limits& bounds) {
  if (definition.files().empty())
    return invalid("the definition has no files; the workflow file comes first");
  std::optional<given_file> amendment;
  if (!definition.amendment().empty()) amendment = first_of(definition.amendment());
  std::vector<workflow::problem> problems;
  return STET_TRY(load_workflow(first_of(definition.files()), amendment ? &*amendment : nullptr,
                                bounds, problems))
      .model;
}

}  // namespace stet::formats
