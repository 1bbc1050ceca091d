#include "engine/job/model_file.h"

#include <gmock/gmock.h>
#include <xxhash.h>

#include <cstring>

#include "engine/error.h"
#include "tests/support/program.h"

namespace gpuidx::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr ModelKind kToyKind{"toy", 2};
using ToyShape = std::tuple<std::uint32_t, std::string>;

class ModelFileTest : public testing::Test {
 public:
  ModelFileTest() {
    const std::vector<float> weights{0.5F, -2, 3};
    const std::vector<std::uint64_t> nothing;
    words.push_back("één");
    words.push_back("");
    words.push_back("two");
    ModelWriter writer(kToyKind, analyzer);
    writer.add_record("shape", ToyShape{300, "lstm"});
    writer.add_array("weights", weights);
    writer.add_array("nothing", nothing);
    writer.add_strings("words", words);
    Output out(folder.path("toy"));
    writer.write(out);
    bytes = read_file(folder.path("toy"));
  }

  std::string refusal_of(std::string_view contents, ModelKind kind = kToyKind) const {
    std::filesystem::remove(folder.path("other"));  // overwriting would wait for the disk
    try {
      const ModelFile model(folder.write("other", contents), kind);
    } catch (const FileError& error) {
      return error.what();
    }
    return "opened";
  }

  std::string resealed_with(std::size_t place, char byte) const {
    std::string copy = bytes;
    copy[place] = byte;
    const std::uint64_t checksum = XXH3_64bits(copy.data(), copy.size() - sizeof checksum);
    std::memcpy(&copy[copy.size() - sizeof checksum], &checksum, sizeof checksum);
    return copy;
  }

  Scratch folder;
  AnalyzerSettings analyzer{Tokenizer::kWhitespace, true, "porter", {"a", "the"}};
  StringList words;
  std::string bytes;
};

TEST_F(ModelFileTest, GivesBackWhatWasWritten) {
  output_of(folder, "gzip -k toy");
  for (const char* name : {"toy", "toy.gz"}) {
    const ModelFile model(folder.path(name), {"toy", 3});
    EXPECT_EQ(model.version(), 2);
    EXPECT_EQ(model.analyzer(), analyzer);
    EXPECT_EQ(model.record<ToyShape>("shape"), ToyShape(300, "lstm"));
    const auto weights = model.array<float>("weights");
    EXPECT_THAT(std::vector(weights.begin(), weights.end()), ElementsAre(0.5, -2, 3));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(weights.data()) % 64, 0);
    EXPECT_TRUE(model.array<std::uint64_t>("nothing").empty());
    EXPECT_EQ(model.strings("words"), words);
    EXPECT_THROW(model.array<float>("absent"), FileError);
    EXPECT_THROW(model.array<double>("weights"), FileError);
    EXPECT_THROW(model.record<std::string>("shape"), FileError);
  }
}

TEST_F(ModelFileTest, RefusesEveryCutAndEveryChangedByte) {
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    ASSERT_THAT(refusal_of(bytes.substr(0, size)), HasSubstr("cut short")) << size;
  }
  for (std::size_t place = 16; place < bytes.size(); ++place) {
    std::string changed = bytes;
    changed[place] ^= 4;
    ASSERT_THAT(refusal_of(changed), HasSubstr("damaged")) << place;
  }
  EXPECT_THAT(refusal_of(bytes + "\n"), HasSubstr("damaged"));
}

TEST_F(ModelFileTest, SaysWhatElseIsWrong) {
  EXPECT_THAT(refusal_of(""), HasSubstr("other: is not a gpuidx model"));
  EXPECT_THAT(refusal_of("3 100\nthe 0.5 0.25\n"), HasSubstr("is not a gpuidx model"));
  EXPECT_THAT(refusal_of(bytes, {"maxent", 2}), HasSubstr("comes from `train toy`"));
  EXPECT_THAT(refusal_of(bytes, {"toy", 1}), HasSubstr("format 2, and this gpuidx reads up to 1"));
  EXPECT_THAT(refusal_of(resealed_with(16, 7)), HasSubstr("has format 7"));
  EXPECT_THAT(refusal_of(resealed_with(30, 1)), HasSubstr("malformed"));
  EXPECT_THROW(ModelFile(folder.path("missing"), kToyKind), FileError);
}

}  // namespace
}  // namespace gpuidx::test
