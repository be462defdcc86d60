#include "services/worker/secrets/leaks.hpp"

#include "services/worker/secrets/credentials.hpp"

namespace stet::worker {
namespace {

bool is_link(const subject::entry& file) { return file.type == subject::entry::kind::link; }

mask mask_of(std::string_view secret) {
  mask made;
  made.add(secret);
  return made;
}

bool is_in_name(const mask& secrets, const std::string& path, const subject::entry& file) {
  const std::string name = is_link(file) ? cat(path, " ", file.content) : path;
  return secrets.hide(name) != name;
}

class leak_search {
 public:
  leak_search(client::client& api, const task_context& task,
              const std::vector<subject::change>& edit)
      : api_(api),
        task_(task),
        edit_(edit),
        given_(secrets_of(task, true)),
        credentials_(credentials_of(task)) {
    std::erase_if(credentials_, [](const auto& each) { return each.second.size() < shortest_key; });
  }

  bool has_anything_to_find() const { return !given_.empty() || !credentials_.empty(); }

  result<bool> holds(const mask& secrets, const std::string& path,
                     const subject::entry& file) const {
    if (is_in_name(secrets, path, file)) return true;
    return !is_link(file) && STET_TRY(secrets.hide_in_file(task_.workspace / path));
  }

  /// Empty if none that counts is there.
  result<std::string> variable_in(const std::string& path, const subject::entry& file) {
    for (const auto& each : given_) {
      if (STET_TRY(holds(mask_of(telling_lines(each.second)), path, file))) return each.first;
    }
    for (const auto& [name, content] : credentials_) {
      const std::string lines = telling_lines(content);
      if (STET_TRY(holds(mask_of(lines), path, file)) &&
          !STET_TRY(has_only_known_lines(lines, path, file)))
        return std::string(split(name, ' ').front());
    }
    return "";
  }

 private:
  /// Line by line, since a project that has a key's first line does not have the key.
  result<bool> has_only_known_lines(const std::string& secret, const std::string& path,
                                    const subject::entry& file) {
    bool has_any = false;
    for (const std::string_view line : split(secret, '\n')) {
      const mask one = mask_of(line);
      if (!STET_TRY(holds(one, path, file))) continue;
      const std::string key(line);
      if (!is_known_.contains(key)) is_known_[key] = STET_TRY(is_in_subject(one));
      if (!is_known_[key]) return false;
      has_any = true;
    }
    return has_any;
  }

  result<bool> is_in_subject(const mask& secret) const {
    for (const subject::change& each : STET_TRY(client::remote_trees(api_).diff(
             std::string(empty_digest), task_.assignment.subject()))) {
      const subject::entry file = each.after.value_or(subject::entry());
      if (is_in_name(secret, each.path, file)) return true;
      if (is_link(file)) continue;
      if (std::ranges::count(edit_, each.path, &subject::change::path) == 0) {
        if (STET_TRY(secret.hide_in_file(task_.workspace / each.path))) return true;
      } else if (const std::string old = STET_TRY(client::download(api_, file.content));
                 secret.hide(old) != old) {
        return true;
      }
    }
    return false;
  }

  client::client& api_;
  const task_context& task_;
  const std::vector<subject::change>& edit_;
  const os::environment given_;
  os::environment credentials_;
  std::map<std::string, bool> is_known_;
};

}  // namespace

result<std::vector<leak>> find_leaks(client::client& api, const task_context& task, const mask& all,
                                     const std::vector<subject::change>& edit) {
  std::vector<leak> found;
  leak_search search(api, task, edit);
  if (!search.has_anything_to_find()) return found;
  for (const auto& [path, before, after] : edit) {
    if (!after || !STET_TRY(search.holds(all, path, *after))) continue;
    if (std::string variable = STET_TRY(search.variable_in(path, *after)); !variable.empty())
      found.push_back({path, std::move(variable), is_in_name(all, path, *after)});
  }
  return found;
}

}  // namespace stet::worker
