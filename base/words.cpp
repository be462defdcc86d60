#include "base/words.hpp"

#include <algorithm>
#include <cctype>

namespace stet {

std::string word(const google::protobuf::EnumDescriptor& type, int number) {
  const auto* value = type.FindValueByNumber(number);
  if (number == 0 || value == nullptr) return "";
  // Every name has the prefix of the zero value, PREFIX_UNSPECIFIED.
  std::string name = value->name().substr(type.value(0)->name().rfind('_') + 1);
  std::ranges::transform(name, name.begin(), [](char letter) { return std::tolower(letter); });
  return name;
}

std::vector<std::string> words_of(const google::protobuf::EnumDescriptor& type) {
  std::vector<std::string> all;
  for (int number = 1; number < type.value_count(); ++number) all.push_back(word(type, number));
  return all;
}

v1::Outcome outcome_named(std::string_view word) {
  for (int number = v1::Outcome_MIN; number <= v1::Outcome_MAX; ++number) {
    const auto outcome = static_cast<v1::Outcome>(number);
    if (stet::word(outcome) == word) return outcome;
  }
  return v1::OUTCOME_UNSPECIFIED;
}

}  // namespace stet
