#include "services/server/storage/artifact_stores.hpp"

#include <unistd.h>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::server {
namespace {

/// No team has such a name.
const std::string marks = ".logs";

}  // namespace

result<std::unique_ptr<storage::artifact_store>> open_store(const home& home,
                                                            const std::string& place) {
  const std::string used = place.empty() ? STET_TRY(home.artifact_store()) : place;
  return is_url(used) ? storage::open_s3_store(used, home.uploads())
                      : storage::open_folder_store(used);
}

status tie_to_store(const home& home, const std::string& place) {
  if (place == home.artifacts()) return {};
  ::rmdir((home.artifacts() / ".incoming").c_str());
  ::rmdir(home.artifacts().c_str());
  if (!os::exists(home.artifacts()) && ::symlink(place.c_str(), home.artifacts().c_str()) != 0) {
    return os::system_error("write", home.artifacts());
  }
  const std::string used = STET_TRY(home.artifact_store());
  if (used == place) return {};
  return fail(errc::failed_precondition, "this home's artifacts are in ", used, "; to use ", place,
              ", move them there and remove ", home.artifacts().native());
}

status mark_store(storage::artifact_store& store, const v1::LogLayout& log) {
  STET_TRY(store.put(marks, {log.id()}));
  return {};
}

status check_mark(storage::artifact_store& store, const v1::LogLayout& log) {
  const result<std::uint64_t> found = store.size(marks, digest_of(log.id()));
  if (found) return {};
  if (found.failure().code != errc::not_found) return found.failure();
  return fail(
      errc::failed_precondition,
      "this node's artifact store is not the one that the cluster was founded with; give every "
      "node the same --artifacts, a shared folder or s3://BUCKET/PREFIX");
}

}  // namespace stet::server
