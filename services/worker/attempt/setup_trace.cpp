#include "services/worker/attempt/setup_trace.hpp"

#include "core/value/pattern.hpp"
#include "os/file_trace.hpp"
#include "services/worker/isolation/installs.hpp"
#include "services/worker/isolation/isolation.hpp"
#include "services/worker/isolation/sandbox.hpp"

namespace stet::worker {
namespace {

using file_use = os::file_trace::use;

constexpr std::string_view run_variable = "STET_RUN";

bool is_in_any(const fs::path& path, const std::set<fs::path>& folders) {
  return std::ranges::any_of(folders,
                             [&](const fs::path& each) { return os::is_within(path, each); });
}

class trace_reader {
 public:
  trace_reader(const command& setup, const task_context& task, time_us begun)
      : task_(task),
        source_(task.assignment.checkout().source().folder()),
        caches_(tool_folders(setup.env)),
        begun_ns_(begun * 1000) {
    no_inputs_.insert({"/dev", "/proc", "/sys"});
  }

  std::optional<workspace::setup_inputs> read(const std::vector<os::file_trace::entry>& trace) && {
    for (const auto& [how, path] : trace) {
      if (how == file_use::written) written_.insert(path);
      if (how == file_use::appended || (how == file_use::written && is_bookkeeping(path)))
        bookkeeping_.insert({path, path.parent_path() / ""});
    }
    for (const auto& [how, path] : trace) {
      const char* end = how == file_use::listed ? "/" : "";
      const bool is_by_source = task_.is_isolated && os::is_within(path, source_);
      if (os::is_within(path, task_.workspace)) {
        add_of_checkout(inside(path, task_.workspace), end, false);
      } else if (os::is_within(path, files_folder(task_))) {
        check_names_no_run(path);
      } else if (is_by_source && !is_in_any(path, no_inputs_)) {
        add_of_checkout(inside(path, source_), end, true);
      } else if (!is_in_any(path, no_inputs_)) {
        add_outside(path, end);
      }
    }
    return is_known_ ? std::optional(std::move(inputs_)) : std::nullopt;
  }

 private:
  /// A tool's locks and records of use would differ each time. All else that `setup` writes outside
  /// the checkout is an input, since another run's may write over it.
  bool is_bookkeeping(const fs::path& path) const {
    static const pattern name(
        R"((lock|\.log|/\.(global|package)-cache[\w-]*|/_update-notifier[\w-]*|/trim\.txt)$)");
    return name.is_in(path.native()) && is_in_any(path, caches_);
  }

  /// No trace shows which variables a script reads.
  void check_names_no_run(const fs::path& file) {
    if (os::read_or_empty(file, mib).find(run_variable) != std::string::npos) is_known_ = false;
  }

  static std::string inside(const fs::path& path, const fs::path& folder) {
    return path.native().substr(std::min(path.native().size(), folder.native().size() + 1));
  }

  /// By the path of the source's folder, its ignored files show too.
  void add_of_checkout(const std::string& path, const char* end, bool is_by_source) {
    const bool is_listing = *end != '\0';
    if (path.empty() && !is_listing) return;
    // The checkout's git differs with every subject, and with the user's refs.
    if (cat("/", path).find("/.git/") != std::string::npos && os::exists(task_.workspace / path))
      is_known_ = false;
    inputs_.found.try_emplace(cat("./", path, path.empty() ? "" : end));
    if (task_.checkout.is_borrowed(path) ||
        (is_by_source && (is_listing || !task_.checkout.has(path))))
      add_outside(path.empty() ? source_ : source_ / path, end);
    if (task_.checkout.has(path)) check_names_no_run(task_.workspace / path);
  }

  void add_outside(const fs::path& path, const char* end) {
    const std::string name = path.native() + end;
    if (bookkeeping_.contains(name)) return;
    inputs_.found.try_emplace(name);
    // Nobody can tell which version it saw of a file that changed meanwhile.
    if (const workspace::stamp seen = workspace::stamp_of(path);
        seen.is_file() && seen.changed_ns >= begun_ns_ && !written_.contains(path) &&
        !is_in_any(path, caches_))
      is_known_ = false;
  }

  const task_context& task_;
  const fs::path source_;
  const std::set<fs::path> caches_;
  const std::int64_t begun_ns_;
  std::set<fs::path> no_inputs_ = stet_folders(task_.work_dir);
  std::set<fs::path> written_;
  std::set<std::string> bookkeeping_;
  workspace::setup_inputs inputs_;
  bool is_known_ = true;
};

}  // namespace

std::string setup_recipe(const task_context& task) {
  const v1::Checkout& plan = task.assignment.checkout();
  // In these cases tasks write where `setup` does.
  const bool shares_layers =
      !task.assignment.attempt().team().empty() ||
      (!task.is_isolated && shared_cargo_target(task.work_dir.config().env).is_absolute());
  if (plan.setup().empty() || shares_layers) return "";
  return digest_of(join(
      std::vector{plan.setup(), task.work_dir.environment_digest(), plan.files(),
                  join(plan.secrets()), join(plan.source().borrowed()), join(plan.hidden_folders()),
                  cat(int{task.is_isolated}, int{plan.confined()}, int{plan.has_effect()},
                      int{plan.has_sandbox()}, int{plan.sandbox().network()})},
      {"\0", 1}));
}

bool may_hold_credential(const task_context& task) {
  if (credentials_of(task).empty()) return false;
  const mask masked = mask_for(task);
  const auto files = task.checkout.files_of_setup();
  return !files || std::ranges::any_of(*files, [&](const fs::path& file) {
    const result<bool> has_one = masked.hide_in_file(file);
    return !has_one || *has_one;
  });
}

void ask_for_trace(command& setup, const task_context& task) {
  // The means of tracing would take `sudo` from it.
  const v1::Checkout& plan = task.assignment.checkout();
  if (!plan.has_effect() && plan.setup().find(run_variable) == std::string::npos)
    setup.apart.trace = task.scratch / "trace";
}

std::optional<workspace::setup_inputs> read_trace(const command& setup, const task_context& task,
                                                  time_us begun) {
  const auto trace = os::file_trace::load(setup.apart.trace);
  if (!trace || !os::remove_tree(setup.apart.trace)) return std::nullopt;
  return trace_reader(setup, task, begun).read(*trace);
}

}  // namespace stet::worker
