#pragma once

#include <string>
#include <string_view>

#include "stet/v1/common.pb.h"

namespace stet {

/// The public, lower-case word for an enum value: `accepted` for OUTCOME_ACCEPTED.
/// It is empty for an unspecified one.
std::string word(const google::protobuf::EnumDescriptor& type, int number);

template <class Enum>
std::string word(Enum value) {
  return word(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

/// The words of an enum, in the order of their numbers from 1.
std::vector<std::string> words_of(const google::protobuf::EnumDescriptor& type);

/// The outcome that `word` names, or the unspecified one.
v1::Outcome outcome_named(std::string_view word);

}  // namespace stet
