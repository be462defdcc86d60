#include <google/protobuf/stubs/logging.h>

#include <csignal>

#include "base/text.hpp"
#include "os/system.hpp"
#include "services/cli/options.hpp"
#include "services/cli/terminal.hpp"
#include "services/server/server.hpp"
#include "services/worker/keeper.hpp"
#include "services/worker/secrets.hpp"

namespace stet::cli {
namespace {

int report(const error& failure, const options& given) {
  const std::string message = plain(failure.message);
  for (const std::string_view line : split(message, '\n')) {
    print_progress(cat("stet: ", line, "\n"));
  }
  if (given.json) {
    print_json(value::map{{"error", value::map{{"code", std::string(name_of(failure.code))},
                                               {"message", valid_utf8(failure.message)}}}});
  }
  return failure.code == errc::invalid_argument ? 2 : 1;
}

/// What a task says goes into the log, where its secrets must not.
void hide_secrets(options& given) {
  const std::string names = os::env("STET_SECRETS").value_or("");
  if (names.empty()) return;
  std::map<std::string, std::string> secrets;
  for (const std::string_view name : split(names, ' ')) {
    if (auto content = os::env(std::string(name).c_str()))
      secrets.emplace(name, *std::move(content));
  }
  const worker::mask masked(secrets);
  for (std::string* text : {&given.title, &given.body, &given.reason, &given.data})
    *text = masked.hide(*text);
}

int run(int count, char** arguments) {
  const std::string_view first = count > 1 ? arguments[1] : "";
  if (first == worker::keeper::argument) return worker::keeper::run();

  // Both become errors of the write that meets them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Children must be waited for, whatever the caller did with its own.
  std::signal(SIGCHLD, SIG_DFL);
  google::protobuf::SetLogHandler(nullptr);
  if (first == background_server::argument) return server::run_in_background();

  const auto parsed = parse_arguments(count, arguments);
  if (const int* code = std::get_if<int>(&parsed)) return *code;
  auto [command, given] = std::get<invocation>(parsed);
  hide_secrets(given);
  const result<int> code = command(given);
  return code ? *code : report(code.failure(), given);
}

}  // namespace
}  // namespace stet::cli

int main(int count, char** arguments) { return stet::cli::run(count, arguments); }
