#include "services/protocol/workers.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "core/workflow/model.hpp"

namespace stet {
namespace {

constexpr int most_queues = 256;
constexpr int most_labels = 32;
constexpr std::size_t longest_label = 128;

status check_labels(const v1::Worker& worker) {
  if (worker.labels_size() > most_labels)
    return invalid("a worker has at most ", most_labels, " labels");
  std::set<std::string_view> names;
  for (const v1::Label& label : worker.labels()) {
    if (!workflow::is_name(label.name()) || label.value().size() > longest_label) {
      return invalid("the label `", plain_line(clip(label.name(), 140)),
                     "` needs a name of letters, digits, `_`, `-` "
                     "or `.`, and a value of at most ",
                     longest_label, " bytes");
    }
    if (!names.insert(label.name()).second)
      return invalid("the label `", label.name(), "` is given twice");
  }
  return {};
}

}  // namespace

status check_offer(const v1::Worker& worker) {
  if (worker.queues_size() > most_queues ||
      !std::ranges::all_of(worker.queues(), workflow::is_name)) {
    return invalid("`worker.queues` must be at most ", most_queues, " names of queues");
  }
  if (worker.offers_size() > most_queues ||
      !std::ranges::all_of(worker.offers(), workflow::is_capability)) {
    return invalid("a worker offers at most ", most_queues,
                   " capabilities, each one word such as `android`");
  }
  return check_labels(worker);
}

}  // namespace stet
