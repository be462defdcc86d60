#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/agent/screen_rules.hpp"
#include "services/terminal/state_folder.hpp"

namespace stet::terminal {

/// What Stet knows of one program. programs.yaml explains each part.
struct program_profile {
  std::vector<std::string> args;
  std::vector<std::string> for_queues;
  std::vector<std::string> resume;
  std::map<std::string, std::size_t> drops;
  bool hooks = false;
  /// The user's rules come before Stet's, and a program's own before those for all.
  std::vector<agent::screen_rule> screen;
};

/// The profile of the program `name`. `overrides` is the text of the user's file, at `path`.
result<program_profile> find_program(const std::string& name, std::string_view overrides = {},
                                     const std::string& path = "");

/// The profile for the launch's `like` or its command, with the home's programs.yaml applied.
result<program_profile> program_for(const launch& spec, const state_folder& state_dir);

/// The launch's command with the profile's arguments. It resumes `conversation`, if there is one.
std::vector<std::string> command_line(const program_profile& profile, const launch& spec,
                                      const state_folder& state_dir,
                                      const std::string& conversation);

}  // namespace stet::terminal
