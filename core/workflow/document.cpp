#include "core/workflow/document.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/pattern.hpp"

namespace stet::workflow {

void find_misspelt_numbers(const node& yaml, std::vector<problem>& found, bool is_item) {
  // A version, a code with leading zeros, an address, a commit's hash, and a long id.
  static const pattern like_text(R"(^(\d+\.\d+0|0\d+|0x\w+|\d{2,}e\d{3,}|\d{4,}e\d+|\d{19,})$)");
  for (const node_ptr& item : yaml.items) find_misspelt_numbers(*item, found, true);
  for (const field& each : yaml.fields) find_misspelt_numbers(*each.content, found, is_item);
  if (!yaml.data.is_number() || !like_text.is_in(yaml.text)) return;
  // By itself, `0.80` is a share far more often than a version.
  if (!is_item && yaml.text.starts_with("0.")) return;
  if (const std::string number = to_json(yaml.data); number != yaml.text)
    found.push_back({yaml.at, cat("`", clip(yaml.text, 40), "` is read as the number ", number,
                                  "; put it in quotes if it is text, or else write ", number)});
}

}  // namespace stet::workflow
