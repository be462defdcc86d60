#include "services/cli/arguments/worker_flags.hpp"

#include "base/text.hpp"
#include "os/system.hpp"
#include "services/protocol/workers.hpp"
#include "services/worker/secrets/credentials.hpp"

namespace stet::cli {

void add_worker_flags(const syntax& command, worker_options& options) {
  command.number("--slots", options.slots, 1000, "How many tasks to run at once (8)");
  command.repeated("--pass-env", "NAME", options.passed_env,
                   "On a shared server, a variable that commands get beside PATH and HOME");
  command.repeated("--secret", "NAME", options.secrets,
                   "On a shared server, a variable that tasks may ask for as a secret");
  command
      .words("--offers", "CAP", options.offers,
             "A capability that tasks may require, or several with commas between")
      .one_at_a_time(command.name() != "worker");
  command.repeated("--label", "NAME=VALUE", options.labels,
                   "A fact about the worker, recorded with each attempt");
}

result<std::vector<v1::Label>> labels_of(const worker_options& options) {
  std::vector<v1::Label> labels;
  for (const std::string& written : std::set(options.labels.begin(), options.labels.end())) {
    const std::size_t sign = written.find('=');
    if (sign == std::string::npos || !is_utf8(written))
      return invalid("--label takes NAME=VALUE, such as zone=west");
    labels.emplace_back().set_name(written.substr(0, sign));
    labels.back().set_value(written.substr(sign + 1));
  }
  return labels;
}

result<worker::settings> worker_settings(const client::endpoint& server,
                                         const worker_options& options) {
  worker::settings terms{.server = server, .slots = options.slots, .env = os::own_environment()};
  terms.credentials = worker::credentials_in(terms.env);
  for (const std::string& name : options.secrets) {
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
             std::ranges::count(options.passed_env, setting.first) == 0;
    });
  }
  for (const std::string& each : options.offers) terms.serves.add_offers(valid_utf8(each));
  for (v1::Label& each : STET_TRY(labels_of(options))) *terms.serves.add_labels() = std::move(each);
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
