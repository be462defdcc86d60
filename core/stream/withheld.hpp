#pragma once

#include <functional>
#include <string>

#include "base/result.hpp"
#include "stet/v1/events.pb.h"

/// What is in the log cannot be erased. So the events of a private run hold no text but names and
/// digests. Any other is an artifact, and `(private DIGEST)` stands in its place. That goes by the
/// schema, and not by what a message says, so no wording and no new field can leak a value.
namespace stet::stream {

/// Gives `change` each string of a message that is not known to be a name.
void each_text(google::protobuf::Message& whole, const std::function<void(std::string&)>& change);

/// The content of the artifact for a text, and what stands for it.
std::string withheld_content(std::string_view text);
std::string stand_in_for(const std::string& digest);

/// No withheld text is larger.
inline constexpr std::uint64_t largest_withheld = 1U << 20U;

bool has_stand_in(std::string_view text);

/// Whether a recorded text is, or stands for, this one.
bool is_or_stands_for(const std::string& recorded, const std::string& text);

/// Gives an artifact's content, or nothing if it is gone.
using withheld_reader = std::function<std::string(const std::string& digest)>;
std::string revealed(std::string_view text, const withheld_reader& read);

using artifact_fetcher = std::function<result<std::string>(const std::string& digest)>;
/// Replaces each stand-in in a message by its text. It fails only if the store cannot be asked.
status reveal(google::protobuf::Message& whole, const artifact_fetcher& fetch);

/// Turns a text that has been erased, or damaged, into an empty one, so that it holds nothing up.
result<std::string> or_gone(result<std::string> fetched);

}  // namespace stet::stream
