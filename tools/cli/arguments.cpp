#include "tools/cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>

#include "engine/output.h"

namespace gpuidx::cli {
namespace {

template <class Number>
Number parse_number(const std::string& text, const char* kind) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) throw UsageError("'" + text + "' is not " + kind);
  return number;
}

Command::Run print(const std::string& text) {
  return [text] {
    Output out;
    (out << text).commit();
    return kDone;
  };
}

}  // namespace

void Arguments::positional(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->type_name("")->required();
}

// Left to itself CLI11 would read an argument such as "[a,b]" as a list.
void Arguments::positionals(const std::string& name, std::vector<std::string>& values,
                            const std::string& help) {
  const auto take = [&values](const CLI::results_t& results) {
    values = results;
    return true;
  };
  CLI::Option* option = app_.add_option(name, take, help);
  option->expected(CLI::detail::expected_max_vector_size, CLI::detail::expected_max_vector_size);
  option->allow_extra_args(false)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void Arguments::option(const std::string& names, const std::string& kind, const Parse& parse,
                       const std::string& help) {
  const auto named_parse = [names, parse](const std::string& text) {
    try {
      parse(text);
    } catch (const UsageError& error) {
      throw CLI::ValidationError(names, error.what());
    }
  };
  app_.add_option_function<std::string>(names, named_parse, help)->type_name(kind);
}

void Arguments::option(const std::string& names, const std::string& kind, std::string& value,
                       const std::string& help) {
  option(names, kind, [&value](const std::string& text) { value = text; }, help);
}

void Arguments::option(const std::string& names, std::uint64_t& value, const std::string& help) {
  option(names, "N", [&value](const std::string& text) { value = parse_count(text); }, help);
}

void Arguments::option(const std::string& names, std::uint32_t& value, std::uint32_t least,
                       std::uint32_t most, const std::string& help) {
  const auto parse = [&value, least, most](const std::string& text) {
    const std::uint64_t number = parse_count(text);
    if (number < least || number > most) {
      throw UsageError("it must be from " + std::to_string(least) + " to " + std::to_string(most));
    }
    value = number;
  };
  option(names, "N", parse, help + "; default: " + std::to_string(value));
}

void Arguments::repeated(const std::string& names, const std::string& kind,
                         std::vector<std::string>& values, const std::string& help) {
  option(names, kind, [&values](const std::string& text) { values.push_back(text); }, help);
  app_.get_option(names)->trigger_on_parse();
}

void Arguments::required(const std::string& name) { app_.get_option(name)->required(); }

std::uint64_t parse_count(const std::string& text) {
  return parse_number<std::uint64_t>(text, "a whole number, 0 or more");
}

double parse_real(const std::string& text) { return parse_number<double>(text, "a number"); }

Command::Run parse_command_line(std::span<const Command> commands, int argc, char** argv,
                                Cluster& cluster) {
  CLI::App app("Index web crawls on a GPU or the CPU, and get exact counts back.", "gpuidx");
  app.set_version_flag("--version", "gpuidx " GPUIDX_VERSION);
  app.footer("`gpuidx COMMAND --help` has each command's options and an example.");
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, Command::Run> runs;
  for (const Command& command : commands) {
    const std::string name = command.name;
    const std::size_t space = name.find(' ');
    CLI::App* parent =
        space == std::string::npos ? &app : app.get_subcommand(name.substr(0, space));
    CLI::App* subcommand = parent->add_subcommand(name.substr(space + 1), command.summary);
    subcommand->group("Commands");
    subcommand->footer(std::string("Example:\n  ") + command.example);
    // Defining every command's options would take a tenth of a query's time.
    const bool may_be_named = std::ranges::contains(argv, argv + argc, subcommand->get_name());
    if (command.define == nullptr || !may_be_named) continue;
    const bool is_shared = command.ranks == Ranks::kAll;
    Arguments arguments(*subcommand, is_shared ? cluster : Cluster::alone());
    const Command::Run run = command.define(arguments);
    // A rank that stands by holds `run` too, since that owns what the arguments are parsed into.
    const bool takes_part = is_shared || cluster.is_first();
    runs[subcommand] = [run, takes_part] { return takes_part ? run() : kDone; };
  }
  // The innermost command that was named, and the words that name it.
  const auto chosen = [&app] {
    std::pair<const CLI::App*, std::string> found{&app, "gpuidx"};
    while (!found.first->get_subcommands().empty()) {
      found.first = found.first->get_subcommands()[0];
      found.second += " " + found.first->get_name();
    }
    return found;
  };
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return print(cluster.is_first() ? text.str() : "");
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see `" + chosen().second + " --help`");
  }
  const auto run = runs.find(chosen().first);
  if (run == runs.end()) throw UsageError("name a command\n\n" + app.help());
  return run->second;
}

}  // namespace gpuidx::cli
