#include "engine/train/glove_files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <utility>
#include <vector>

#include "engine/error.h"
#include "engine/input/ascii.h"
#include "engine/input/byte_stream.h"
#include "engine/input/read_list.h"
#include "engine/input/utf8.h"
#include "engine/train/spool.h"

namespace gpuidx {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

// The bytes that a rank reads. The last reads on to the end, and so notices a cut record.
std::pair<std::uint64_t, std::uint64_t> stretch_of(const std::string& path,
                                                   const Cluster::Place& place) {
  constexpr std::uint64_t kToTheEnd = ~std::uint64_t{0};
  constexpr std::uint64_t kRecord = sizeof(CooccurrenceRecord);
  std::error_code unreadable;  // reading it will say why
  const std::uint64_t records = std::filesystem::file_size(path, unreadable) / kRecord;
  if (is_stream(path) || unreadable) return {0, kToTheEnd};
  const auto cut = [&](unsigned rank) { return records * rank / place.size * kRecord; };
  return {cut(place.rank), place.rank + 1 == place.size ? kToTheEnd : cut(place.rank + 1)};
}

}  // namespace

void read_glove_vocabulary(
    const std::string& path,
    const std::function<bool(std::string_view word, std::uint64_t count)>& visit) {
  bool is_empty = true;
  // word2vec puts </s> first whatever its count; GloVe, only if it is the most frequent word.
  std::uint64_t leading_sentence_ends = ~std::uint64_t{0};
  for_each_listed(path, [&](std::string_view line, std::uint64_t number) {
    const auto refuse = [&](std::string_view cause) {
      throw FileError(fmt::format("{}: line {}: {}", path, number, cause));
    };
    if (!is_utf8(line)) refuse("is not valid UTF-8; save the vocabulary as UTF-8");
    line = trim(line);
    if (line.empty()) return;
    const std::string_view word = line.substr(0, line.find_first_of(kAsciiSpace));
    const std::string_view digits = trim(line.substr(word.size()));
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
    if (error != std::errc() || end != digits.end()) {
      refuse("expected a word and its count, as `gpuidx cooccur --vocab-out` writes");
    }
    if (is_empty && word == "</s>") leading_sentence_ends = count;
    if (count > leading_sentence_ends) {
      refuse("this is word2vec's layout, whose first line would shift every word's number");
    }
    if (!visit(word, count)) refuse(fmt::format("the word '{}' is listed twice", word));
    is_empty = false;
  });
  if (is_empty) throw FileError(fmt::format("{}: the vocabulary has no words", path));
}

void read_cooccurrences(const std::string& path, std::uint64_t words, std::uint32_t kept_words,
                        const Cluster::Place& place, const RecordSink& out) {
  if (is_stream(path) && place.rank != 0) return;
  FileStream file(path);
  const auto [first, end] = stretch_of(path, place);
  if (first > 0 && lseek(file.descriptor(), static_cast<off_t>(first), SEEK_SET) < 0) {
    throw FileError(path + ": " + std::generic_category().message(errno));
  }
  std::vector<CooccurrenceRecord> records(kBlockBytes / sizeof(CooccurrenceRecord));
  std::uint64_t number = first / sizeof(records[0]);
  const auto refuse = [&](std::string_view cause) {
    throw FileError(
        fmt::format("{}: record {} {}; it must be GloVe's binary co-occurrence file, whole and "
                    "uncompressed, with the vocabulary that it was made with",
                    path, number, cause));
  };
  for (std::size_t size = kBlockBytes; size == kBlockBytes;) {
    const std::uint64_t left = end - first - file.bytes_read();
    size = file.read({reinterpret_cast<char*>(records.data()), std::min(kBlockBytes, left)});
    if (file.fault() != nullptr) throw FileError(path + ": " + file.fault()->message);
    std::size_t kept = 0;
    for (const CooccurrenceRecord& record : std::span(records).first(size / sizeof(records[0]))) {
      ++number;
      const auto [low, high] = std::minmax(record.word, record.context);
      if (low < CooccurrenceRecord::kFirstWord || high > words) {
        refuse(fmt::format("has word {}, but the vocabulary's are 1 to {}", low == 0 ? low : high,
                           words));
      }
      if (!std::isfinite(record.value) || record.value < 0) {
        refuse(fmt::format("has the value {}", record.value));
      }
      if (high <= kept_words && record.value != 0) records[kept++] = record;
    }
    if (size % sizeof(records[0]) != 0) {
      ++number;
      refuse("is cut short");
    }
    out(std::span(records).first(kept));
  }
}

}  // namespace gpuidx
