#pragma once

#include "base/limits.hpp"
#include "os/files.hpp"

namespace stet {

/// The folder in which one machine's Stet keeps everything.
class home {
 public:
  /// STET_HOME, or else `stet` in the user's state folder.
  static result<home> find();

  /// The home whose server listens on this socket, if it is a home's.
  static std::optional<home> of_socket(const fs::path& socket);

  const fs::path& root() const { return root_; }

  /// The record, from which all else can be made again.
  fs::path log() const { return root_ / "log"; }
  fs::path artifacts() const { return root_ / "artifacts"; }

  /// What `export` signs with.
  fs::path signing_key() const { return root_ / "signing-key.pem"; }

  /// Where the artifacts are: `artifacts()`, or the folder or `s3://` URL that it is a link to.
  result<std::string> artifact_store() const;

  /// These can be deleted while the server is stopped.
  fs::path projections() const { return root_ / "projections"; }
  fs::path live_output() const { return root_ / "live"; }
  fs::path uploads() const { return root_ / "uploads"; }
  fs::path upload_notes() const { return root_ / "uploaded"; }

  /// A file that exists if the log is in Kafka, and says where.
  fs::path cluster_note() const { return root_ / "cluster"; }

  fs::path server_lock() const { return root_ / "server.lock"; }
  fs::path server_pid() const { return root_ / "server.pid"; }
  fs::path server_socket() const { return root_ / "server.sock"; }
  /// The socket for calls with a task's token only. It has a folder to itself, which a sandbox can
  /// be given.
  fs::path task_socket() const { return root_ / "tasks" / "server.sock"; }
  fs::path server_log() const { return root_ / "server.log"; }

  /// Workers' checkouts and saved results, a folder each.
  fs::path work() const { return root_ / "work"; }
  /// Checkouts that the next run on the same folder can start from.
  fs::path spares() const { return root_ / "spare"; }
  /// Where those lie while they are in use.
  fs::path checkouts() const { return work() / "checkouts"; }
  /// Results on a base that other runs may reuse.
  fs::path measurements() const { return root_ / "measured"; }
  /// The digests of the files in the folders that runs have started from.
  fs::path stamps() const { return root_ / "stamps"; }
  /// Which tree `stet checkout` wrote into each folder.
  fs::path taken() const { return root_ / "taken"; }
  /// Agents in terminals, a folder each, and the tmux server that has them.
  fs::path agents() const { return work() / "agents"; }
  fs::path tmux_socket() const { return root_ / "tmux.sock"; }
  fs::path worker_log() const { return root_ / "worker.log"; }

 private:
  explicit home(fs::path root) : root_(std::move(root)) {}
  fs::path root_;
};

/// The defaults, as STET_LIMITS changes them.
result<limits> configured_limits();

inline bool is_url(std::string_view place) { return place.find("://") != std::string_view::npos; }

/// How a command starts the local server: `stet` with this argument, the server's lock as one
/// descriptor, and as the other a pipe that the server closes when it listens, or writes its error
/// to.
namespace background_server {
inline constexpr std::string_view argument = "internal-server";
inline constexpr int lock_descriptor = 3;
inline constexpr int report_descriptor = 4;
}  // namespace background_server

}  // namespace stet
