#pragma once

#include "services/worker/adapters/models.hpp"

namespace stet::worker {

/// A model behind an HTTP API, which takes a conversation and gives one answer. It has no tools.
class chat_adapter : public adapter {
 public:
  status check(const value& settings, const os::environment& env) const final;
  result<outcome> run(const adapter_context& context) const final;

 protected:
  struct provider {
    std::string url;
    /// The variable that stands in for `with.base_url`.
    std::string url_variable;
    std::string path;
  };

  struct request {
    const value& settings;
    std::string key;
    /// Whether the request goes to the provider itself, and not to a compatible server.
    bool is_official = false;
    value::list messages;
    value schema;
  };

  struct answer {
    std::string text;
    v1::Usage usage;
    /// A clean exit, or why the text is no answer.
    exit_report fault;
  };

  virtual provider describe() const = 0;
  virtual value::map compose(const request& query, std::vector<std::string>& headers) const = 0;
  virtual answer read(const value& body) const = 0;

 private:
  std::string own_url(const value& settings, const os::environment& env) const;
};

}  // namespace stet::worker
