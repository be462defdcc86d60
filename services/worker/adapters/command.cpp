// The task's own program, with its prompt on standard input.

#include "services/worker/adapters/models.hpp"
#include "services/worker/isolation/isolation.hpp"

namespace stet::worker {
namespace {

/// A misspelt key, or a number in quotes, would count as nothing spent.
status check_usage(const result<value>& reported) {
  static const std::vector<std::string> keys = {"usd", "input_tokens", "cached_input_tokens",
                                                "output_tokens", "model"};
  if (!reported) return reported.failure();
  if (reported->fields() == nullptr) return invalid("it is ", describe(reported->type()));
  for (const auto& [name, field] : *reported->fields()) {
    if (std::ranges::count(keys, name) == 0)
      return invalid("there is no key ", show(name), suggest(name, keys));
    if (name != "model" && (!field.is_number() || field.number() < 0))
      return invalid("`", name, "` is ", show(field));
  }
  return {};
}

result<std::optional<v1::Usage>> read_usage(const fs::path& file) {
  if (!workspace::stamp_of(file).is_file()) return std::nullopt;
  const result<value> reported = parse_json(STET_TRY(os::read_file(file, 64 * kib)));
  if (const status fits = check_usage(reported); !fits)
    return invalid(
        R"(what it wrote to $STET_USAGE is not JSON like {"usd": 0.02, "input_tokens": 900, "output_tokens": 40}: )",
        fits.failure().message);
  v1::Usage usage = usage_in(*reported);
  if ((*reported)["usd"].is_number()) usage.set_usd(double((*reported)["usd"].number()));
  usage.set_model(to_text((*reported)["model"]));
  return usage;
}

class task_program final : public adapter {
  std::optional<v1::Usage> usage_left_in(const fs::path& scratch) const override {
    const result<std::optional<v1::Usage>> used = read_usage(usage_file(scratch));
    return used ? *used : std::nullopt;
  }

  result<outcome> run(const adapter_context& context) const override {
    const task_context& task = context.task;
    if (task.brief.command().empty())
      return invalid(
          "it has no `run`: its role is `external`, and its queue is for another program");
    command command = STET_TRY(task_command(task));
    command.arguments.assign(task.brief.command().begin(), task.brief.command().end());
    command.input = STET_TRY(prompt_of(task));
    const fs::path usage = usage_file(task.scratch);
    if (task.assignment.has_adapter()) command.env["STET_USAGE"] = usage;
    if (task.assignment.adapter().has_usd_cap())
      command.env["STET_USD_CAP"] = to_json(task.assignment.adapter().usd_cap());
    outcome made{STET_TRY(run_command(STET_TRY(isolate(std::move(command), task)), context.stop,
                                      context.transcript, &context.output))};
    const result<std::optional<v1::Usage>> used =
        task.assignment.has_adapter() ? read_usage(usage) : std::nullopt;
    if (used) made.usage = *used;
    // One that was cut off may have been in the middle of writing it.
    if (!used && made.ended.ending == v1::ENDING_EXITED) return used.failure();
    return made;
  }
};

}  // namespace

const adapter& command_adapter() { return only_instance<task_program>(); }

}  // namespace stet::worker
