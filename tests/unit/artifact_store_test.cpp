#include "storage/artifact_store.hpp"

#include <future>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

/// A folder, or else a new prefix under the URL in STET_TEST_S3.
struct store_fixture {
  os::scratch_folder scratch = must(os::scratch_folder::make());
  std::optional<std::string> bucket = os::env("STET_TEST_S3");
  std::unique_ptr<storage::artifact_store> store =
      must(bucket ? storage::open_s3_store(cat(*bucket, "/", os::random_hex()), scratch.path())
                  : storage::open_folder_store(scratch.path()));
};

v1::Artifact artifact_for(std::string_view content) {
  v1::Artifact made;
  made.set_digest(digest_of(content));
  made.set_size(content.size());
  return made;
}

BOOST_FIXTURE_TEST_SUITE(artifact_store_suite, store_fixture)

BOOST_AUTO_TEST_CASE(content_is_found_by_its_digest_in_its_own_team) {
  const auto digests = must(store->put("one", {"hello", "", "hello"}));
  BOOST_TEST(digests == (std::vector{digest_of("hello"), digest_of(""), digest_of("hello")}));
  BOOST_TEST(must(store->read("one", digests[0], 1, 3)) == "ell");
  BOOST_TEST(must(store->read("one", digests[0], 3, 99)) == "lo");
  BOOST_TEST(must(store->read("one", digests[0], 5, 1)).empty());
  BOOST_TEST(must(store->size("one", digests[0])) == 5U);
  BOOST_TEST(mentions(refusal(store->fetch("two", digests[0])), "not in the store"));
  BOOST_TEST(mentions(refusal(store->size("two", digests[0])), "not in the store"));
  BOOST_TEST(mentions(refusal(store->size("one", "sha256:../../x")), "not a digest"));
}

BOOST_AUTO_TEST_CASE(an_upload_takes_repeated_and_early_pieces_in_its_stride) {
  const v1::Artifact whole = artifact_for("abcdef");
  BOOST_TEST(must(store->upload("t", "u", whole, 0, "abc")) == 3U);
  BOOST_TEST(must(store->upload("t", "u", whole, 0, "abc")) == 3U);
  BOOST_TEST(must(store->upload("t", "u", whole, 5, "f")) == 3U);
  BOOST_TEST(!store->size("t", whole.digest()));
  BOOST_TEST(must(store->upload("t", "u", whole, 3, "def")) == 6U);
  BOOST_TEST(must(store->upload("t", "u", whole, 3, "def")) == 6U);
  BOOST_TEST(must(store->fetch("t", whole.digest())) == "abcdef");
}

BOOST_AUTO_TEST_CASE(many_at_once_keep_their_order_and_the_first_failure_ends_them) {
  std::vector<std::string> contents(100);
  for (std::size_t at = 0; at < contents.size(); ++at) contents[at] = cat(at);
  std::vector<std::string> digests = must(store->put("t", contents));
  std::vector<std::string> fetched(digests.size());
  const auto fetch = [&](std::size_t at) -> status {
    fetched[at] = STET_TRY(store->fetch("t", digests[at]));
    return {};
  };
  must(store->for_each(digests.size(), fetch));
  BOOST_TEST(fetched == contents);
  digests[57] = digest_of("never stored");
  BOOST_TEST(mentions(refusal(store->for_each(digests.size(), fetch)), digests[57]));
}

BOOST_AUTO_TEST_CASE(wrong_content_is_not_stored) {
  BOOST_TEST(
      mentions(refusal(store->upload("t", "u", artifact_for("abc"), 0, "abd")), "does not match"));
  BOOST_TEST(!store->size("t", digest_of("abc")));
}

BOOST_AUTO_TEST_CASE(content_that_was_changed_in_the_store_is_not_believed) {
  store = must(storage::open_folder_store(scratch.path()));
  const std::string digest = must(store->put("t", {"true"})).front();
  const fs::path file =
      scratch.path() / "t" / digits_of(digest).substr(0, 2) / digits_of(digest).substr(2);
  must(os::remove_tree(file));
  must(os::write_file(file, "lies"));
  BOOST_TEST(mentions(refusal(store->fetch("t", digest)), "damaged"));
}

BOOST_AUTO_TEST_CASE(a_folder_that_has_gone_is_away_and_not_empty) {
  store = must(storage::open_folder_store(scratch.path() / "mount"));
  const std::string digest = must(store->put("t", {"kept"})).front();
  must(os::rename(scratch.path() / "mount", scratch.path() / "elsewhere"));
  for (const error& fault : {store->size("t", digest).failure(), store->put("t", {"new"}).failure(),
                             store->upload("t", "u", artifact_for("ab"), 0, "a").failure()}) {
    BOOST_TEST((fault.code == errc::unavailable), fault.message);
  }
}

BOOST_AUTO_TEST_CASE(a_last_piece_that_is_sent_many_times_at_once_is_stored_or_waits) {
  const std::string content(8 * mib, 'x');
  const v1::Artifact whole = artifact_for(content);
  std::vector<std::future<result<std::uint64_t>>> copies(4);
  for (auto& each : copies)
    each =
        std::async(std::launch::async, [&] { return store->upload("t", "u", whole, 0, content); });
  for (auto& each : copies) {
    const result<std::uint64_t> held = each.get();
    BOOST_TEST((held ? *held == whole.size() : held.failure().code == errc::unavailable));
  }
  BOOST_TEST((must(store->fetch("t", whole.digest())) == content));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
