#include "tools/cli/reading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "engine/input/read_list.h"
#include "engine/job/overwrite.h"
#include "tools/cli/messages.h"

namespace gpuidx::cli {
namespace {

constexpr std::size_t kFilesNamed = 20;

std::vector<std::string> parse_languages(const std::string& text) {
  std::vector<std::string> codes;
  for (const auto part : std::views::split(text, ',')) {
    auto code = std::ranges::to<std::string>(part);
    std::erase(code, ' ');
    if (!code.empty()) codes.push_back(code);
  }
  if (codes.empty()) throw UsageError("name a language");
  return codes;
}

void tell_counts(std::string_view heading, const CountsByReason& counts) {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : counts) {
    parts.push_back(fmt::format("{} {}", reason, fmt::group_digits(count)));
  }
  if (!parts.empty()) tell(fmt::format("{}: {}.", heading, fmt::join(parts, ", ")));
}

}  // namespace

void InputArguments::add_to(Arguments& arguments) {
  arguments.positionals("INPUT", named_, "Files, folders, or - for standard input");
  arguments.option("--files-from", "LIST", files_from_, "Read more paths, one a line");
}

std::vector<std::string> InputArguments::paths(std::string_view command) const {
  if (named_.empty() && files_from_.empty()) {
    throw UsageError(fmt::format("name the files to read; see `gpuidx {} --help`", command));
  }
  std::vector<std::string> all = named_;
  if (files_from_.empty()) return all;
  for (std::string& path : read_list(files_from_)) {
    if (path.find_first_not_of(" \t") != std::string::npos) all.push_back(std::move(path));
  }
  return all;
}

std::vector<std::string> InputArguments::paths(std::string_view command,
                                               const std::string& output) const {
  refuse_to_overwrite(output, files_from_);
  return paths(command);
}

void add_reading(Arguments& arguments, ReadOptions& read) {
  Choices<Format> formats;
  for (const std::string_view name : kFormatNames) formats.emplace_back(name, format_named(name));
  arguments.choice("--format", read.format, formats,
                   "warc covers WET; text is a document a file, lines a document a line");
  add_read_details(arguments, read);
}

void add_read_details(Arguments& arguments, ReadOptions& read) {
  arguments.option("--text-field", "NAME", read.text_field, "Default: text, content or contents");
  arguments.option("--id-field", "NAME", read.id_field, "Default: id, docid or _id");
  arguments.option("--url-field", "NAME", read.url_field, "Default: url; dots reach nested fields");
  arguments.option("--encoding", "NAME", read.encoding, "For text that is not UTF-8");
  arguments.option(
      "--lang", "CODES",
      [&read](const std::string& text) { read.languages = parse_languages(text); },
      "Keep documents that their source labels with one of these, such as eng,deu");
}

void add_on_error(Arguments& arguments, bool& fail_on_damage) {
  arguments.choice("--on-error", fail_on_damage, Choices<bool>{{"skip", false}, {"fail", true}},
                   "What to do at damaged input; default: skip it, and exit with 3");
}

void show_reading(ProgressBar& bar, std::uint64_t stored_bytes, std::uint64_t total_bytes,
                  std::uint64_t documents) {
  bar.show(stored_bytes, total_bytes,
           fmt::format("{}, {}/s", counted(documents, "document"),
                       in_bytes(static_cast<double>(stored_bytes) / bar.seconds())));
}

void tell_account(const InputAccount& account) {
  tell_counts("Records skipped", account.skipped);
  tell_counts("Faults repaired", account.repaired);
}

ExitStatus tell_damage(std::span<const InputRecord> damaged, const std::string& index) {
  if (damaged.empty()) return kDone;
  tell(fmt::format("Text was lost to damage in {}:", counted(damaged.size(), "file")));
  for (const InputRecord& input : damaged | std::views::take(kFilesNamed)) {
    const InputAccount account = input.whole_account();
    for (const Damage& damage : account.damage) {
      tell("  " + as_field(input.name + ": " + damage.message));
    }
    if (const std::uint64_t more = account.damaged - account.damage.size()) {
      tell(fmt::format("  {}: and at {}", as_field(input.name), counted(more, "other place")));
    }
  }
  if (damaged.size() > kFilesNamed) {
    tell(index.empty() ? fmt::format("  and {} more.", damaged.size() - kFilesNamed)
                       : "  `gpuidx stats " + index + "` lists the rest.");
  }
  return kLostInput;
}

}  // namespace gpuidx::cli
