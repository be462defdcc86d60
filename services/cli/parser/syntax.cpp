#include "services/cli/parser/syntax.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.hpp"
#include "services/cli/arguments/masking.hpp"
#include "services/cli/output/terminal.hpp"

namespace stet::cli {
namespace {

outline outline_of(const CLI::App& command) {
  outline made{command.get_name(), command.get_description(), command.get_group()};
  for (const CLI::Option* each : command.get_options()) {
    if (each->get_group().empty()) continue;
    outline::argument& own = made.arguments.emplace_back();
    for (const std::string& name : each->get_snames()) own.flags.push_back("-" + name);
    for (const std::string& name : each->get_lnames()) own.flags.push_back("--" + name);
    own.kind = own.flags.empty()            ? each->get_name()
               : each->get_type_size() == 0 ? ""
                                            : each->get_type_name();
    own.purpose = each->get_description();
    own.is_required = each->get_required();
  }
  for (const CLI::App* each : command.get_subcommands({})) {
    if (!each->get_group().empty()) made.commands.push_back(outline_of(*each));
  }
  return made;
}

std::vector<std::string> commands_in(const CLI::App& family) {
  std::vector<std::string> names;
  for (const CLI::App* each : family.get_subcommands({})) names.push_back(each->get_name());
  return names;
}

std::string describe(const CLI::App& program, const CLI::ParseError& mistake,
                     const std::string& first, const std::string& second) {
  if (!program.get_subcommands().empty()) {
    const CLI::App& named = *program.get_subcommands().front();
    const auto inner = named.get_subcommands();
    const std::vector<std::string> members = commands_in(named);
    if (inner.empty() && !members.empty() && first == named.get_name()) {
      if (second.empty() || second.starts_with('-'))
        return cat("name a command after `", first, "`: ", join(members));
      return cat("there is no command `", first, " ", second, "`", suggest(second, members));
    }
    return cat(mistake.what(), "; see `stet ", named.get_name(),
               inner.empty() ? "" : " " + inner.front()->get_name(), " --help`");
  }
  if (first.starts_with('-')) return "name a command first; see `stet --help`";
  const std::string nearest = suggest(first, commands_in(program));
  return cat("there is no command `", first, "`",
             nearest.empty() ? "; see `stet --help`" : nearest);
}

template <class Number>
void add_whole_number(CLI::App& app, const char* name, Number& target, const char* help) {
  const auto take = [&target, name](const std::string& written) {
    const auto number = number_in<Number>(written);
    const char* range = std::is_signed_v<Number> ? "" : " from 0";
    if (!number) throw CLI::ValidationError(cat(name, " takes a whole number", range));
    target = *number;
  };
  app.add_option_function<std::string>(name, take, help)->type_name("N");
}

}  // namespace

argument argument::required(bool is_required) const {
  return argument(option_->required(is_required));
}
argument argument::excludes(argument other) const {
  return argument(option_->excludes(other.option_));
}
argument argument::excludes(const char* name) const { return argument(option_->excludes(name)); }
argument argument::needs(argument other) const { return argument(option_->needs(other.option_)); }
argument argument::one_at_a_time(bool is_so) const {
  return argument(option_->allow_extra_args(!is_so));
}
argument argument::hidden() const { return argument(option_->group("")); }

argument argument::one_of(std::vector<std::string> words) const {
  return argument(option_->check(CLI::IsMember(std::move(words)).description("")));
}

argument argument::masked() const {
  const std::function<std::string(std::string)> mask = [](const std::string& text) {
    return without_secrets(text);
  };
  return argument(option_->transform(mask));
}

const std::string& syntax::name() const { return app_->get_name(); }
void syntax::hide() const { app_->group(""); }

void syntax::add_server_flags(const syntax& command, common_options& options) {
  command.app_
      ->add_option("--server", options.server,
                   "A shared server, or several nodes with commas between (or STET_SERVER)")
      ->type_name("URL")
      ->join(',');
  command.text("--team", "NAME", options.team,
               "The team, if the token leaves that open (or STET_TEAM)");
}

syntax syntax::add_bound(const char* name, const char* purpose, const invocation& bound) const {
  const syntax made(*app_->add_subcommand(name, purpose)->group(heading_), *chosen_, heading_);
  made.app_->callback([chosen = chosen_, bound] { *chosen = bound; });
  made.flag("--json", bound.options->json, "Print JSON: one object, or one a line for lists");
  return made;
}

syntax syntax::add_family(const char* name, const char* purpose) const {
  return {*app_->add_subcommand(name, purpose)->group(heading_)->require_subcommand(1), *chosen_,
          heading_};
}

argument syntax::flag(const char* name, bool& target, const char* help) const {
  return argument(app_->add_flag(name, target, help));
}

argument syntax::text(const char* name, const char* kind, std::string& target,
                      const char* help) const {
  return argument(app_->add_option(name, target, help)->type_name(kind));
}

argument syntax::text(const char* name, const char* kind, std::optional<std::string>& target,
                      const char* help) const {
  return argument(app_->add_option(name, target, help)->type_name(kind));
}

argument syntax::texts(const char* name, const char* kind, std::vector<std::string>& target,
                       const char* help) const {
  return argument(app_->add_option(name, target, help)->type_name(kind));
}

argument syntax::repeated(const char* name, const char* kind, std::vector<std::string>& target,
                          const char* help) const {
  return texts(name, kind, target, help).one_at_a_time();
}

argument syntax::words(const char* name, const char* kind, std::vector<std::string>& target,
                       const char* help) const {
  return argument(app_->add_option(name, target, help)->type_name(kind)->delimiter(','))
      .one_at_a_time();
}

void syntax::number(const char* name, std::uint32_t& target, std::uint32_t most,
                    const char* help) const {
  const auto take = [&target, name, most](const std::string& written) {
    target = number_in<std::uint32_t>(written).value_or(0);
    if (target == 0 || target > most)
      throw CLI::ValidationError(cat(name, " takes a number from 1 to ", most));
  };
  app_->add_option_function<std::string>(name, take, help)->type_name("N");
}

void syntax::whole_number(const char* name, std::int32_t& target, const char* help) const {
  add_whole_number(*app_, name, target, help);
}

void syntax::whole_number(const char* name, std::uint64_t& target, const char* help) const {
  add_whole_number(*app_, name, target, help);
}

parser::parser(const char* name, const char* purpose, const std::string& version)
    : program_(std::make_unique<CLI::App>(purpose, name)) {
  program_->set_version_flag("--version", cat(name, " ", version));
  program_->require_subcommand(1);
}

parser::~parser() = default;

void parser::end_help_with(const char* text) { program_->footer(text); }

std::variant<invocation, int> parser::parse(int count, char** arguments) {
  if (count == 1) {
    print_progress(program_->help());
    return 2;
  }
  try {
    program_->parse(count, arguments);
    return chosen_;
  } catch (const CLI::Success& done) {
    return program_->exit(done);
  } catch (const CLI::ParseError& mistake) {
    const std::string why =
        describe(*program_, mistake, arguments[1], count > 2 ? arguments[2] : "");
    print_progress(cat("stet: ", plain_line(why), "\n"));
    return 2;
  }
}

outline parser::whole() const { return outline_of(*program_); }

}  // namespace stet::cli
