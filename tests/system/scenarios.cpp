// Runs scenario files, and the examples of Markdown pages, against the real `stet` beside it:
//
//     build/release/stet_scenarios -- tests/scenarios/cli/cancel.txt docs/workflow.md
//
// A command's standard output and standard error are taken together, and an exit code other than
// zero adds a line such as `[11]`. With STET_KAFKA set, the local server keeps its log there.
#define BOOST_TEST_MODULE scenarios

#include <span>

#include "base/text.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "tests/support/must.hpp"
#include "tests/support/transcript.hpp"

namespace stet::testing {
namespace {

const fs::path source_root = STET_SOURCE_DIR;

std::string script_for(const transcript& scenario, const fs::path& outputs) {
  std::string script = must(os::read_file(source_root / "tests/support/prelude.sh"));
  for (const step& each : scenario.steps) {
    const std::string output = cat("'", outputs.native(), "/", each.line, "'");
    script += cat("{\n", each.command, "\n} >>", output, " 2>&1\n",
                  R"(code=$?; ((code)) && printf '\n[%s]\n' $code >>)", output, "\n");
  }
  return cat(script, "audit_everything >'", outputs.native(), "/audit' 2>&1\n");
}

os::environment environment_in(const fs::path& scratch) {
  os::environment env = os::own_environment();
  std::erase_if(env, [](const auto& setting) {
    return (setting.first.starts_with("STET_") && !setting.first.starts_with("STET_TEST_")) ||
           setting.first.starts_with("GIT_") || setting.first == "NO_COLOR";
  });
  env["PATH"] = cat(os::own_path().parent_path().native(), ":", env["PATH"]);
  env["STET_HOME"] = scratch / "home";
  if (const auto brokers = os::env("STET_KAFKA")) {
    env["STET_KAFKA"] = *brokers;
    env["STET_TOPIC"] = os::random_hex();
    // The scenarios that kill a server need not wait for its session to end.
    env["STET_KAFKA_CONFIG"] = scratch / "kafka";
    must(os::write_file(scratch / "kafka", "group.instance.id=only\n"));
  }
  env["REPOSITORY"] = source_root;
  env["LC_ALL"] = "C.UTF-8";
  env["GIT_CONFIG_GLOBAL"] = scratch / "gitconfig";
  must(os::write_file(
      scratch / "gitconfig",
      "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n"));
  return env;
}

/// Whether the command after the file's `# Needs: `, or a page's `<!-- Needs: `, if it has one,
/// succeeds on this machine.
bool has_what_it_needs(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  if (!line.starts_with("# Needs: ") && !line.starts_with("<!-- Needs: ")) return true;
  const std::string command(line.substr(0, line.find(" -->")).substr(line.find(": ") + 2));
  if (must(os::capture({.arguments = {"sh", "-c", command}})).exit_code == 0) return true;
  BOOST_TEST(!os::env("CI"), "CI skips nothing, and `" << command << "` fails");
  if (!os::env("CI")) must(os::write_all(1, cat("Skipped, since `", command, "` fails here\n")));
  return false;
}

void run_scenario(const fs::path& file) {
  const bool is_page = file.extension() == ".md";
  const std::string text = must(os::read_file(file));
  if (!has_what_it_needs(text)) return;
  const transcript scenario = is_page ? read_examples(text) : read_transcript(text);
  BOOST_TEST(!scenario.steps.empty(), file << " has no commands");

  const os::scratch_folder scratch = must(os::scratch_folder::make());
  const fs::path folder = scratch.path() / "here";
  const fs::path outputs = scratch.path() / "outputs";
  must(os::make_folders(folder));
  must(os::make_folders(outputs));
  if (is_page) fs::copy(source_root / "examples", folder / "examples", fs::copy_options::recursive);
  for (const auto& [name, content] : scenario.files) {
    must(os::make_folders((folder / name).parent_path()));
    must(os::write_file(folder / name, content));
  }
  must(os::write_file(scratch.path() / "script", script_for(scenario, outputs)));
  const os::captured shell = must(
      os::capture({.arguments = {"timeout", "-k", "10", "900", "bash", scratch.path() / "script"},
                   .env = environment_in(scratch.path()),
                   .folder = folder}));
  for (const step& each : scenario.steps) {
    const result<std::string> output = os::read_file(outputs / cat(each.line));
    BOOST_REQUIRE_MESSAGE(output,
                          file << ":" << each.line << " was never reached: " << shell.errors);
    check_step(file, each, *output);
  }
  const std::string broken = must(os::read_file(outputs / "audit"));
  BOOST_TEST(broken.empty(), file << " leaves a run that fails its audit:\n" << broken);
  BOOST_TEST(!(os::env("STET_KAFKA") && os::exists(scratch.path() / "home/log")),
             "the log was not in Kafka");
}

BOOST_AUTO_TEST_CASE(each_command_prints_what_its_scenario_says) {
  const auto& suite = boost::unit_test::framework::master_test_suite();
  BOOST_REQUIRE_MESSAGE(suite.argc > 1, "name the scenario files after --");
  for (const char* file : std::span(suite.argv, suite.argc).subspan(1)) run_scenario(file);
}

}  // namespace
}  // namespace stet::testing
