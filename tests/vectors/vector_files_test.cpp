#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "engine/error.h"
#include "engine/train/vector_writer.h"
#include "engine/vectors/vector_reader.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

using namespace std::string_literals;
using Rows = std::vector<std::pair<std::string, std::vector<float>>>;

class VectorFiles : public testing::Test {
 protected:
  std::string written(const Rows& rows, VectorLayout layout, unsigned threads = 1) const {
    const auto get = [&](std::uint32_t row, std::span<float> values) {
      std::ranges::copy(rows[row].second, values.begin());
      return std::string_view(rows[row].first);
    };
    Output out(folder_.path("written"));
    write_vectors({std::uint32_t(rows.size()), std::uint32_t(rows[0].second.size()), get}, layout,
                  out, threads);
    out.commit();
    return read_file(folder_.path("written"));
  }

  Rows read(const std::string& bytes, std::uint64_t max_rows = ~0ULL) const {
    const WordVectors vectors = read_vectors(folder_.write("vectors", bytes), {}, max_rows);
    Rows rows;
    for (WordId id = 0; id < vectors.size(); ++id) {
      rows.emplace_back(vectors.words()[id],
                        std::vector(vectors.row(id).begin(), vectors.row(id).end()));
    }
    return rows;
  }

  void expect_fault(const std::string& bytes, const std::string& message) const {
    EXPECT_THAT([&] { read(bytes); },
                testing::ThrowsMessage<FileError>(testing::HasSubstr(message)));
  }

  Scratch folder_;
  const Rows sample_{{"café", {1, -0.5}}, {"2", {0.25, 10}}};
  const std::string binary_ = "2 2\ncafé \0\0\x80\x3F\0\0\0\xBF\n2 \0\0\x80\x3E\0\0\x20\x41\n"s;
};

TEST_F(VectorFiles, AreWrittenInOrderByManyThreads) {
  Rows rows;
  for (int row = 0; row < 1000; ++row) {
    rows.emplace_back("w" + std::to_string(row), std::vector(100, 0.5F * static_cast<float>(row)));
  }
  EXPECT_TRUE(read(written(rows, VectorLayout::kText, 3)) == rows);
  EXPECT_TRUE(read(written(rows, VectorLayout::kBinary, 3)) == rows);
}

TEST_F(VectorFiles, AreWrittenAsWord2vecWritesThem) {
  EXPECT_EQ(written(sample_, VectorLayout::kText),
            "2 2\ncafé 1.000000 -0.500000 \n2 0.250000 10.000000 \n");
  EXPECT_EQ(written(sample_, VectorLayout::kBinary), binary_);
  EXPECT_EQ(layout_for("a.txt/v.BIN"), VectorLayout::kBinary);
  EXPECT_EQ(layout_for("a.bin/cabin"), VectorLayout::kText);
}

TEST_F(VectorFiles, ValuesArePrintedAsByPrintf) {
  std::mt19937 random;
  std::vector<float> values{0.0F, -0.0F, 0.9999995F, 1.0F / 128, 3.0F / 128, 3.4e38F, -3.4e38F};
  while (values.size() < 20'000) {
    const auto any = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    values.push_back(std::isfinite(any) ? any : 0);
    values.push_back(std::normal_distribution<float>()(random));
  }
  std::string expected = "1 " + std::to_string(values.size()) + "\nw ";
  for (const float value : values) expected += std::to_string(value) + ' ';
  EXPECT_TRUE(written({{"w", values}}, VectorLayout::kText) == expected + '\n');
}

TEST_F(VectorFiles, NoFileHoldsANonNumber) {
  for (const float value : {NAN, INFINITY}) {
    EXPECT_THROW(written({{"a", {1}}, {"b", {value}}}, VectorLayout::kBinary), std::domain_error);
    EXPECT_FALSE(std::filesystem::exists(folder_.path("written")));
  }
}

TEST_F(VectorFiles, EveryWayOfSavingReadsTheSame) {
  folder_.write("plain", "2 2\ncafé 1 -0.5\n2 0.25 10\n");
  folder_.write("binary", binary_);
  for (const std::string& bytes : {
           binary_,
           "2 2\ncafé \0\0\x80\x3F\0\0\0\xBF"s + "2 \0\0\x80\x3E\0\0\x20\x41"s,  // gensim's
           "café 1.0 -0.5\n2 0.25 10\n"s,                                        // GloVe's
           "2 2\ncafé 1 -5e-01 \n2 2.5E-1 +10 \n"s,
           "\xEF\xBB\xBF"s + "2 2\r\ncafé 1 -.5\r\n\r\n2 .25 10"s,
           "\ncafé\t1\t-0.5\r  2   0.25  10\r\r"s,
           "3 2\ncafé 1 -0.5\n2 0.25 10\ncafé 7 7\n"s,
           output_of(folder_, "iconv -f UTF-8 -t UTF-16 plain"),
           output_of(folder_, "gzip <plain"),
           output_of(folder_, "gzip <binary"),
       }) {
    EXPECT_EQ(read(bytes), sample_) << bytes;
  }
  EXPECT_EQ(read("the 1 2\n. . . 1e-60 3\n\xC2\xA0 4 5\n\xFF 6 7\n"),
            (Rows{{"the", {1, 2}}, {". . .", {0, 3}}, {"\xC2\xA0", {4, 5}}, {"\xFF", {6, 7}}}));
  EXPECT_EQ(read(binary_, 1), Rows{sample_[0]});
  EXPECT_EQ(read("3 2\ncafé 1 -0.5\ncut", 1), Rows{sample_[0]});
}

TEST_F(VectorFiles, LargeFilesCrossTheReadersBatches) {
  std::mt19937 random;
  Rows rows(40'000);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].first = std::string(random() % 200, 'w') + std::to_string(i);
    for (int n = 0; n < 3; ++n) rows[i].second.push_back(random() % 4096 / 64.0F);
  }
  EXPECT_TRUE(read(written(rows, VectorLayout::kBinary)) == rows);
  EXPECT_TRUE(read(written(rows, VectorLayout::kText)) == rows);
  expect_fault(output_of(folder_, "sed 's/$/\\r/' written; echo last 1"), "line 40002: 3 numbers");
}

TEST_F(VectorFiles, FaultsAreNamed) {
  expect_fault("", "has no vectors");
  expect_fault("0 5\n", "has no vectors");
  expect_fault("3 2\na 1 2\nb 3 4\n", "promises 3 vectors, and it has 2");
  expect_fault("1 2\na 1 2\nb 3 4\n", "promises 1 vectors, and it has 2");
  expect_fault("2 3\na 1 2\nb 3 4\n", "line 2: 3 numbers were expected, and it has 2");
  expect_fault("a 1 2\n\nb 3 4 5\n", "line 3: 2 numbers were expected, and it has 3");
  expect_fault("a 1 2\nb nan 4\n", "line 2: 'nan' is not a finite number");
  expect_fault("a 1 2\nb 3 1e39\n", "line 2: '1e39' is not a finite number");
  expect_fault("a 0,5 0,25\n", "line 1: '0,5' is not a finite number");
  expect_fault("a,1,2\n", "line 1: a word, a space and numbers");
  expect_fault("1 99999999999\n", "the dimension must be");
  expect_fault(std::string(5 << 20, 'x'), "line 1: is longer than 4 MiB");
  expect_fault("\xBA\x16\x4F\x2F\x0C", "fastText model");
  expect_fault(binary_.substr(0, binary_.size() - 2), "binary vector 2 is cut short");
  expect_fault("1 1\na \0\0\xC0\x7F"s, "binary vector 1 has a value that is not finite");
}

TEST_F(VectorFiles, TooManyAreRefusedWithWhatWouldFit) {
  written({{"w", std::vector<float>(50'000, 1)}}, VectorLayout::kBinary);
  output_of(folder_,
            "{ echo 99 50000; for i in {1..99}; do printf $i; tail -n +2 written; done; } >v");
  const std::string command = "gpuidx similar v 1w -k 1 --memory 64M";
  const Outcome refused = shell(folder_, command);
  EXPECT_EQ(refused.status, 1);
  const int fits = std::stoi(refused.err.substr(refused.err.find("--max-size") + 10));
  EXPECT_EQ(output_of(folder_, command + " --max-size " + std::to_string(fits)), "2w\t1.000000\n");
}

}  // namespace
}  // namespace gpuidx::test
