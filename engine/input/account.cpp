#include "engine/input/account.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "engine/input/utf8.h"

namespace gpuidx {

void Accountant::skip(std::string_view why, std::uint64_t records) {
  account_.read += records;
  account_.skipped[std::string(why)] += records;
}

void Accountant::repair(std::string_view what) { ++account_.repaired[std::string(what)]; }

void Accountant::damage(std::uint64_t offset, std::string_view message) {
  ++account_.damaged;
  std::vector<Damage>& kept = account_.damage;
  if (kept.size() == InputAccount::kDamageKept && offset > kept.back().offset) return;
  Damage entry{offset, {}};
  if (!member_.empty()) append_as_utf8(fmt::format("{}: ", member_), entry.message);
  append_as_utf8(message, entry.message);
  // Messages quote the input, which must not steer a terminal.
  std::ranges::replace_if(entry.message, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  kept.insert(std::upper_bound(kept.begin(), kept.end(), entry), entry);
  kept.resize(std::min(kept.size(), InputAccount::kDamageKept));
}

std::string explain_no_documents(const InputAccount& account, const ReadOptions& options) {
  const auto skipped = [&](std::string_view why) {
    const auto found = account.skipped.find(std::string(why));
    return found == account.skipped.end() ? 0 : found->second;
  };
  if (skipped(reason::kOtherLabel) > 0) {
    return "--keep-if rejects every document; `gpuidx classify` shows the labels that they get";
  }
  if (skipped(reason::kOtherLanguage) > 0) {
    return fmt::format(
        "no document is labelled {}; --lang takes codes as the source spells them, such as eng in "
        "Common Crawl and en in FineWeb",
        fmt::join(options.languages, " or "));
  }
  if (skipped(reason::kUnlabelled) > 0) {
    return "every document is unlabelled: none has a language label for --lang to select by";
  }
  if (!account.damage.empty()) return account.damage.front().message;
  if (skipped(reason::kNoLabel) > 0) {
    return "no document has a label; a file with one at the start of each line needs --format "
           "doccat or --format events";
  }
  if (skipped(reason::kEmpty) == account.read) return "the input is empty, or all its texts are";
  if (skipped(reason::kMetadata) > 0 &&
      skipped(reason::kMetadata) + skipped(reason::kWarcinfo) == account.read) {
    return "the input has only metadata records: a WAT file holds no text, so use the WET or WARC "
           "file of the same name";
  }
  if (skipped(reason::kBinary) == account.read) {
    return "the input is binary: not text, and not compressed with gzip, zstd, bzip2 or xz";
  }
  std::vector<std::string> counts;
  counts.reserve(account.skipped.size());
  for (const auto& [why, count] : account.skipped)
    counts.push_back(fmt::format("{} {}", why, count));
  return fmt::format("no record holds text (skipped: {})", fmt::join(counts, ", "));
}

}  // namespace gpuidx
