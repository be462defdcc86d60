#include <algorithm>
#include <chrono>
#include <thread>

#include "base/text.hpp"
#include "core/subject/glob.hpp"
#include "core/subject/ignore.hpp"
#include "core/subject/tree.hpp"
#include "core/value/json.hpp"
#include "os/files.hpp"
#include "services/worker/secrets/credentials.hpp"
#include "services/worker/secrets/mask.hpp"
#include "services/workspace/checkout.hpp"
#include "tests/support/must.hpp"

// The cases of tests/vectors/, which sdk/python/tests/test_vectors.py runs against the Python SDK.
namespace stet::testing {
namespace {

value::list read_vectors(const std::string& name) {
  const std::string text = must(os::read_file(STET_SOURCE_DIR "/tests/vectors/" + name + ".json"));
  const value cases = must(parse_json(text));
  BOOST_REQUIRE(!cases.items_or_none().empty());
  return cases.items_or_none();
}

std::vector<std::string> vector_texts(const value& list) {
  std::vector<std::string> texts;
  for (const value& item : list.items_or_none()) texts.push_back(to_text(item));
  return texts;
}

std::string sorted_paths(std::vector<std::string> paths) {
  std::ranges::sort(paths);
  return join(paths);
}

void write_vector_files(const fs::path& root, const value& files) {
  must(os::make_folders(root));
  for (const auto& [name, content] : files.fields_or_none()) {
    const fs::path path = root / name;
    must(os::make_folders(path.parent_path()));
    fs::remove_all(path);
    if (const value* target = content.field("link")) {
      fs::create_symlink(to_text(*target), path);
    } else if (const value* program = content.field("executable")) {
      must(os::write_file(path, to_text(*program), 0755));
    } else {
      must(os::write_file(path, to_text(content)));
    }
  }
}

/// A checkout that needs no server, since it has itself made every tree that it reads.
struct offline_checkout {
  /// Writes the files, and takes them all as the subject. Returns its digest.
  std::string fill(const value& files) {
    write_vector_files(folder.root(), files);
    workspace::path_set tracked;
    for (const auto& file : files.fields_or_none()) tracked.insert(file.first);
    return must(folder.take_edit(v1::Checkout(), tracked)).digest;
  }

  os::scratch_folder scratch = must(os::scratch_folder::make());
  client::endpoint server =
      must(client::endpoint::make("unix:" + (scratch.path() / "none").native(), {}, limits()));
  workspace::checkout folder{scratch.path() / "checkout", server, {}};
};

BOOST_AUTO_TEST_SUITE(vectors_suite)

BOOST_AUTO_TEST_CASE(globs_match_as_listed) {
  for (const value& each : read_vectors("globs")) {
    const std::string glob = to_text(each["glob"]);
    for (const std::string& path : vector_texts(each["matches"]))
      BOOST_TEST(subject::glob_matches(glob, path), glob << " misses " << path);
    for (const std::string& path : vector_texts(each["misses"]))
      BOOST_TEST(!subject::glob_matches(glob, path), glob << " matches " << path);
    for (const std::string& path : vector_texts(each["enters"]))
      BOOST_TEST(subject::reaches_into(glob, path), glob << " skips " << path);
    for (const std::string& path : vector_texts(each["skips"]))
      BOOST_TEST(!subject::reaches_into(glob, path), glob << " enters " << path);
  }
}

BOOST_AUTO_TEST_CASE(ignore_rules_cover_the_listed_paths) {
  for (const value& each : read_vectors("ignore_rules")) {
    subject::ignore_rules rules;
    for (const value& file : each["files"].items_or_none()) {
      if (file["prefix"].is_null()) {
        rules.add(to_text(file["text"]), to_text(file["folder"]));
      } else {
        rules.add_outer(to_text(file["text"]), to_text(file["prefix"]));
      }
    }
    const auto is_ignored = [&](std::string_view path) {
      const bool is_folder = path.ends_with('/');
      if (is_folder) path.remove_suffix(1);
      return rules.ignores(path, is_folder);
    };
    const std::string about = to_text(each["about"]);
    for (const std::string& path : vector_texts(each["ignored"]))
      BOOST_TEST(is_ignored(path), about << ": keeps " << path);
    for (const std::string& path : vector_texts(each["kept"]))
      BOOST_TEST(!is_ignored(path), about << ": ignores " << path);
  }
}

BOOST_AUTO_TEST_CASE(trees_have_the_listed_digests) {
  for (const value& each : read_vectors("trees")) {
    offline_checkout work;
    const std::string digest = work.fill(each["files"]);
    BOOST_TEST(digest == to_text(each["digest"]), to_text(each["about"]) << ": " << digest);
  }
}

BOOST_AUTO_TEST_CASE(only_sound_folders_are_read) {
  for (const value& each : read_vectors("folders")) {
    const bool is_read = static_cast<bool>(subject::decode(to_text(each["listing"])));
    const bool is_sound = each["is_sound"] == value(true);
    BOOST_TEST(is_read == is_sound, to_text(each["about"]));
  }
}

BOOST_AUTO_TEST_CASE(checkouts_give_the_listed_edits_and_reports) {
  for (const value& each : read_vectors("checkouts")) {
    offline_checkout work;
    work.fill(each["subject"]);
    // File times come from a coarse clock, which must move on for every write to show.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    for (const std::string& path : vector_texts(each["remove"]))
      fs::remove_all(work.folder.root() / path);
    write_vector_files(work.folder.root(), each["write"]);

    v1::Checkout plan;
    std::vector<std::string> reports;
    if (const std::string* glob = each["report"].string()) {
      plan.add_left_out(*glob);
      for (const auto& file : must(work.folder.find_written(*glob))) reports.push_back(file.path);
    }
    const std::vector<std::string> changed = work.folder.find_changed();
    const auto edit = must(work.folder.take_edit(plan));
    std::vector<std::string> edited;
    for (const auto& change : edit.changes) edited.push_back(change.path);

    BOOST_TEST_CONTEXT(to_text(each["about"])) {
      BOOST_TEST(sorted_paths(edited) == join(vector_texts(each["edit"])));
      BOOST_TEST(sorted_paths(edit.ignored) == join(vector_texts(each["ignored"])));
      BOOST_TEST(sorted_paths(changed) == join(vector_texts(each["changed"])));
      BOOST_TEST(sorted_paths(reports) == join(vector_texts(each["reports"])));
    }
  }
}

BOOST_AUTO_TEST_CASE(secrets_are_masked_as_listed) {
  for (const value& each : read_vectors("masking")) {
    worker::mask secrets;
    for (const std::string& secret : vector_texts(each["secrets"])) secrets.add(secret);
    for (const value& pair : each["texts"].items_or_none()) {
      const std::vector<std::string> texts = vector_texts(pair);
      BOOST_TEST(secrets.hide(texts.at(0)) == texts.at(1), to_text(each["about"])
                                                               << ": " << to_json(pair));
    }
  }
}

BOOST_AUTO_TEST_CASE(secrets_leak_as_listed) {
  for (const value& each : read_vectors("leaks")) {
    worker::mask secret;
    secret.add(worker::telling_lines(to_text(each["secret"])));
    for (const std::string& text : vector_texts(each["leaks"]))
      BOOST_TEST(secret.hide(text) != text);
    for (const std::string& text : vector_texts(each["harmless"]))
      BOOST_TEST(secret.hide(text) == text);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace stet::testing
