#include "events/artifact_store.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::events {

result<std::string> artifact_store::fetch(const std::string& team, const std::string& digest) {
  std::string content = STET_TRY(read(team, digest, 0, UINT64_MAX));
  if (digest_of(content) != digest) {
    return fail(errc::data_loss, "the artifact ", digest, " is damaged; restore it from a backup");
  }
  return content;
}

}  // namespace stet::events
