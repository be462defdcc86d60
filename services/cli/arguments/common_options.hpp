#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/result.hpp"
#include "services/server/flags.hpp"
#include "services/server/log_choice.hpp"

namespace stet::cli {

/// The command line, parsed. Each command reads the fields that its flags set.
struct options {
  bool json = false;
  std::string server;
  std::string team;

  std::string file;
  std::string run;
  std::string task;
  std::string event;
  std::string folder;
  std::string request;
  std::string claim;
  std::string subject;
  std::string brief;
  std::vector<std::string> take;

  std::string idea;
  std::string title;
  std::string body;
  std::string status;
  std::int32_t priority = 0;

  std::string agent;
  std::string stack;
  std::optional<std::string> test_command;

  std::vector<std::string> inputs;
  std::string inputs_file;
  std::string workspace;
  std::int32_t run_priority = 0;
  bool detach = false;
  bool work = false;
  /// The worker that `--detach` leaves behind.
  bool background = false;
  std::uint32_t slots = 8;
  std::vector<std::string> queues;
  std::vector<std::string> passed_env;
  std::vector<std::string> labels;
  std::vector<std::string> offers;
  std::vector<std::string> secrets;
  std::string drain = "10m";

  std::string data;
  std::string reason;
  std::string format;
  std::string workflow;
  std::string outcome;
  bool open = false;
  std::uint32_t limit = 0;
  std::uint32_t visit = 0;
  std::uint32_t attempt = 0;
  bool base = false;
  bool follow = false;
  bool raw = false;
  bool force = false;

  /// The operating layer. `agent` is an address, and `request` a message's id.
  std::string text;
  std::string to;
  std::string as;
  std::string thread;
  std::string within;
  std::string expires;
  std::string timeout;
  std::string instructions;
  std::string model;
  std::string like;
  std::string rate;
  std::optional<std::string> conversation;
  std::vector<std::string> talk;
  std::vector<std::string> states;
  std::vector<std::string> program;
  std::uint64_t after = 0;
  std::uint32_t turn = 0;
  std::uint32_t incarnation = 0;
  bool reply_required = false;
  bool all = false;
  bool when_idle = false;
  bool keys = false;
  bool wait = false;
  bool read_only = false;
  bool failed = false;
  bool compacted = false;
  bool off = false;
  bool line = false;

  /// Checks and history.
  std::vector<std::string> names;
  std::vector<std::string> limits;
  std::string id;
  std::string search;
  std::string since;
  std::string until;
  std::string older_than;
  std::string key;
  std::string head;
  std::uint32_t sequence = 0;
  std::uint32_t port = 0;
  bool tasks = false;
  bool dry_run = false;
  bool no_open = false;

  /// Teams, and what they keep on a server.
  std::string name;
  std::string principal;
  std::string cron;
  std::string zone;
  std::string overlap;
  std::string share;
  std::vector<std::string> permissions;
  std::vector<std::string> groupings;

  server::network_flags network;
  std::string log_format;
  std::string artifacts;
  server::kafka_flags kafka;
  bool digest = false;
};

/// A command gives its exit code, or the error to report.
using command = result<int> (*)(const options&);

struct invocation {
  command run = nullptr;
  options given;
};

/// What `--help` knows of a command, for completion and the manual page.
struct outline {
  struct argument {
    /// None for one that goes by its place.
    std::vector<std::string> flags;
    /// What it takes, such as FILE; empty if it takes nothing.
    std::string kind;
    std::string purpose;
    bool is_required = false;
  };
  std::string name;
  std::string purpose;
  std::string group;
  std::vector<argument> arguments;
  std::vector<outline> commands;
};
outline outline_of_stet();

/// Gives the exit code instead if it has printed help, the version or a mistake.
std::variant<invocation, int> parse_arguments(int count, char** arguments);

}  // namespace stet::cli
