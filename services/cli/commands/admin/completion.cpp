// A shell's script only asks the program, so it never falls behind the commands.

#include "base/text.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/output/terminal.hpp"

namespace stet::cli {
namespace {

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

}  // namespace

result<int> completion_command(const options& given) {
  const auto found = scripts.find(given.name);
  if (found == scripts.end())
    return invalid("there is no script for `", given.name, "`; name bash, zsh or fish");
  given.json ? print_json(value::map{{"shell", given.name}, {"script", found->second}})
             : print(found->second);
  return 0;
}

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

}  // namespace stet::cli
