#include "services/audit/bundle.hpp"

#include <fcntl.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::audit {
namespace {

constexpr std::string_view mark = "stet-bundle ";
constexpr std::string_view first_line = "stet-bundle 1\n";
/// The manifest's size, as hex digits.
constexpr std::size_t size_digits = 16;
constexpr std::size_t trailer_bytes = signature_bytes + size_digits;

std::string spell_size(std::uint64_t size) {
  std::string bytes(size_digits / 2, '\0');
  for (auto last = bytes.rbegin(); last != bytes.rend(); ++last, size >>= 8U)
    *last = static_cast<char>(size & 0xffU);
  return hex(bytes);
}

error changed(std::string_view how) {
  return fail(errc::data_loss, how, ", so the bundle was changed, damaged or cut short");
}

}  // namespace

result<std::unique_ptr<bundle>> bundle::open(const fs::path& path) {
  if (std::error_code ignored; os::exists(path) && !fs::is_regular_file(path, ignored))
    return invalid(path.native(), " is no plain file, and so no bundle");
  auto made = std::make_unique<bundle>();
  made->path_ = path;
  made->file_ = STET_TRY(os::open(path, O_RDONLY));
  const std::string start = STET_TRY(os::read_at(made->file_.get(), 0, first_line.size()));
  if (!start.starts_with(mark))
    return invalid(path.native(), " is no bundle; `stet export` writes one");
  if (start != first_line)
    return fail(errc::unimplemented, path.native(),
                " is damaged, or a bundle of a newer format; upgrade Stet");
  STET_TRY(made->read_index());
  std::vector<std::string> all;
  for (const v1::Artifact& each : made->manifest_.contents()) all.push_back(each.digest());
  STET_TRY(made->read(all, [](std::size_t, std::string_view, bool) { return status(); }));
  return made;
}

bool bundle::begins_like_one(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  const result<std::string> start = os::read_file(path, mark.size());
  return start && *start == mark;
}

status bundle::read_index() {
  const std::uint64_t size = os::size_of(file_.get());
  if (size < first_line.size() + trailer_bytes) return changed("its end is missing");
  const std::string trailer =
      STET_TRY(os::read_at(file_.get(), size - trailer_bytes, trailer_bytes));
  const std::string digits = trailer.substr(signature_bytes);
  const std::uint64_t length = std::strtoull(digits.c_str(), nullptr, 16);
  if (digits != spell_size(length) ||
      length > std::min(gib, size - trailer_bytes - first_line.size()))
    return changed("its end is missing");
  const std::uint64_t end = size - trailer_bytes - length;
  const std::string index = STET_TRY(os::read_at(file_.get(), end, length));
  if (!manifest_.ParseFromString(index) || manifest_.runs().empty() ||
      !is_signed(cat(first_line, index), trailer.substr(0, signature_bytes),
                 manifest_.public_key()))
    return changed("its signature does not match");

  std::uint64_t offset = first_line.size();
  for (const v1::Artifact& each : manifest_.contents()) {
    if (each.size() > end - offset ||
        !contents_.emplace(each.digest(), extent{offset, each.size()}).second)
      break;
    offset += each.size();
  }
  if (offset != end || std::ssize(contents_) != manifest_.contents_size())
    return changed("its contents are not those of its index");
  for (const v1::Manifest::Run& each : manifest_.runs()) histories_[each.id()] = each.history();
  return {};
}

status bundle::read(const std::vector<std::string>& digests, const client::piece_taker& take) {
  for (std::size_t index = 0; index < digests.size(); ++index) {
    const auto found = contents_.find(digests[index]);
    if (found == contents_.end())
      return fail(errc::not_found, "the bundle lacks the artifact ", digests[index]);
    const auto [offset, size] = found->second;
    hasher hash;
    for (std::uint64_t done = 0; done == 0 || done < size; done += mib) {
      const std::string piece =
          STET_TRY(os::read_at(file_.get(), offset + done, std::min(mib, size - done)));
      hash.add(piece);
      STET_TRY(take(index, piece, done == 0));
    }
    if (hash.digest() != found->first)
      return changed(
          cat("the artifact ", short_digest(found->first), " does not match its digest"));
  }
  return {};
}

result<history> bundle::history_of(const std::string& run) {
  const auto found = histories_.find(run);
  if (found == histories_.end()) return fail(errc::not_found, "the bundle has no run `", run, "`");
  return decode(STET_TRY(fetch(found->second)));
}

result<v1::Event> bundle::event_at(const std::string& run, std::uint64_t sequence) {
  for (const v1::Event& each : manifest_.baselines()) {
    if (each.stream() == stream::name_in_log(run) && each.sequence() == sequence) return each;
  }
  return fail(errc::not_found, "the bundle has no event ", sequence, " of `", run, "`");
}

client::parcels bundle::parcels(const std::vector<std::string>& digests) const {
  client::parcels all;
  for (const std::string& each : digests) {
    const extent& place = contents_.at(each);
    all[each] = {.size = place.size, .file = path_, .offset = place.offset};
  }
  return all;
}

result<std::uint64_t> bundle::write(const fs::path& path, archive& source, const findings& found,
                                    const signer& key) {
  const os::scratch_folder aside =
      STET_TRY(os::scratch_folder::make(STET_TRY(os::full_path(path)).parent_path()));
  const fs::path draft = aside.path() / "bundle";
  const os::descriptor file = STET_TRY(os::open(draft, O_WRONLY | O_CREAT | O_EXCL, 0600));
  STET_TRY(os::write_all(file.get(), first_line, path));

  v1::Manifest manifest;
  const auto add = [&](const std::string& digest, std::string_view piece, bool is_first) {
    if (is_first) manifest.add_contents()->set_digest(digest);
    v1::Artifact& last = *manifest.mutable_contents()->rbegin();
    last.set_size(last.size() + piece.size());
    return os::write_all(file.get(), piece, path);
  };
  for (std::size_t at = 0; at < found.runs.size(); ++at) {
    const std::string record = encode(found.histories[at]);
    v1::Manifest::Run& run = *manifest.add_runs();
    run.set_id(found.runs[at]);
    run.set_history(digest_of(record));
    if (!std::ranges::binary_search(found.artifacts, run.history()))
      STET_TRY(add(run.history(), record, true));
  }
  STET_TRY(
      source.read(found.artifacts, [&](std::size_t index, std::string_view piece, bool is_first) {
        return add(found.artifacts[index], piece, is_first);
      }));
  manifest.mutable_baselines()->Add(found.baselines.begin(), found.baselines.end());
  manifest.set_exported_us(os::now());
  manifest.set_public_key(key.public_key());

  const std::string index = manifest.SerializeAsString();
  const std::string signature = STET_TRY(key.sign(cat(first_line, index)));
  STET_TRY(os::write_all(file.get(), cat(index, signature, spell_size(index.size())), path));
  STET_TRY(os::sync(draft));
  STET_TRY(os::rename(draft, path));
  return os::size_of(file.get());
}

}  // namespace stet::audit
