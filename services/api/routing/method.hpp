#pragma once

#include <map>

#include "services/api/auth/permissions.hpp"

namespace stet::api {

/// How recent a method's reads of the projections are, on a cluster.
enum class consistency : std::uint8_t {
  /// The call waits at the read barrier, until this node has applied all that the log had.
  caught_up,
  /// No wait. It is right only where an editor answers, or where a stale read does no harm.
  local,
};

/// Where a method departs from what holds for most.
struct special_cases {
  /// The call's team need not exist.
  bool team_may_be_new = false;
  /// What nodes carry for each other has had its turn, and belongs to no one team.
  bool peers_need_no_turn = false;
  /// Whoever can end a team's flood must not be shut out by it.
  bool administrators_need_no_turn = false;
  /// It keeps its turn though it has a `wait_ms`, and its handler ends the turn.
  bool works_before_waiting = false;
  /// It may have a `wait_ms` and more than 256 KiB.
  bool may_wait_when_large = false;
  /// From a task, an empty `run` means the task's own.
  bool run_defaults_to_own = false;
  /// A request that comes again with its `request_id` need not be the same as the first.
  bool retry_may_differ = false;
  /// The answer keeps the stand-ins for a private run's texts, unless the request has `revealed`.
  bool keeps_stand_ins = false;
};
inline constexpr special_cases ordinary{};

/// Sends one call's answer, from any thread. It also ends the call's turn, and counts the call.
class responder {
 public:
  responder(metrics& counts, std::string_view method, callback<http_response> respond,
            std::shared_ptr<turn> own = nullptr)
      : counts_(&counts), method_(method), respond_(std::move(respond)), turn_(std::move(own)) {}

  void note_long_poll() { began_.reset(); }
  void operator()(http_response response) const;

 private:
  metrics* counts_;
  std::string_view method_;
  callback<http_response> respond_;
  std::shared_ptr<turn> turn_;
  std::optional<std::chrono::steady_clock::time_point> began_ = std::chrono::steady_clock::now();
};

/// What the router needs of a method's row; method_row.hpp has the rest.
class method {
 public:
  const who allowed;
  const special_cases special;

  /// Decodes the request, takes it to the node that must serve it, and encodes the answer. It does
  /// not block. `content_type` must last as long as the program.
  virtual void handle(const call_context& admitted, std::string_view content_type,
                      const http_request& sent, responder respond) const = 0;

 protected:
  constexpr method(who callers, special_cases cases) : allowed(callers), special(cases) {}
  ~method() = default;
};

/// Every method of the schemas, by its path.
const std::map<std::string, const method*>& methods();

/// Passes a call on to the node that owns the partition, unless it has been passed on once.
void forward_to_owner(const call_context& call, std::uint32_t partition,
                      const http_request& request, responder respond);

}  // namespace stet::api
