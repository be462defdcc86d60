#pragma once

#include "stet/v1/events.pb.h"

/// Takes out of messages what they quote from reports, output and values. That keeps hidden files
/// out of the log, and the data of a private run whose rules do not yet withhold all text.
namespace stet::run {

/// Clears the detail of evidence and the end of a task's output, and cuts findings short.
void remove_quotes(v1::Event& event);
/// Puts `mark` in place of the texts, lists and maps that a check read. Numbers and booleans stay.
void remove_quotes(v1::Check& checked, std::string_view mark = "(private)");

}  // namespace stet::run
