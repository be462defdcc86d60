#include "services/terminal/input_injector.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::terminal {
namespace {

/// The kernel drops what a line has beyond 4,095 bytes.
constexpr std::size_t longest_line = 4000;

template <class... Parts>
error not_submitted(const Parts&... parts) {
  return fail(errc::failed_precondition, parts...);
}

}  // namespace

bool input_injector::await(duration timeout, const std::function<bool()>& holds) const {
  const time_us give_up = later(os::uptime(), timeout);
  while (!holds()) {
    if (os::uptime() >= give_up || !options_.pause()) return holds();
  }
  return true;
}

result<bool> input_injector::send(const std::function<status()>& keystrokes) const {
  const std::string before = STET_TRY(pane_.session().appearance());
  const auto has_changed = [&] {
    const result<std::string> now = pane_.session().appearance();
    return now && *now != before;
  };
  STET_TRY(keystrokes());
  // tmux writes in its own time, and until it has, nothing is unread either.
  options_.pause();
  await(300ms, has_changed);
  if (await(options_.timeout, [&] { return !pane_.has_unread_input(); })) return has_changed();
  // tmux holds whatever the terminal had no room for.
  await(2s, [&] {
    pane_.discard_input();
    options_.pause();
    return !pane_.has_unread_input();
  });
  return not_submitted("its program did not read it within ", format_duration(options_.timeout));
}

status input_injector::press(std::string_view keys) const {
  std::vector<std::string> names;
  for (const std::string_view each : split(keys, ' ')) {
    if (!each.empty()) names.emplace_back(each);
  }
  STET_TRY(send([&] { return pane_.session().press(names); }));
  return {};
}

status input_injector::submit(std::string_view prompt) const {
  const std::string text(trim(plain(prompt)));
  const tmux& session = pane_.session();
  const bool by_line = pane_.is_canonical();
  const auto is_too_long = [](std::string_view line) { return line.size() > longest_line; };
  if (by_line && std::ranges::any_of(split(text, '\n'), is_too_long))
    return not_submitted("its program reads by lines, which cannot be over ", longest_line,
                         " bytes; put the text in a file");
  // A prompt that was interrupted comes back into the box.
  const std::vector<std::string> clearing(text.size() > longest_line ? 200 : 20, "C-u");
  if (options_.is_confirmed) STET_TRY(session.press(clearing));
  // The space closes any completion that the last word has opened, which Enter would accept.
  STET_TRY(send([&] { return session.paste(options_.is_confirmed ? text + " " : text); }));
  const std::string typed = STET_TRY(session.appearance());
  const bool has_changed = STET_TRY(send([&] { return session.press({"Enter"}); }));

  // The program's own commands fire no hook.
  const bool awaits_hook =
      options_.is_confirmed && !text.starts_with('/') && !text.starts_with('!');
  const auto went_in = [&] {
    if (awaits_hook) return options_.is_confirmed();
    const result<std::string> now = session.appearance();
    return by_line || has_changed || (now && *now != typed);
  };
  if (await(awaits_hook ? 30s : options_.timeout, went_in)) return {};
  best_effort(session.press(clearing));
  return not_submitted(
      awaits_hook
          ? "no hook of its program confirmed it, though it may have gone in; see `stet agent read`"
          : "its program read it, and took no notice of Enter");
}

}  // namespace stet::terminal
