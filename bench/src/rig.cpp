#include "bench/src/rig.hpp"

#include <unistd.h>

#include <csignal>
#include <random>

#include "base/text.hpp"
#include "bench/src/step_worker.hpp"
#include "core/value/json.hpp"
#include "os/system.hpp"
#include "services/client/transfer.hpp"

namespace stet::bench {
namespace {

constexpr std::uint32_t longest_wait_ms = 60'000;

status check_result(const v1::Run& run, const std::string& payload) {
  if (run.outcome() == v1::OUTCOME_ACCEPTED && run.output().text() == payload) return {};
  return fail(errc::internal, "the run ", run.id(),
              " did not give its payload back: ", run.reason());
}

}  // namespace

double now_ms() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

child::~child() { end(SIGKILL); }

status child::start(const os::launch& what) {
  // Nothing may be left running if the driver is killed.
  os::launch tied = what;
  tied.arguments.insert(tied.arguments.begin(), {"setpriv", "--pdeathsig", "KILL"});
  id_ = STET_TRY(os::spawn(tied));
  return {};
}

void child::end(int signal) {
  if (id_ == 0) return;
  ::kill(id_, signal);
  os::wait_for(std::exchange(id_, 0));
}

rig::rig(os::scratch_folder folder, std::string brokers)
    : folder_(std::move(folder)),
      brokers_(std::move(brokers)),
      topic_(os::env("STET_TOPIC").value_or("bench-" + os::random_hex(4))) {}

fs::path rig::program() { return os::own_path().parent_path() / "stet"; }

result<std::unique_ptr<rig>> rig::start(const std::string& brokers) {
  // Beside the program, so on the same disk as the checkout.
  auto folder = STET_TRY(os::scratch_folder::make(os::own_path().parent_path()));
  std::unique_ptr<rig> made(new rig(std::move(folder), brokers));
  STET_TRY(made->start_again());
  client::client api(made->address_);
  made->chain_ = STET_TRY(pin(api, {"chain10.yaml"}));
  made->parked_ = STET_TRY(pin(api, {"parked.yaml"}));
  return made;
}

void rig::stop(int signal) {
  worker_.end(SIGKILL);
  server_.end(signal);
}

status rig::start_again() {
  STET_TRY(start_server());
  return start_worker();
}

status rig::start_server() {
  os::pipe_ends said = STET_TRY(os::make_pipe());
  STET_TRY(server_.start({.arguments = {program(), "serve", "--listen", "127.0.0.1:0", "--no-auth"},
                          .env = {{"STET_HOME", folder() / "data"},
                                  {"STET_KAFKA", brokers_},
                                  {"STET_LIMITS", os::env("STET_LIMITS").value_or("")},
                                  {"STET_TOPIC", topic_}},
                          .descriptors = {-1, said.write.get(), STDERR_FILENO}}));
  said.write.close();
  std::string line(256, '\0');
  line.resize(std::max<ssize_t>(::read(said.read.get(), line.data(), line.size()), 0));
  if (line.empty()) return fail(errc::unavailable, "the server did not start");
  address_ = STET_TRY(client::endpoint::make(std::string(split(trim(line), ' ').back()), {}, {}));
  return {};
}

status rig::start_worker() {
  const os::descriptor counter = STET_TRY(os::memory_file());
  executed_ = STET_TRY(map_counter(counter.get()));
  return worker_.start({.arguments = {os::own_path(), std::string(worker_argument), address_.url()},
                        .descriptors = {-1, -1, STDERR_FILENO, counter.get()}});
}

result<std::string> rig::pin(client::client& api, const std::vector<std::string>& files) {
  v1::Definition definition;
  for (const std::string& path : files) {
    v1::Definition::File& file = *definition.add_files();
    file.set_path(path);
    file.set_text(STET_TRY(os::read_file(fs::path(STET_BENCH_DIR) / path)));
  }
  return pin(api, definition);
}

result<std::string> rig::pin(client::client& api, const v1::Definition& definition) {
  v1::PutRequest request;
  request.add_contents(definition.SerializeAsString());
  return STET_TRY(api.call<v1::PutResponse>(request)).digests(0);
}

v1::StartRequest rig::start_request(const std::string& definition, const std::string& payload) {
  v1::StartRequest request;
  request.set_request_id(os::random_hex());
  request.set_definition_digest(definition);
  request.set_input_json(cat(R"({"payload":")", payload, R"("})"));
  return request;
}

std::string rig::new_payload() {
  constexpr std::string_view base64 =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  thread_local std::mt19937_64 chance(std::random_device{}());
  std::string payload(256, '\0');
  for (char& letter : payload) letter = base64[chance() % base64.size()];
  return payload;
}

result<double> rig::timed_run(client::client& api) const {
  const std::string payload = new_payload();
  v1::StartRequest request = start_request(chain_, payload);
  request.set_wait_ms(longest_wait_ms);
  const double begin = now_ms();
  STET_TRY(check_result(STET_TRY(api.call<v1::StartResponse>(request)).run(), payload));
  return now_ms() - begin;
}

result<double> rig::timed_fleet(const std::vector<std::string>& files, std::size_t count) const {
  value::list items;
  while (items.size() < count) items.emplace_back(new_payload());
  client::client api(address_);
  v1::StartRequest request = start_request(STET_TRY(pin(api, files)), "");
  request.set_input_json(to_json(value::map{{"items", items}}));
  request.set_wait_ms(longest_wait_ms);
  const double begin = now_ms();
  const v1::Run run = STET_TRY(api.call<v1::StartResponse>(request)).run();
  const double taken = now_ms() - begin;
  if (run.outcome() == v1::OUTCOME_ACCEPTED &&
      STET_TRY(client::download(api, run.output())) == value(items))
    return taken;
  return fail(errc::internal, "the run ", run.id(),
              " did not give its payloads back in time: ", run.reason());
}

status rig::park(client::client& api, const std::string& id, const std::string& payload) const {
  v1::StartRequest request = start_request(parked_, payload);
  request.set_id(id);
  STET_TRY(api.call<v1::StartResponse>(request));
  return {};
}

status rig::wake(client::client& api, const std::string& id, const std::string& payload) {
  v1::SignalRequest signal;
  signal.set_request_id(os::random_hex());
  signal.set_run(id);
  signal.set_event("wake");
  STET_TRY(api.call<v1::SignalResponse>(signal));
  v1::GetRequest get;
  get.set_run(id);
  return check_result(STET_TRY(api.call<v1::GetResponse>(get)).run(), payload);
}

}  // namespace stet::bench
