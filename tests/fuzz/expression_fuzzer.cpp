#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/text.hpp"
#include "core/expression/evaluate.hpp"
#include "core/value/json.hpp"

namespace stet {
namespace {

/// Every name means the same value, which has a part of each kind.
class one_value final : public expression::scope {
 public:
  result<found> find(const expression::path& /*names*/) override {
    static const value whole =
        *parse_json(R"({"n": 3, "x": 0.5, "s": "é\n", "l": [1, "a", [null]], "m": {"t": true}})");
    return found{whole};
  }
};

void try_out(const std::string& source) {
  for (const auto parse : {expression::parse, expression::parse_template}) {
    std::size_t fault_offset = 0;
    const result<expression::node> root = parse(source, &fault_offset);
    if (fault_offset > source.size()) std::abort();
    if (!root) continue;
    expression::references(*root);
    one_value names;
    const result<value> made = expression::evaluate(*root, names, {.value = 64 * kib});
    if (made && !parse_json(to_json(*made))) std::abort();
  }
}

}  // namespace
}  // namespace stet

// Workflow files, where expressions come from, are UTF-8.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  stet::try_out(stet::valid_utf8(std::string(data, data + size)));
  return 0;
}
