#include "services/client/client.hpp"

#include <thread>

#include "os/system.hpp"

namespace stet::client {

namespace {

/// A node that says nothing for this long, beyond a long poll's wait, may be frozen or cut off.
constexpr duration first_silence = 8s;
constexpr int failover_factor = 4;

std::string renewable_token(const endpoint& server) {
  if (server.caller().token_file.empty()) return "";
  const result<std::string> text = os::read_file(server.caller().token_file, 16 * kib);
  return text ? *text : "";
}

}  // namespace

bool is_passing(errc code) { return code == errc::unavailable || code == errc::resource_exhausted; }

client::persistence client::until(const os::latch& abort,
                                  std::function<void(const error&)> on_trouble) {
  return {.retries_for = std::chrono::years(100),
          .outlasts_full_disk = true,
          .abort = &abort,
          .on_trouble = std::move(on_trouble)};
}

result<http_answer> client::try_once(const std::string& path,
                                     const google::protobuf::Message& request, duration patience) {
  if (connected_to_ != server_.current() && server_.has_several()) connection_ = {};
  if (!connection_) {
    connected_to_ = server_.current();
    connection_ = STET_TRY(server_.connect(connected_to_, terms_.abort, terms_.starts_server));
  }
  const std::vector<std::string> headers = STET_TRY(server_.headers(connect::binary_type));
  return connection_.post(path, headers, request.SerializeAsString(), patience, terms_.abort);
}

bool client::back_off(duration pause) const {
  // The clock's last digits spread a fleet's retries out well enough.
  const duration jittered = pause / 2 + duration(os::uptime() % pause.count());
  if (terms_.abort != nullptr) return !terms_.abort->wait(jittered);
  std::this_thread::sleep_for(jittered);
  return true;
}

status client::call(const std::string& path, const google::protobuf::Message& request,
                    duration poll, google::protobuf::Message& response) {
  if (request.ByteSizeLong() > server_.bounds().message)
    return over_limit("the request", "message", server_.bounds().message);

  time_us failing_since = 0;
  duration retries_for = terms_.retries_for;
  duration silence = server_.has_several() ? first_silence : terms_.waits_for;
  bool told = false;
  for (duration pause = 2ms;; pause = std::min<duration>(pause * 2, 500ms)) {
    const time_us began = os::uptime();
    const std::string token = renewable_token(server_);
    const result<http_answer> answer =
        try_once(path, request, std::min(poll + silence, terms_.waits_for));
    status outcome =
        answer ? connect::decode_answer(answer->status, answer->body, response) : answer.failure();
    if (outcome) return outcome;
    connection_ = {};
    const errc code = outcome.failure().code;
    // It may have expired, and been renewed, while the call waited.
    if (code == errc::unauthenticated && renewable_token(server_) != token) continue;
    if (!(terms_.outlasts_full_disk ? is_passing(code) : code == errc::unavailable)) return outcome;
    if (terms_.abort != nullptr && terms_.abort->tripped()) return outcome;

    server_.pass_over(connected_to_);
    if (answer) retries_for = failover_factor * terms_.retries_for;
    // The call may simply be a slow one.
    if (os::uptime() >= later(began, silence)) silence = std::min(2 * silence, terms_.waits_for);
    if (failing_since == 0) failing_since = os::uptime();
    const duration failing_for(os::uptime() - failing_since);
    if (failing_for >= retries_for) return outcome;
    if (failing_for >= 2s && terms_.on_trouble && !std::exchange(told, true))
      terms_.on_trouble(outcome.failure());
    if (!back_off(pause)) return outcome;
  }
}

}  // namespace stet::client
