#include "services/server/storage/salvage.hpp"

#include <numeric>

#include "base/text.hpp"
#include "events/embedded_log.hpp"
#include "events/high_watermark.hpp"
#include "os/system.hpp"
#include "projections/views.hpp"
#include "services/server/server.hpp"

namespace stet::server {

namespace {

/// The mark can lag after a power cut, and the projections at any time.
std::optional<std::uint64_t> count_lost(const home& home, const events::salvaged_log& log) {
  const std::optional<events::high_watermark> mark = events::high_watermark::read(home.log());
  const result<events::offsets> applied =
      projections::views::offsets_in(home.projections(), log.layout);
  const std::uint64_t lost = std::max(mark ? events::records_between(log.ends, mark->ends) : 0,
                                      applied ? events::records_between(log.ends, *applied) : 0);
  return mark || lost > 0 ? std::optional(lost) : std::nullopt;
}

}  // namespace

status check_log(const home& home) { return events::check_embedded_log(home.log()); }

result<salvaged> salvage(const home& home) {
  const fs::path mark = events::high_watermark::path_for(home.log());
  if (!os::exists(home.log()) && !os::exists(mark) && !os::exists(home.projections()))
    return fail(errc::not_found, "there is no history in ", home.root().native(),
                "; set STET_HOME to the home that has it");
  const os::descriptor lock = STET_TRY(occupy(home));
  salvaged done{home.root() / cat("before-salvage-", format_time(os::now()).substr(0, 10), "-",
                                  os::random_hex(2))};
  STET_TRY(os::make_private_folder(done.aside));
  const auto set_aside = [&](const fs::path& part) {
    return os::exists(part) ? os::rename(part, done.aside / part.filename()) : status();
  };
  if (!os::exists(home.cluster_note())) {
    const fs::path rest = done.aside / "salvaged";
    const events::salvaged_log log = STET_TRY(events::salvage_embedded_log(home.log(), rest));
    done.records = std::reduce(log.ends.begin(), log.ends.end());
    done.lost = count_lost(home, log);
    STET_TRY(set_aside(home.log()));
    STET_TRY(os::rename(rest, home.log()));
  }
  // A sweep would take what only the lost records name, and a backup may yet turn up.
  STET_TRY(set_aside(home.upload_notes()));
  // These go last, since they are what keeps a log that has less from being served.
  STET_TRY(set_aside(home.projections()));
  STET_TRY(set_aside(mark));
  STET_TRY(os::sync(home.root()));
  return done;
}

}  // namespace stet::server
