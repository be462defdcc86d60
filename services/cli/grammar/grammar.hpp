#pragma once

#include "services/cli/parser/syntax.hpp"

/// Every command, with its arguments and its help.
namespace stet::cli::grammar {

// runs.cpp
void add_running(const syntax& stet, options& set);
void add_people(const syntax& stet, options& set);
void add_ideas(const syntax& stet, options& set);

// agents.cpp
void add_agents(const syntax& stet, options& set);
void add_reporting(const syntax& stet, options& set);
void add_mail(const syntax& stet, options& set);

// results.cpp
void add_inspecting(const syntax& stet, options& set);
void add_subjects(const syntax& stet, options& set);
void add_history(const syntax& stet, options& set);

// files.cpp
void add_checking(const syntax& stet, options& set);

// servers.cpp
void add_teams(const syntax& stet, options& set);
void add_catalog(const syntax& stet, options& set);
void add_serving(const syntax& stet, options& set);
void add_operating(const syntax& stet, options& set);

// common.cpp
syntax add_on_run(const syntax& to, const char* name, const char* purpose, command run);
syntax add_on_latest_run(const syntax& to, const char* name, const char* purpose, command run);
void add_reason(const syntax& to, bool required);
void add_input_flags(const syntax& to);
void add_worker_flags(const syntax& to);
void add_follow_flags(const syntax& to);
void add_period(const syntax& to);

}  // namespace stet::cli::grammar
