#include "services/cli/session.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/cli/narration.hpp"
#include "services/cli/records.hpp"
#include "services/client/transfer.hpp"

namespace stet::cli {

result<client::endpoint> server_of(const options& given) {
  const std::string url = given.server.empty() ? os::env("STET_SERVER").value_or("") : given.server;
  const std::string token = url.empty() ? "" : os::env("STET_TOKEN").value_or("");
  return client::endpoint::make(url, token, STET_TRY(configured_limits()));
}

result<client::client> connect_to(const options& given) {
  return client::client(STET_TRY(server_of(given)));
}

result<v1::Run> get_run(client::client& api, const std::string& id) {
  v1::GetRequest request;
  request.set_run(id);
  return STET_TRY(api.call<v1::GetResponse>(request)).run();
}

status print_run(client::client& api, const options& given, const v1::Run& run) {
  if (given.json) {
    print_json(STET_TRY(record_of(api, run)));
    return {};
  }
  const value output = STET_TRY(client::download(api, run.output()));
  const std::string next = plain_line(next_move(run));
  print(cat(summary_of(run, palette(STDOUT_FILENO)),
            output.is_null() ? "" : "Output\n" + indent(plain(to_text(output)), "  "),
            next.empty() ? "" : cat("Next: ", next, "\n")));
  return {};
}

status read_log(client::client& api, const std::string& run, std::uint64_t after,
                const std::function<void(const v1::LogResponse::Entry&)>& take) {
  v1::LogRequest request;
  request.set_run(run);
  request.set_after(after);
  return read_log(api, std::move(request), take);
}

status read_log(client::client& api, v1::LogRequest request,
                const std::function<void(const v1::LogResponse::Entry&)>& take) {
  while (true) {
    const auto page = STET_TRY(api.call<v1::LogResponse>(request));
    for (const auto& entry : page.entries()) take(entry);
    if (page.entries().empty()) return {};
    request.set_after(page.entries().rbegin()->event().sequence());
  }
}

result<std::string> read_named_file(const std::string& path, std::uint64_t limit) {
  result<std::string> text = os::read_file(path, limit + 1);
  return text ? std::move(text) : invalid(text.failure().message);
}

result<std::optional<formats::loaded_workflow>> load_workflow_file(const options& given) {
  const limits bounds = STET_TRY(configured_limits());
  const std::string text = STET_TRY(read_named_file(given.file, bounds.workflow));
  const auto beside = [&](const std::string& path) {
    return read_named_file(fs::path(given.file).parent_path() / path, bounds.workflow);
  };
  std::vector<workflow::problem> problems;
  result<formats::loaded_workflow> loaded =
      formats::load_workflow(given.file, text, beside, bounds, problems);
  if (loaded) return std::optional(*std::move(loaded));

  print_progress(loaded.failure().message + "\n");
  if (!given.json) return std::nullopt;
  value::list listed;
  for (const auto& [at, message] : std::set(problems.begin(), problems.end())) {
    listed.emplace_back(value::map{{"file", valid_utf8(given.file)},
                                   {"line", at.line},
                                   {"column", at.column},
                                   {"message", valid_utf8(message)}});
  }
  print_json(value::map{{"valid", false}, {"problems", listed}});
  return std::nullopt;
}

result<worker::settings> worker_settings(const client::endpoint& server, const options& given) {
  os::environment env = os::own_environment();
  if (server.local() == nullptr) {
    // Whoever can start a run there can read whatever its commands are given.
    std::erase_if(env, [&](const auto& setting) {
      return setting.first != "PATH" && setting.first != "HOME" &&
             std::ranges::count(given.passed_env, setting.first) == 0;
    });
  }
  worker::settings terms{.server = server, .slots = given.slots, .env = std::move(env)};
  for (const std::string& written : std::set(given.labels.begin(), given.labels.end())) {
    const std::size_t sign = written.find('=');
    if (sign == std::string::npos || !is_utf8(written))
      return invalid("--label takes NAME=VALUE, such as zone=west");
    v1::Label& label = *terms.serves.add_labels();
    label.set_name(written.substr(0, sign));
    label.set_value(written.substr(sign + 1));
  }
  return terms;
}

}  // namespace stet::cli
