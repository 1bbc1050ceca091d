// What a command says about its arguments. CLI11 does the parsing, behind this, so that only one
// file has to compile it.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/error.h"

namespace CLI {
class App;
}

namespace gpuidx::cli {

enum ExitStatus : std::uint8_t { kDone = 0, kFailed = 1, kWrongUsage = 2, kLostInput = 3 };

template <class Value>
using Choices = std::vector<std::pair<std::string, Value>>;

// Throws UsageError unless all the text is such a number.
std::uint64_t parse_count(const std::string& text);
double parse_real(const std::string& text);

class Arguments {
 public:
  // May throw UsageError, whose message is then shown after the option's name.
  using Parse = std::function<void(const std::string&)>;

  Arguments(CLI::App& app, Cluster& cluster) : app_(app), cluster_(cluster) {}

  // The ranks that will run the command.
  Cluster& cluster() const { return cluster_; }

  void positional(const std::string& name, std::string& value, const std::string& help);
  void positionals(const std::string& name, std::vector<std::string>& values,
                   const std::string& help);
  void flag(const std::string& names, bool& value, const std::string& help);

  // `kind` stands for the value in the help.
  void option(const std::string& names, const std::string& kind, const Parse& parse,
              const std::string& help);
  void option(const std::string& names, const std::string& kind, std::string& value,
              const std::string& help);
  void option(const std::string& names, std::uint64_t& value, const std::string& help);
  // The help gives the present value as the default.
  void option(const std::string& names, std::uint32_t& value, std::uint32_t least,
              std::uint32_t most, const std::string& help);
  // Whoever uses the number checks its range.
  template <std::floating_point Real>
  void option(const std::string& names, const std::string& kind, Real& value,
              const std::string& help) {
    option(
        names, kind,
        [&value](const std::string& text) { value = static_cast<Real>(parse_real(text)); }, help);
  }
  // May be given any number of times.
  void repeated(const std::string& names, const std::string& kind, std::vector<std::string>& values,
                const std::string& help);
  void required(const std::string& name);

  template <class Target, class Value>
  void choice(const std::string& names, Target& target, const Choices<Value>& choices,
              const std::string& help) {
    std::string kind;
    for (const auto& [word, value] : choices) kind += (kind.empty() ? "" : "|") + word;
    const auto parse = [&target, choices, kind](const std::string& given) {
      for (const auto& [word, value] : choices) {
        if (word == given) return void(target = value);
      }
      throw UsageError("'" + given + "' is not one of " + kind);
    };
    option(names, kind, parse, help);
  }

 private:
  CLI::App& app_;
  Cluster& cluster_;
};

// Who runs a command in a cluster.
enum class Ranks : bool { kFirst, kAll };

struct Command {
  using Run = std::function<ExitStatus()>;

  const char* name;  // "train cbow" is a command under "train", which is listed before it
  const char* summary;
  const char* example;
  // Declares the arguments, and returns what to do once they are parsed. Null for a command that
  // only holds others.
  Run (*define)(Arguments&);
  Ranks ranks = Ranks::kFirst;
};

// Returns this rank's part of the chosen command's work, or one that prints help. Throws
// UsageError.
Command::Run parse_command_line(std::span<const Command> commands, int argc, char** argv,
                                Cluster& cluster);

}  // namespace gpuidx::cli
