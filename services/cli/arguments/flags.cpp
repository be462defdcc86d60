#include "services/cli/arguments/flags.hpp"

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "services/protocol/home.hpp"
#include "services/protocol/workers.hpp"
#include "services/worker/credentials.hpp"
#include "services/worker/secrets.hpp"

namespace stet::cli {

std::string without_secrets(const std::string& text, const os::environment& env) {
  // What a person types is meant.
  if (text.empty() ||
      !(env.contains("STET_RUN") || env.contains("STET_AGENT") || env.contains("STET_SECRETS")))
    return text;
  worker::mask masked;
  worker::add_credentials(masked, worker::credentials_among(env));
  const std::string names = env.contains("STET_SECRETS") ? env.at("STET_SECRETS") : "";
  for (const std::string_view name : split(names, ' ')) {
    if (const auto found = env.find(std::string(name)); found != env.end())
      masked.add(found->second);
  }
  return masked.hide(text);
}

result<std::string> text_of(const options& given) {
  if (given.text != "-") return valid_utf8(without_secrets(given.text));
  const std::uint64_t most = STET_TRY(configured_limits()).message;
  return valid_utf8(without_secrets(STET_TRY(os::read_file("/dev/stdin", most + 1))));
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

result<std::string> data_of(const options& given) {
  const result<value> data = parse_json(given.data);
  if (data || given.data.empty()) return given.data;
  return invalid("--data is not JSON: ", data.failure().message);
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
  terms.credentials = worker::credentials_among(terms.env);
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
