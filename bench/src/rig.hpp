#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "os/process.hpp"
#include "services/client/client.hpp"

namespace stet::bench {

double now_ms();

/// A child that is killed with this object.
class child {
 public:
  child() = default;
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child();

  status start(const os::launch& what);
  pid_t id() const { return id_; }

  /// Sends a signal and waits for the end.
  void end(int signal);

 private:
  pid_t id_ = 0;
};

/// A server on empty storage and a worker, each in a process of its own, over TCP on loopback.
class rig {
 public:
  /// With `brokers`, the log is there: in STET_TOPIC, which must be empty, or in a new topic.
  static result<std::unique_ptr<rig>> start(const std::string& brokers);

  /// Ends the server with a signal, and the worker; and starts both on the same storage.
  void stop(int signal);
  status start_again();

  static fs::path program();
  const std::string& brokers() const { return brokers_; }
  const client::endpoint& server_address() const { return address_; }
  pid_t server() const { return server_.id(); }
  pid_t worker() const { return worker_.id(); }
  const fs::path& folder() const { return folder_.path(); }
  std::uint64_t steps_executed() const { return *executed_; }

  /// Starts a chain and waits for its result, which must be its payload. Gives the milliseconds.
  result<double> timed_run(client::client& api) const;

  /// Starts a run of these files on `count` payloads, which must all come back in order. Gives the
  /// milliseconds.
  result<double> timed_fleet(const std::vector<std::string>& files, std::size_t count) const;

  status park(client::client& api, const std::string& id, const std::string& payload) const;
  static status wake(client::client& api, const std::string& id, const std::string& payload);

  /// Stores these files of bench/ as a definition, and gives its digest.
  static result<std::string> pin(client::client& api, const std::vector<std::string>& files);
  static result<std::string> pin(client::client& api, const v1::Definition& definition);
  static v1::StartRequest start_request(const std::string& definition, const std::string& payload);
  /// 256 bytes, random so that compression cannot make them vanish.
  static std::string new_payload();

 private:
  rig(os::scratch_folder folder, std::string brokers);

  status start_server();
  status start_worker();

  os::scratch_folder folder_;
  const std::string brokers_;
  const std::string topic_;
  child server_;
  child worker_;
  client::endpoint address_;
  std::atomic<std::uint64_t>* executed_ = nullptr;
  std::string chain_;
  std::string parked_;
};

}  // namespace stet::bench
