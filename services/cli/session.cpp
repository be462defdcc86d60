#include "services/cli/session.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "core/ideas/ideas.hpp"
#include "core/run/decide.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/cli/records.hpp"
#include "services/cli/summary.hpp"
#include "services/client/transfer.hpp"
#include "services/protocol/workers.hpp"
#include "services/terminal/berth.hpp"
#include "services/worker/secrets.hpp"

namespace stet::cli {

result<client::endpoint> server_for_agent(const options& given) {
  // An agent may run `stet mail` unasked, which must not be a way to send anything elsewhere.
  if (!given.server.empty() && os::env("STET_AGENT"))
    return invalid("an agent talks only to its own server; leave out --server");
  const std::string url = given.server.empty() ? os::env("STET_SERVER").value_or("") : given.server;
  client::credentials as = STET_TRY(client::credentials::in(os::own_environment()));
  // They are for some shared server, and the home's own would not know them.
  if (url.empty()) as = {.team = as.team};
  if (!given.team.empty()) as.team = given.team;
  return client::endpoint::make(url, std::move(as), STET_TRY(configured_limits()));
}

result<client::endpoint> server_of(const options& given) {
  client::endpoint own = STET_TRY(server_for_agent(given));
  const std::optional<std::string> berth = os::env("STET_TERMINAL");
  if (!berth || own.caller().token.empty()) return own;
  const result<std::string> token =
      os::read_file(terminal::task_in(*berth) / terminal::task_file::token);
  return token ? own.with_token(*token) : own;
}

std::string without_secrets(const std::string& text, const os::environment& env) {
  const auto names = env.find("STET_SECRETS");
  if (names == env.end() || text.empty()) return text;
  os::environment secrets;
  for (const std::string_view name : split(names->second, ' ')) {
    if (const auto found = env.find(std::string(name));
        found != env.end() && !found->second.empty())
      secrets.insert(*found);
  }
  return worker::mask(secrets).hide(text);
}

result<std::string> text_of(const options& given) {
  if (given.text != "-") return valid_utf8(without_secrets(given.text));
  const std::uint64_t most = STET_TRY(configured_limits()).message;
  return valid_utf8(without_secrets(STET_TRY(os::read_file("/dev/stdin", most + 1))));
}

result<client::client> connect_to(const options& given) {
  return client::client(STET_TRY(server_of(given)));
}

result<v1::Run> get_run(client::client& api, const std::string& id) {
  v1::GetRequest request;
  request.set_run(id);
  return STET_TRY(api.call<v1::GetResponse>(request)).run();
}

status each_run(client::client& api, v1::ListRequest request, std::uint32_t limit,
                const std::function<status(const v1::Run&)>& take) {
  request.set_page_size(limit == 0 || request.ByteSizeLong() > 0 ? 1000 : limit);
  std::uint64_t count = 0;
  do {
    const auto page = STET_TRY(api.call<v1::ListResponse>(request));
    for (const v1::Run& run : page.runs()) {
      STET_TRY(take(run));
      if (++count == limit) return {};
    }
    request.set_page(page.next_page());
  } while (!request.page().empty());
  return {};
}

result<std::vector<v1::Question>> read_inbox(client::client& api, std::string& cursor) {
  v1::InboxRequest request;
  request.set_cursor(cursor);
  request.set_wait_ms(30'000);
  std::vector<v1::Question> all;
  do {
    const auto page = STET_TRY(api.call<v1::InboxResponse>(request));
    if (request.page().empty()) cursor = page.cursor();
    all.insert(all.end(), page.questions().begin(), page.questions().end());
    request.set_page(page.next_page());
    request.clear_wait_ms();
  } while (!request.page().empty());
  return all;
}

result<std::vector<v1::Idea>> list_ideas(client::client& api, v1::ListIdeasRequest request) {
  // One that is on its way from one stream to another is in both for a moment.
  std::map<std::string, v1::Idea> by_id;
  do {
    const auto page = STET_TRY(api.call<v1::ListIdeasResponse>(request));
    for (const v1::Idea& each : page.ideas()) {
      if (by_id[each.id()].status() <= each.status()) by_id[each.id()] = each;
    }
    request.set_page(page.next_page());
  } while (!request.page().empty());
  std::vector<v1::Idea> all;
  std::ranges::move(std::views::values(by_id), std::back_inserter(all));
  std::ranges::sort(all, [](const v1::Idea& left, const v1::Idea& right) {
    return left.status() != right.status() ? left.status() < right.status()
                                           : ideas::comes_before(left, right);
  });
  return all;
}

std::optional<v1::Run> find_stalled_child(client::client& api, const v1::Run& run) {
  const auto first_child = [](const v1::Run& of) {
    const auto found = std::ranges::find_if(of.tasks(), [](const v1::Run::Task& task) {
      return task.status() == v1::TASK_STATUS_JOINING && !task.child().empty();
    });
    return found != of.tasks().end() ? found->child() : "";
  };
  std::string next = first_child(run);
  if (next.empty()) return std::nullopt;
  std::string cursor;
  if (const auto inbox = read_inbox(api, cursor)) {
    const auto asking = std::ranges::find_if(*inbox, [&](const v1::Question& each) {
      return each.run().starts_with(run.id() + "+") && each.kind() < v1::Question::KIND_NOTICE;
    });
    if (asking != inbox->end()) next = asking->run();
  }
  // A task may not look at its run's children.
  for (result<v1::Run> child = get_run(api, next);
       child && child->outcome() == v1::OUTCOME_UNSPECIFIED; child = get_run(api, next)) {
    if (!next_move(*child).empty()) return *std::move(child);
    next = first_child(*child);
    if (next.empty()) break;
  }
  return std::nullopt;
}

v1::Run run_to_attend(client::client& api, const v1::Run& run) {
  return next_move(run).empty() ? find_stalled_child(api, run).value_or(run) : run;
}

result<time_us> time_of(std::string_view flag, const std::string& written) {
  if (written.empty()) return 0;
  if (const std::optional<duration> ago = parse_duration(written))
    return std::max<time_us>(1, later(os::now(), -*ago));
  if (const std::optional<time_us> time = parse_time(written)) return std::max<time_us>(1, *time);
  return invalid(
      flag, " takes a time ago, such as 7d, or one such as 2030-01-31 or 2030-01-31T09:00:00Z");
}

result<v1::ListRequest> runs_asked_for(const options& given) {
  v1::ListRequest request;
  request.set_workflow(valid_utf8(given.workflow));
  request.set_search(valid_utf8(given.search));
  request.set_since_us(STET_TRY(time_of("--since", given.since)));
  request.set_until_us(STET_TRY(time_of("--until", given.until)));
  return request;
}

result<v1::Run> get_kept_run(client::client& api, const std::string& id) {
  v1::Run run = STET_TRY(get_run(api, id));
  if (run.erased()) return run::refusal_of_erased(id);
  return run;
}

result<std::string> data_of(const options& given) {
  const result<value> data = parse_json(given.data);
  if (data || given.data.empty()) return given.data;
  return invalid("--data is not JSON: ", data.failure().message);
}

void print_table(const options& given, const std::vector<row>& rows, std::string_view if_empty) {
  if (!given.json)
    rows.size() == 1 ? print_progress(cat(if_empty, "\n"))
                     : print(table_of(rows, palette(STDOUT_FILENO)));
}

void print_result(const options& given, const value::map& record, const std::string& text) {
  given.json ? print_json(record) : print(text + "\n");
}

status print_run(client::client& api, const options& given, const v1::Run& run) {
  if (given.json) {
    print_json(STET_TRY(record_of(api, run)));
    return {};
  }
  print(STET_TRY(describe_run(api, run)));
  return {};
}

result<std::string> describe_run(client::client& api, const v1::Run& run, const std::string& more) {
  const value output = STET_TRY(client::download(api, run.output()));
  const std::string next = plain_line(next_move(run_to_attend(api, run)));
  return cat(summary_of(run, palette(STDOUT_FILENO), os::now()), more,
             output.is_null() ? "" : "Output\n" + indent(plain(to_text(output)), "  "),
             next.empty() ? "" : cat("Next: ", next, "\n"));
}

status read_log(client::client& api, const std::string& run, std::uint64_t after,
                const std::function<void(const v1::LogResponse::Entry&)>& take) {
  v1::LogRequest request;
  request.set_run(run);
  request.set_after(after);
  return read_log(api, std::move(request), take);
}

status read_log(client::client& api, v1::LogRequest request,
                const std::function<void(const v1::LogResponse::Entry&)>& take) {
  while (true) {
    const auto page = STET_TRY(api.call<v1::LogResponse>(request));
    for (const auto& entry : page.entries()) take(entry);
    if (page.entries().empty()) return {};
    request.set_after(page.entries().rbegin()->event().sequence());
  }
}

status read_latest_events(client::client& api, const v1::Run& run,
                          const std::function<void(const v1::LogResponse::Entry&)>& take) {
  constexpr std::uint64_t most = 5000;
  return read_log(api, run.id(), run.sequence() - std::min(run.sequence(), most), take);
}

result<std::string> read_named_file(const std::string& path, std::uint64_t limit) {
  result<std::string> text = os::read_file(path, limit + 1);
  return text ? std::move(text) : invalid(text.failure().message);
}

result<formats::given_file> open_named_file(const std::string& path, const limits& bounds) {
  const auto beside = [folder = fs::path(path).parent_path(),
                       most = bounds.workflow](const std::string& name) {
    result<std::string> text = read_named_file(folder / name, most);
    if (text || os::exists(folder / name)) return text;
    return result<std::string>(
        invalid(text.failure().message, "; name it from the folder of the file that refers to it"));
  };
  std::string text = STET_TRY(read_named_file(path, bounds.workflow));
  return formats::given_file{path, std::move(text), beside};
}

result<std::optional<formats::loaded_workflow>> load_workflow_file(const options& given) {
  const limits bounds = STET_TRY(configured_limits());
  const formats::given_file file = STET_TRY(open_named_file(given.file, bounds));
  std::vector<workflow::problem> problems;
  result<formats::loaded_workflow> loaded = formats::load_workflow(file, bounds, problems);
  if (loaded) return std::optional(*std::move(loaded));

  report_problems(given, loaded.failure(), problems);
  return std::nullopt;
}

void report_problems(const options& given, const error& described,
                     const std::vector<workflow::problem>& problems) {
  print_progress(described.message + "\n");
  if (!given.json) return;
  value::list listed;
  for (const auto& [at, message, name] : problems) {
    listed.emplace_back(value::map{{"code", "invalid"},
                                   {"path", value::list()},
                                   {"file", valid_utf8(name)},
                                   {"line", at.line},
                                   {"column", at.column},
                                   {"message", valid_utf8(message)}});
  }
  print_json(value::map{{"valid", false}, {"problems", listed}, {"warnings", value::list()}});
}

result<std::vector<v1::Label>> labels_of(const options& given) {
  std::vector<v1::Label> labels;
  for (const std::string& written : std::set(given.labels.begin(), given.labels.end())) {
    const std::size_t sign = written.find('=');
    if (sign == std::string::npos || !is_utf8(written))
      return invalid("--label takes NAME=VALUE, such as zone=west");
    labels.emplace_back().set_name(written.substr(0, sign));
    labels.back().set_value(written.substr(sign + 1));
  }
  return labels;
}

result<worker::settings> worker_settings(const client::endpoint& server, const options& given) {
  worker::settings terms{.server = server, .slots = given.slots, .env = os::own_environment()};
  for (const std::string& name : given.secrets) {
    auto secret = terms.env.extract(name);
    if (!secret)
      return invalid("--secret names a variable that holds the secret, and `",
                     name.substr(0, name.find('=')), "` is not set");
    terms.secrets.insert(std::move(secret));
  }
  if (server.local() == nullptr) {
    // Whoever can start a run there can read whatever its commands are given.
    std::erase_if(terms.env, [&](const auto& setting) {
      return setting.first != "PATH" && setting.first != "HOME" &&
             std::ranges::count(given.passed_env, setting.first) == 0;
    });
  }
  for (const std::string& each : given.offers) terms.serves.add_offers(valid_utf8(each));
  for (v1::Label& each : STET_TRY(labels_of(given))) *terms.serves.add_labels() = std::move(each);
  for (const auto& [name, content] : os::machine_labels()) {
    if (std::ranges::count(terms.serves.labels(), name, &v1::Label::name) > 0) continue;
    v1::Label& label = *terms.serves.add_labels();
    label.set_name(name);
    label.set_value(content);
  }
  STET_TRY(check_offer(terms.serves));
  return terms;
}

}  // namespace stet::cli
