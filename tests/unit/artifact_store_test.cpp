#include "events/artifact_store.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

struct store_fixture {
  os::scratch_folder scratch = must(os::scratch_folder::make());
  std::unique_ptr<events::artifact_store> store = must(events::open_folder_store(scratch.path()));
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

BOOST_AUTO_TEST_CASE(wrong_content_is_neither_stored_nor_believed) {
  BOOST_TEST(
      mentions(refusal(store->upload("t", "u", artifact_for("abc"), 0, "abd")), "does not match"));
  BOOST_TEST(!store->size("t", digest_of("abc")));

  const std::string digest = must(store->put("t", {"true"})).front();
  const fs::path file =
      scratch.path() / "t" / digits_of(digest).substr(0, 2) / digits_of(digest).substr(2);
  must(os::remove_tree(file));
  must(os::write_file(file, "lies"));
  BOOST_TEST(mentions(refusal(store->fetch("t", digest)), "damaged"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
