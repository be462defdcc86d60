// `stet completion`. A shell's script only asks the program, so it never falls behind the commands.

#include "services/cli/command_table.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct completion_options : common_options {
  std::string shell;
};

const std::map<std::string, std::string> scripts = {
    {"bash",
     R"sh(_stet() { mapfile -t COMPREPLY < <(stet internal-complete "${COMP_WORDS[@]:1:COMP_CWORD}" | cut -f1); }
complete -o default -F _stet stet
)sh"},
    {"zsh", R"sh(#compdef stet
_stet() {
  local -a found=(${(f)"$(stet internal-complete "${(@)words[2,CURRENT]}" | sed 's/:/\\:/g; s/\t/:/')"})
  if (( $#found )); then _describe stet found; else _files; fi
}
if [[ $funcstack[1] == _stet ]]; then _stet "$@"; else compdef _stet stet; fi
)sh"},
    {"fish", R"sh(function __stet_complete
    set -l word (commandline -ct)
    stet internal-complete (commandline -opc)[2..] "$word"
end
complete -c stet -n '__stet_complete | string length -q' -f -a '(__stet_complete)'
)sh"}};

result<int> completion_command(const completion_options& options) {
  const auto found = scripts.find(options.shell);
  if (found == scripts.end())
    return invalid("there is no script for `", options.shell, "`; name bash, zsh or fish");
  return print_document(options, {{"shell", options.shell}, {"script", found->second}},
                        found->second);
}

}  // namespace

/// With nothing printed, the shell offers files.
int complete(const std::vector<std::string>& words) {
  if (words.empty()) return 2;
  const outline whole = outline_of_stet();
  const outline* at = &whole;
  for (const std::string& word : std::views::take(words, words.size() - 1)) {
    if (const auto inner = std::ranges::find(at->commands, word, &outline::name);
        inner != at->commands.end())
      at = &*inner;
  }
  const auto offer = [&](const std::string& word, const std::string& purpose) {
    if (word.starts_with(words.back())) print(cat(word, "\t", purpose, "\n"));
  };
  for (const outline& each : at->commands) offer(each.name, each.purpose);
  for (const outline::argument& each : at->arguments) {
    if (words.back().starts_with('-') && !each.flags.empty())
      offer(each.flags.back(), each.purpose);
  }
  return 0;
}

void add_completion(const syntax& stet) {
  const auto completion = stet.add_offline(
      "completion", "Print the script that completes commands in a shell", completion_command);
  completion.text("SHELL", "", completion->shell, "bash, zsh or fish").required();
  completion->resumes_agents = false;
}

}  // namespace stet::cli
