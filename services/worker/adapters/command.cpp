// The task's own program, with its prompt on standard input.

#include "core/value/json.hpp"
#include "services/worker/adapters/models.hpp"
#include "services/worker/process/sandbox.hpp"
#include "services/workspace/scan.hpp"

namespace stet::worker {
namespace {

/// A misspelt key, or a number in quotes, would count as nothing spent.
status check_usage(const result<value>& said) {
  static const std::vector<std::string> keys = {"usd", "input_tokens", "cached_input_tokens",
                                                "output_tokens", "model"};
  if (!said) return said.failure();
  if (said->fields() == nullptr) return invalid("it is ", describe(said->type()));
  for (const auto& [name, given] : *said->fields()) {
    if (std::ranges::count(keys, name) == 0)
      return invalid("there is no key ", show(name), suggest(name, keys));
    if (name != "model" && (!given.is_number() || given.number() < 0))
      return invalid("`", name, "` is ", show(given));
  }
  return {};
}

result<std::optional<v1::Usage>> read_usage(const fs::path& file) {
  if (!workspace::stamp_of(file).is_file()) return std::nullopt;
  const result<value> said = parse_json(STET_TRY(os::read_file(file, 64 * kib)));
  if (const status fits = check_usage(said); !fits)
    return invalid(
        R"(what it wrote to $STET_USAGE is not JSON like {"usd": 0.02, "input_tokens": 900, "output_tokens": 40}: )",
        fits.failure().message);
  v1::Usage usage;
  if ((*said)["usd"].is_number()) usage.set_usd(double((*said)["usd"].number()));
  usage.set_input_tokens(count_in((*said)["input_tokens"]));
  usage.set_cached_input_tokens(count_in((*said)["cached_input_tokens"]));
  usage.set_output_tokens(count_in((*said)["output_tokens"]));
  usage.set_model(to_text((*said)["model"]));
  return usage;
}

class own_program final : public adapter {
  status check(const value& /*settings*/, const os::environment& /*env*/) const override {
    return {};
  }

  std::optional<v1::Usage> usage_left_in(const fs::path& scratch) const override {
    const result<std::optional<v1::Usage>> used = read_usage(usage_file(scratch));
    return used ? *used : std::nullopt;
  }

  result<outcome> run(const desk& at) const override {
    const job& of = at.with;
    if (of.brief.command().empty())
      return invalid(
          "it has no `run`: its role is `external`, and its queue is for another program");
    command what = STET_TRY(task_command(of));
    what.arguments.assign(of.brief.command().begin(), of.brief.command().end());
    what.input = STET_TRY(prompt_of(of));
    const fs::path usage = usage_file(of.scratch);
    if (of.assignment.has_adapter()) what.env["STET_USAGE"] = usage;
    if (of.assignment.adapter().has_usd_cap())
      what.env["STET_USD_CAP"] = to_json(of.assignment.adapter().usd_cap());
    outcome made{STET_TRY(
        run_command(STET_TRY(confine(std::move(what), of)), at.stop, at.transcript, &at.output))};
    const result<std::optional<v1::Usage>> used =
        of.assignment.has_adapter() ? read_usage(usage) : std::nullopt;
    if (used) made.usage = *used;
    // One that was cut off may have been in the middle of writing it.
    if (!used && made.ended.ending == v1::ENDING_EXITED) return used.failure();
    return made;
  }
};

}  // namespace

const adapter& command_adapter() {
  static const own_program only;
  return only;
}

}  // namespace stet::worker
