#include "core/mail/address.hpp"

#include "base/text.hpp"
#include "core/stream/key.hpp"
#include "core/workflow/model.hpp"

namespace stet::mail {
namespace {

bool is_own_name(std::string_view text) {
  return workflow::is_name(text) && !text.starts_with('-') && !text.starts_with('.');
}

}  // namespace

std::string address_of(std::string_view run, std::string_view role) { return cat(run, "/", role); }

std::string run_in(std::string_view address) {
  const std::size_t slash = address.find('/');
  return std::string(slash == std::string_view::npos ? "" : address.substr(0, slash));
}

std::string role_in(std::string_view address) {
  const std::size_t slash = address.find('/');
  return std::string(slash == std::string_view::npos ? "" : address.substr(slash + 1));
}

std::string stream_for(std::string_view address) {
  return role_in(address).empty() ? stream::id_of_agent(address) : run_in(address);
}

status check_address(std::string_view address) {
  const std::string run = run_in(address);
  const std::size_t plus = std::min(run.find('+'), run.size());
  const bool is_role = is_own_name(run.substr(0, plus)) && run.size() <= 2000 &&
                       run.find_first_not_of("+0123456789", plus) == std::string::npos &&
                       workflow::is_name(role_in(address));
  if (is_role || is_own_name(address)) return {};
  return invalid("`", plain_line(clip(address, 140)),
                 "` is no address; give an agent's name, RUN/ROLE or `operator`");
}

status check_agent_name(std::string_view name) {
  if (name == operator_address || name == own_address)
    return invalid("the name `", name, "` is Stet's own; choose another");
  if (is_own_name(name)) return {};
  return invalid("`", plain_line(clip(name, 140)),
                 "` cannot be an agent's name; use 1 to 128 letters, digits, `_`, `-` or `.`, and "
                 "start with neither of the last two");
}

}  // namespace stet::mail
