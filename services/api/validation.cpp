#include "services/api/validation.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"

namespace stet::api {

status check_run_id(const std::string& id) {
  const std::string root(run::root_of(id));
  const bool is_child =
      id.size() <= 2000 && id.find_first_not_of("+0123456789", root.size()) == std::string::npos;
  return check_own_id(is_child ? root : id);
}

status check_stream_id(const std::string& id) {
  const stream::kind kind = stream::kind_of(id);
  if (kind == stream::kind::merge_queue) return check_own_id(id.substr(1));
  if (kind != stream::kind::run && kind != stream::kind::agent) return {};
  if (id.starts_with('+'))
    return invalid("the team has no stream `", plain_line(clip(id, 140)), "`; its own are `",
                   stream::ideas_id, "`, `", stream::track_record_id, "` and `", stream::team_id,
                   "`");
  return kind == stream::kind::agent && check_own_id(id.substr(1)) ? status() : check_run_id(id);
}

status check_own_id(const std::string& id) {
  if (workflow::is_name(id) && !id.starts_with('-') && !id.starts_with('.')) return {};
  return invalid("`", plain_line(clip(id, 140)),
                 "` cannot be a run's id; use 1 to 128 letters, "
                 "digits, `_`, `-` or `.`, and start with neither of the last two");
}

status check_has_runs(const call_context& call) {
  if (call.team != team::of_the_server) return {};
  return fail(
      errc::failed_precondition, "the team `", call.team,
      "` administers the server and has no runs; make one that has with `stet team create`");
}

status check_request_id(const std::string& id) {
  if (!id.empty() && id.size() <= 128) return {};
  return invalid(
      "a change needs a `request_id` of 1 to 128 bytes; make a new one for each change, "
      "and send the same one when you retry");
}

status check_event(const std::string& name) {
  if (workflow::is_name(name)) return {};
  return invalid(
      "`", plain_line(clip(name, 140)),
      "` cannot be the name of an event, which is one word; `stet status RUN` lists them");
}

result<value> json_field(const call_context& call, std::string_view name, const std::string& text) {
  if (text.empty()) return value();
  result<value> parsed = parse_json(text, call.node().bounds.nesting);
  if (!parsed) return invalid("`", name, "` is not JSON: ", parsed.failure().message);
  return parsed;
}

}  // namespace stet::api
