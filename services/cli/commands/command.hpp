// What a command's file builds on. Such a file has the command's options, its handler, and an
// `add_` function that declares its flags and help; command_table.cpp calls that function.

#pragma once

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/value/json.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/output/summary.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/cli/parser/syntax.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/remote/session.hpp"
