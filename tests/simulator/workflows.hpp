#pragma once

#include "stet/v1/api.pb.h"
#include "tests/simulator/stage.hpp"

namespace stet::simulator {

/// The name of each workflow whose contract has a person as its approver.
inline constexpr std::string_view needs_approval = "reviewed";

/// A workflow with two levels of children below it, any of which may go unused.
///
/// Workers know a task by its name: `edit` and `polish` change the subject, `check` tests it,
/// `plan` answers with more tasks, and `deploy` is an effect. People know the events `ship`,
/// `redo`, `polish`, `drop` and `nudge`.
v1::Definition new_definition(dice& chance);

}  // namespace stet::simulator
