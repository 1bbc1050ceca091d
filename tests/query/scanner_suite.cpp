// Every phrase scanner against a search for each phrase at each place.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "kernels/common/byte_reader.h"
#include "kernels/cpu/phrase_compiler.h"
#include "tests/query/scanners.h"

namespace gpuidx::test {
namespace {

using Ids = std::vector<std::uint32_t>;

SymbolPhrases random_phrases(std::size_t count, std::size_t shortest, std::size_t longest,
                             std::uint32_t symbols, std::mt19937& random) {
  SymbolPhrases phrases;
  while (phrases.size() < count) {
    Ids phrase(shortest + random() % (longest - shortest + 1));
    for (Symbol& symbol : phrase) symbol = 1 + random() % (symbols - 1);
    phrases.push_back(phrase);
  }
  return phrases;
}

struct Packed {
  explicit Packed(const Ids& entries) : bytes(entries.size() * kMaxEntryBytes + kBitSlack, '\0') {
    auto* const begin = reinterpret_cast<std::uint8_t*>(bytes.data());
    BitWriter out(begin);
    for (std::size_t first = 0; first < entries.size(); first += kStreamBlock) {
      const std::uint32_t size = std::min<std::size_t>(kStreamBlock, entries.size() - first);
      pack_stream_block(out, size, [&](std::size_t i) { return entries[first + i]; });
    }
    document.entries = entries.size();
    document.stream_bytes = out.position() - begin;
  }

  void add_to(PhraseScanner& scanner) const {
    scanner.add({&document, 1}, {bytes.data(), document.stream_bytes});
  }

  std::string bytes;
  PackedDocument document{};
};

struct Found {
  std::uint64_t count = 0;
  Ids documents;
};

Found search_plainly(const std::vector<Ids>& texts, std::span<const Symbol> phrase) {
  Found found;
  for (std::uint32_t document = 0; document < texts.size(); ++document) {
    const Ids& text = texts[document];
    const std::uint64_t before = found.count;
    for (std::size_t at = 0; at + phrase.size() <= text.size(); ++at) {
      if (std::equal(phrase.begin(), phrase.end(), &text[at])) ++found.count;
    }
    if (found.count > before) found.documents.push_back(document);
  }
  return found;
}

class PhraseScan : public testing::TestWithParam<Scanner> {
 protected:
  void SetUp() override {
    if (!GetParam().make) GTEST_SKIP() << GetParam().why_absent;
  }

  // Scans each of the segments with one scanner. An id's symbol is its remainder by `symbols`.
  static void expect_exact(const SymbolPhrases& phrases, std::uint32_t symbols, std::uint32_t ids,
                           const std::vector<std::vector<Ids>>& segments) {
    const CompiledPhrases compiled(phrases, symbols);
    const std::unique_ptr<PhraseScanner> scanner = GetParam().make(compiled.automaton());
    Ids symbol_of(ids, kNoSymbol);
    for (TermId id = kFirstTerm; id < ids; ++id) symbol_of[id] = id % symbols;

    for (const std::vector<Ids>& documents : segments) {
      scanner->start(symbol_of);
      std::vector<Ids> texts;
      for (const Ids& entries : documents) {
        Packed(entries).add_to(*scanner);
        Ids& text = texts.emplace_back();
        for (const TermId id : entries) {
          if (id != kLineEnd) text.push_back(symbol_of[id]);
        }
      }
      const std::span<const PhraseTally> tallies = scanner->finish();
      std::vector<std::uint64_t> counts(tallies.size());
      std::ranges::transform(tallies, counts.begin(), &PhraseTally::as_longest);
      compiled.add_longer_matches(counts);
      for (std::size_t i = 0; i < phrases.size(); ++i) {
        Found expected = search_plainly(texts, phrases[i]);
        const PhraseTally& tally = tallies[compiled.id_of(i)];
        ASSERT_EQ(counts[compiled.id_of(i)], expected.count) << "phrase " << i;
        ASSERT_EQ(tally.documents, expected.documents.size()) << "phrase " << i;
        expected.documents.resize(std::min(tally.documents, PhraseTally::kFirsts));
        ASSERT_EQ(Ids(tally.firsts, tally.firsts + expected.documents.size()), expected.documents);
      }
    }
  }
};

TEST_P(PhraseScan, RandomPhrasesThatOverlapAndNest) {
  constexpr std::uint32_t kSymbols = 5;
  constexpr unsigned kIdBits = 18;  // enough for every size class
  std::mt19937 random(1);
  const SymbolPhrases phrases = random_phrases(200, 1, 7, kSymbols, random);
  std::vector<std::vector<Ids>> segments{std::vector<Ids>(70), {}, std::vector<Ids>(9)};
  for (std::vector<Ids>& documents : segments) {
    for (Ids& entries : documents) {
      entries.resize(random() % 3 == 0 ? random() % 3 : random() % 800);
      for (TermId& id : entries) {
        const unsigned bits = 1 + random() % kIdBits;
        id = random() % (1U << bits);
      }
    }
  }
  expect_exact(phrases, kSymbols, 1U << kIdBits, segments);
}

// Most of this text is in no pair of any phrase, which the CPU's sieve leaves out.
TEST_P(PhraseScan, FewPhrasesOfSeveralTerms) {
  constexpr std::uint32_t kSymbols = 9;
  std::mt19937 random(2);
  const SymbolPhrases phrases = random_phrases(8, 2, 3, kSymbols, random);
  std::vector<Ids> documents(600);
  for (Ids& entries : documents) {
    entries.resize(random() % 8 == 0 ? random() % 1500 : random() % 5);
    for (TermId& id : entries) id = random() % (kSymbols + 2);
  }
  expect_exact(phrases, kSymbols, kSymbols + 2, {documents});
}

TEST_P(PhraseScan, PhrasesLongerThanAChunkInOneRepeatedWord) {
  constexpr TermId kWord = 4;
  constexpr TermId kOther = 5;
  SymbolPhrases phrases;
  for (const std::size_t size : {1, 2, 63, 64, 65, 257, 700}) phrases.push_back(Ids(size, 1));
  Ids ending(300, 1);
  ending.back() = 2;
  phrases.push_back(ending);
  Ids entries(20'000, kWord);
  entries[1000] = kGap;
  entries[5000] = kLineEnd;
  entries[16'500] = kOther;
  expect_exact(phrases, 3, 6, {{Ids(699, kWord), entries, Ids(700, kWord)}});
}

TEST_P(PhraseScan, RefusesAMalformedStream) {
  SymbolPhrases phrases;
  phrases.push_back(Ids{1, 1});
  const CompiledPhrases compiled(phrases, 2);
  const Ids symbol_of(1000, 1);
  const auto scan = [&](const Packed& packed) {
    const std::unique_ptr<PhraseScanner> scanner = GetParam().make(compiled.automaton());
    scanner->start(symbol_of);
    packed.add_to(*scanner);
    return scanner->finish()[1].as_longest;
  };
  Packed packed(Ids(40, 999));
  EXPECT_EQ(scan(packed), 39U);
  --packed.document.stream_bytes;
  EXPECT_THROW(scan(packed), MalformedData);
  EXPECT_THROW(scan(Packed(Ids(40, 1000))), MalformedData);
}

INSTANTIATE_TEST_SUITE_P(Devices, PhraseScan, testing::ValuesIn(scanners()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuidx::test
