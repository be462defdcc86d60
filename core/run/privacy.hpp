#pragma once

#include "stet/v1/events.pb.h"

/// Events quote outputs and values for people and agents to read. What is in the log cannot be
/// erased, so those of a private team go without.
namespace stet::run {

void remove_quotes(v1::Event& event);
/// Numbers and truth values stay.
void remove_quotes(v1::Check& checked, std::string_view mark = "(private)");

}  // namespace stet::run
