#pragma once

#include "stet/v1/events.pb.h"

/// Quotations are cut off where evidence has hidden files, and in a private run whose rules do not
/// withhold all text.
namespace stet::run {

void remove_quotes(v1::Event& event);
/// Puts `mark` in place of what a check quotes. Numbers and truth values stay.
void remove_quotes(v1::Check& checked, std::string_view mark = "(private)");

}  // namespace stet::run
