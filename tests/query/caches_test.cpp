// The quick ways to read an index, against the plain ones.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "engine/build/build.h"
#include "engine/build/merge.h"
#include "engine/query/frequency.h"
#include "engine/query/loaded_table.h"
#include "engine/train/token_ids.h"
#include "kernels/common/watch.h"
#include "kernels/cpu/packed_pairs.h"
#include "storage/blob.h"
#include "tests/query/sample.h"

namespace gpuidx::test {
namespace {

// With kBitSlack bytes after it.
std::string packed_stream(std::span<const TermId> entries) {
  std::string bytes(entries.size() * kMaxEntryBytes + kBitSlack, '\xFF');
  auto* const first = reinterpret_cast<std::uint8_t*>(bytes.data());
  BitWriter out(first);
  for (std::size_t at = 0; at < entries.size(); at += kStreamBlock) {
    pack_stream_block(out, std::min<std::size_t>(kStreamBlock, entries.size() - at),
                      [&](std::size_t i) { return entries[at + i]; });
  }
  return bytes.substr(0, out.position() - first) + std::string(kBitSlack, '\xFF');
}

// A document has few terms, so that pairs fall on every edge, and each has a twin in its class.
TEST(PackedPairs, EqualAPlainCountOnEveryTarget) {
  std::mt19937 random(5);
  std::uint64_t total = 0;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (int trial = 0; trial < 1500; ++trial) {
      std::vector<TermId> terms;
      for (int i = 0; i < 2; ++i) {
        terms.push_back(kFirstTerm + random() % (1U << random() % kWidestBits));
        terms.push_back(terms.back() + 1);
      }
      terms.push_back(kGap);
      std::vector<TermId> entries;
      const std::size_t size = trial % 2 == 0 ? random() % 1200 : 510 + trial / 2 % 5;
      while (entries.size() < size) {
        const bool may_end = !entries.empty() && entries.back() != kLineEnd;
        entries.push_back(may_end && random() % 3 == 0 ? kLineEnd : terms[random() % terms.size()]);
      }
      const std::string padded = packed_stream(entries);
      const std::string_view stream(padded.data(), padded.size() - kBitSlack);

      const TermId first = terms[random() % 4];
      const TermId second = terms[random() % 4];
      std::erase(entries, kLineEnd);
      std::uint32_t expected = 0;
      for (std::size_t i = 1; i < entries.size(); ++i) {
        if (entries[i - 1] == first && entries[i] == second) ++expected;
      }
      ASSERT_EQ(count_packed_pairs(stream, size, first, second), expected) << trial;
      total += expected;
      if (size == 0) continue;
      ASSERT_THROW(count_packed_pairs(stream.substr(0, stream.size() - 1), size, first, second),
                   MalformedData);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GT(total, 10'000U);
}

TEST(Caches, EachGivesTheCountsOfBruteForce) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 40; ++trial) {
    const Words phrase = Sample::large().phrase(random, 2 + trial % 3);
    const Occurrences expected = Sample::large().find(phrase);
    OpenIndex index(Snapshot(Sample::large().indexes[1]), {.device = Device::kCpu, .threads = 1});
    const auto count = [&] { return frequencies(index, std::vector{joined(phrase)})[0].counts; };
    for (const Cache cache : {Cache::kTerms, Cache::kStream, Cache::kPositions}) {
      for (std::uint32_t i = 0; i < index.segments().size(); ++i) {
        index.visit(i, [&](CachedSegment& segment) {
          segment.make(cache);
          EXPECT_TRUE(segment.has(cache) || segment.has(Cache::kPositions));
        });
      }
      ASSERT_EQ(count(), (TermCounts{expected.count, expected.documents.size()})) << joined(phrase);
    }
  }
}

TEST(Caches, ManySegmentsAnswerAlikeOnEachVisit) {
  constexpr std::uint64_t kSegments = 70;
  Words parts;
  for (std::uint64_t i = 0; i < kSegments; ++i) {
    BuildOptions options;
    options.inputs = {write_file("one.txt", "sea level " + std::to_string(i) + " sea level")};
    options.index = parts.emplace_back(scratch_path("part"));
    options.resources = {.device = Device::kCpu, .threads = 1};
    build(options);
  }
  const std::string folder = scratch_path("many");
  merge(parts, folder, {});
  OpenIndex index(Snapshot(folder), {.device = Device::kCpu, .threads = 2});
  ASSERT_EQ(index.segments().size(), kSegments);
  for (int visit = 0; visit < 3; ++visit) {
    const Frequency found = frequencies(index, Words{"sea level"})[0];
    EXPECT_EQ(found.counts, (TermCounts{2 * kSegments, kSegments}));
  }
}

TEST(Caches, LoadedTermsFindEveryTermAndNoOther) {
  const Snapshot index(Sample::large().indexes[0]);
  CacheBudget budget{1U << 30};
  const LoadedTerms loaded = LoadedTerms::load(index.totals().at(0), budget).value();
  for (const auto& [term, found] : Sample::large().ngrams(1, true)) {
    ASSERT_EQ(loaded.find(term).value().counts, (TermCounts{found.count, found.documents.size()}));
    ASSERT_FALSE(loaded.find(term + "-")) << term;
  }
  for (const char* absent : {"", "a", "zebra"}) EXPECT_FALSE(loaded.find(absent)) << absent;
}

TEST(Caches, TermsFarLongerThanUsualKeepToTheBudget) {
  constexpr std::uint64_t kTerms = 2'000;
  constexpr std::uint64_t kTermBytes = 200;
  std::string text;
  for (std::uint64_t i = 0; i < kTerms; ++i)
    text += std::to_string(i).append(kTermBytes, 'x') + " ";
  BuildOptions options;
  options.inputs = {write_file("long.txt", text)};
  options.index = scratch_path("long");
  options.resources = {.device = Device::kCpu, .threads = 1};
  build(options);
  const Snapshot index(options.index);
  for (const bool fits : {false, true}) {
    CacheBudget budget{kTerms * kTermBytes * (fits ? 2 : 1)};
    {
      CachedSegment segment(index.segment_table(), index.segments().at(0), 0, budget);
      segment.make(Cache::kTerms);
      EXPECT_EQ(segment.has(Cache::kTerms), fits);
      EXPECT_EQ(budget.used > kTerms * kTermBytes, fits);
      EXPECT_NE(segment.id_of("7" + std::string(kTermBytes, 'x')), kLineEnd);
    }
    EXPECT_EQ(budget.used, 0U);
  }
}

// A segment's id is random, so a prefix may end in any byte.
TEST(Caches, ALoadedBlobHasItsPrefixsPagesAlone) {
  const Words prefixes{"a\xFE\xFF", "a\xFF", "b", "\xFF\xFF"};
  const auto blob_of = [](const std::string& prefix) {
    return std::string(2 * kPageBytes, prefix.back()) + prefix;
  };
  TableWriter writer(scratch_path("table"));
  writer.add("A" + number_key(1), "a page that follows none");
  for (const std::string& prefix : prefixes) write_blob(writer, prefix, blob_of(prefix));
  const Table table = Table::open_file(writer.finish().path);
  CacheBudget budget{1U << 30};
  for (const std::string& prefix : prefixes) {
    const LoadedValues blob = load_blob(table.within(prefix), 0, budget).value();
    EXPECT_TRUE(blob.read(0, blob.size()) == blob_of(prefix));
    EXPECT_THROW(blob.read(1, blob.size()), MalformedData);
  }
  EXPECT_THROW(load_blob(table.within("A"), 0, budget), MalformedData);
}

TEST(TokenIds, AreTheTextWhateverTheThreadsAndTheMemory) {
  constexpr std::int32_t kUnknown = -1;
  constexpr std::int32_t kEnd = -2;
  const Snapshot index(Sample::large().indexes[2]);
  TermFilter filter;
  filter.max_size = 500;
  const Vocabulary vocabulary(index, filter, 64 << 20);
  for (const auto& [memory, threads, parts] :
       {std::tuple(64U << 20, 1U, 1U), {64U << 20, 3U, 3U}, {100U << 10, 3U, 1U}}) {
    std::vector<std::int32_t> expected;
    for (std::size_t i = parts - 1; i < Sample::large().documents.size(); i += parts) {
      for (const std::string& word : Sample::large().documents[i]) {
        expected.push_back(static_cast<std::int32_t>(vocabulary.find(word).value_or(kUnknown)));
      }
      expected.push_back(kEnd);
    }
    TokenIds ids(index, vocabulary, {kUnknown, {}, kEnd, {parts - 1, parts}}, memory, threads);
    std::vector<std::int32_t> found;
    for (std::array<std::int32_t, 777> batch{}; const std::size_t size = ids.read(batch);) {
      found.append_range(std::span(batch).first(size));
    }
    EXPECT_TRUE(found == expected) << memory << ' ' << threads;
  }
}

TEST(TokenIds, NeverGoOnPastAFailure) {
  const Snapshot index(Sample::large().indexes[2]);
  TokenIds ids(index, Vocabulary(index, {}, 64 << 20), {}, 100 << 10);
  std::vector<std::int32_t> all(index.commit().size.tokens);
  {
    const Watch watch([] { return false; });
    std::this_thread::sleep_for(std::chrono::milliseconds(120));  // until it is first asked
    EXPECT_THROW(ids.read(all), Interrupted);
  }
  EXPECT_THROW(ids.read(all), Interrupted);
}

}  // namespace
}  // namespace gpuidx::test
