#include "services/client/client.hpp"

#include <thread>

#include "base/text.hpp"
#include "os/system.hpp"
#include "services/client/connection.hpp"

namespace stet::client {

using namespace std::chrono_literals;

bool is_passing(errc code) { return code == errc::unavailable || code == errc::resource_exhausted; }

client::persistence client::until(const os::latch& abort,
                                  std::function<void(const error&)> on_trouble) {
  return {.retries_for = std::chrono::years(100),
          .outlasts_full_disk = true,
          .abort = &abort,
          .on_trouble = std::move(on_trouble)};
}

status client::try_once(const std::string& request, google::protobuf::Message& response) {
  if (!socket_) socket_ = STET_TRY(server_.connect(terms_.abort));
  const result<http_answer> answer =
      exchange(socket_.get(), request, terms_.waits_for, terms_.abort);
  if (answer && answer->status == 200)
    return connect::decode(connect::binary_type, answer->body, response);
  socket_.close();
  return answer ? connect::decode_error(answer->status, answer->body) : answer.failure();
}

status client::call(const std::string& path, const google::protobuf::Message& request,
                    google::protobuf::Message& response) {
  const std::size_t size = request.ByteSizeLong();
  if (size > server_.bounds().message)
    return over_limit("the request", "message", server_.bounds().message);
  std::string whole =
      cat("POST ", path, " HTTP/1.1\r\nhost: ", server_.host_header(),
          "\r\ncontent-type: ", connect::binary_type, "\r\ncontent-length: ", size,
          server_.token().empty() ? "" : "\r\nauthorization: Bearer ", server_.token(), "\r\n\r\n");
  request.AppendToString(&whole);

  time_us failing_since = 0;
  bool told = false;
  for (duration pause = 2ms;; pause = std::min<duration>(pause * 2, 500ms)) {
    status outcome = try_once(whole, response);
    const errc code = outcome.failure().code;
    if (outcome || !(terms_.outlasts_full_disk ? is_passing(code) : code == errc::unavailable))
      return outcome;
    if (failing_since == 0) failing_since = os::now();
    const duration failing_for(os::now() - failing_since);
    if (failing_for >= terms_.retries_for) return outcome;
    if (failing_for >= 2s && terms_.on_trouble && !std::exchange(told, true))
      terms_.on_trouble(outcome.failure());
    // The clock's last digits spread a fleet's retries out well enough.
    const duration jittered = pause / 2 + duration(os::now() % pause.count());
    if (terms_.abort == nullptr) {
      std::this_thread::sleep_for(jittered);
    } else if (terms_.abort->wait(jittered)) {
      return outcome;
    }
  }
}

}  // namespace stet::client
