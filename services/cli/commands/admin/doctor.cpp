// `stet doctor`: checks that change nothing, and start no server.

#include <unistd.h>

#include "services/cli/commands/command.hpp"
#include "services/protocol/version.hpp"
#include "services/server/storage/salvage.hpp"

namespace stet::cli {
namespace {

class checkup {
 public:
  enum class grade : std::uint8_t { ok, warning, failed };
  struct finding {
    std::string check;
    grade how;
    std::string detail;
  };
  std::vector<finding> found;

  void check_home(const home& own_home) {
    fs::path nearest = own_home.root();
    while (!os::exists(nearest) && nearest.has_relative_path()) nearest = nearest.parent_path();
    std::error_code fault;
    const std::uint64_t room = fs::space(nearest, fault).available;
    if (!fs::is_directory(nearest, fault) || ::access(nearest.c_str(), W_OK | X_OK) != 0) {
      add("home", grade::failed, "cannot write in ", nearest.native(),
          "; set STET_HOME to a folder of your own");
    } else if (room < gib) {
      add("home", grade::warning, own_home.root().native(), " has only ", room / mib,
          " MiB free; make room, or see `stet erase`");
    } else if (nearest == own_home.root() && (fs::status(nearest, fault).permissions() &
                                              fs::perms::others_read) != fs::perms::none) {
      add("home", grade::warning, "other users can read ", own_home.root().native(),
          "; `chmod 700` it");
    } else {
      add("home", grade::ok, own_home.root().native(), ", with ", room / gib, " GiB free");
    }
  }

  void check_program(const char* name, std::vector<std::string> trial,
                     std::string_view needed_for) {
    if (!os::find_program(trial.front(), os::env("PATH").value_or(""))) {
      add(name, grade::warning, "not on the PATH, and ", needed_for, " needs it; install ", name);
    } else if (const result<os::captured> ran = os::capture({.arguments = std::move(trial)});
               ran && ran->exit_code == 0) {
      add(name, grade::ok, trim(ran->output).empty() ? "it works" : trim(ran->output));
    } else {
      add(name, grade::warning, "it fails here, and ", needed_for,
          " needs it: ", ran ? std::string(trim(ran->errors)) : ran.failure().message);
    }
  }

  void check_server(const client::endpoint& server) {
    const result<os::descriptor> running =
        server.local() != nullptr ? client::connect_locally(*server.local(), false, nullptr)
                                  : os::descriptor();
    if (server.local() != nullptr && running && !*running) {
      if (const status whole = server::check_log(*server.local()); !whole) {
        add("server", grade::failed, whole.failure().message);
      } else {
        add("server", grade::ok, "none is running for this home, and the next command starts one");
      }
      return;
    }
    client::client api(server, {.retries_for = 1s, .waits_for = 10s});
    const time_us asked = os::now();
    const result<v1::IdentifyResponse> self = api.call<v1::IdentifyResponse>(v1::IdentifyRequest());
    if (!self) {
      const errc code = self.failure().code;
      add(code == errc::unauthenticated || code == errc::permission_denied ? "token" : "server",
          grade::failed, self.failure().message);
      return;
    }
    const bool is_same = self->version() == version();
    add("server", is_same ? grade::ok : grade::warning, server.url(), " runs ", self->version(),
        is_same ? "" : cat(", and this is ", version(), "; upgrade the older"));
    const duration ahead(self->now_us() - std::clamp(self->now_us(), asked, os::now()));
    const bool agree = std::chrono::abs(ahead) < 5s;
    add("clock", agree ? grade::ok : grade::warning,
        agree
            ? "it agrees with the server's"
            : cat("it is ", std::chrono::abs(ahead) / 1s, " s off the server's; set both by NTP"));
    check_end("token", self->expires_us(),
              cat("`", self->principal(), "` in the team `", self->team(), "`"));
    if (api.certificate_expires() != 0)
      check_end("certificate", api.certificate_expires(), "the server's");
    if (self->rights().views()) check_queues(api);
  }

  template <class... Parts>
  void add(const char* check, grade level, const Parts&... detail) {
    found.push_back({check, level, valid_utf8(cat(detail...))});
  }

 private:
  void check_end(const char* name, time_us ends, const std::string& description) {
    const bool is_soon = ends != 0 && ends < later(os::now(), std::chrono::days(7));
    add(name, is_soon ? grade::warning : grade::ok, description,
        ends == 0 ? "" : ", until " + format_time(ends).substr(0, 10),
        is_soon ? "; see that it is renewed" : "");
  }

  void check_queues(client::client& api) {
    const auto queues = api.call<v1::QueuesResponse>(v1::QueuesRequest());
    const auto workers = queues && !queues->queues().empty()
                             ? api.call<v1::WorkersResponse>(v1::WorkersRequest())
                             : v1::WorkersResponse();
    if (!queues || !workers) {
      add("queues", grade::failed, queues ? workers.failure().message : queues.failure().message);
      return;
    }
    std::vector<std::string> waiting;
    for (const v1::QueuesResponse::Queue& each : queues->queues()) waiting.push_back(each.name());
    for (const v1::Worker& each : workers->workers()) waiting = lacking(waiting, each.queues());
    add("queues", waiting.empty() ? grade::ok : grade::warning,
        waiting.empty()
            ? "no task waits for want of a worker"
            : cat("tasks wait in ", first_few(waiting),
                  " with no worker; start one with `stet worker --queue ", waiting.front(), "`"));
  }
};

result<int> doctor_command(const common_options& options) {
  using grade = checkup::grade;
  checkup all;
  const result<home> own = home::find();
  own ? all.check_home(*own) : all.add("home", grade::failed, own.failure().message);
  all.check_program("git", {"git", "--version"}, "a workspace that is a repository");
  all.check_program("tmux", {"tmux", "-V"}, "an agent in a terminal");
  all.check_program(
      "bubblewrap",
      {"bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--unshare-net", "--proc", "/proc", "true"},
      "`sandbox`");
  const result<client::endpoint> server = server_of(options);
  server ? all.check_server(*server) : all.add("settings", grade::failed, server.failure().message);

  std::vector<row> rows;
  for (const auto& [check, how, detail] : all.found) {
    const cell said = how == grade::ok        ? cell{"ok", tone::good}
                      : how == grade::warning ? cell{"warning", tone::wary}
                                              : cell{"failed", tone::bad};
    rows.push_back({said, {check}, {detail}});
    if (options.json)
      print_json(value::map{{"check", check}, {"result", said.text}, {"detail", detail}});
  }
  if (!options.json) print(table_of(rows, palette(STDOUT_FILENO)));
  return std::ranges::count(all.found, grade::failed, &checkup::finding::how) == 0 ? 0 : 1;
}

}  // namespace

void add_doctor(const syntax& stet) {
  stet.add("doctor", "Check this machine, and its way to the server", doctor_command);
}

}  // namespace stet::cli
