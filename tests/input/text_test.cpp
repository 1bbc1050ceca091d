// JSON Lines, text and lines.

#include "engine/input/account.h"
#include "tests/input/expect.h"

namespace gpuidx::test {
namespace {

using namespace std::string_literals;

const ReadOptions kLines{.format = Format::kLines};

TEST(JsonLines, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& bytes : Texts{
           "{\"text\":\"one\"}\n{\"text\":\"two\"}\n",
           "\uFEFF{\"text\":\"one\"}\r\n\uFEFF{\"text\":\"two\"}",
           "\n \n{\"a\":{\"text\":1},\"text\":\"one\"}\r\r\n\t{ \"t\\u0065xt\" : \"two\" } \n\n ",
           "{\"text\":\"one\",\"n\":NaN}\r{\"n\":[98765432109876543210],\"text\":\"two\"}\r",
           "{\"content\":\"one\"}\n{\"text\":null,\"contents\":\"two\"}\n",
           "[{\"text\":\"one\"},{\"text\":\"two\"}]",
           "{\n  \"text\": \"one\"\n}\n{\n  \"text\": \"two\"\n}\n",
           utf16(u"\uFEFF{\"text\":\"one\"}\r\n{\"text\":\"two\"}\r\n"),
       }) {
    for (const char* name : {"a.JSONL", "a.json", "-"})
      EXPECT_EQ(texts_of(name, bytes), kOneTwo) << bytes;
  }
}

TEST(JsonLines, KeepsTextAroundBrokenCharacters) {
  const Reading reading = read("a.jsonl",
                               "{\"text\":\"ok\\ud83dfine\"}\n{\"text\":\"ok\xFFso\"}\n"
                               "{\"text\":\"a\\ude00b\\\\ud83d\\ud83d\\ude00\u2028\"}\n");
  EXPECT_EQ(reading.texts(), (Texts{"ok fine", "ok so", "a b\\ud83d\U0001F600\u2028"}));
  EXPECT_EQ(reading.account.repaired, (Counts{{"invalid_utf8", 1}, {"lone_surrogate", 2}}));
  EXPECT_EQ(reading.account.damaged, 0);
}

TEST(JsonLines, NamesAMalformedLineAndGoesOn) {
  for (const std::string& bad :
       Texts{R"({"text":"x)", R"({"text":"x"} {"text":"y"})", R"({"text":"x","a":tru})", R"(["x"])",
             R"({"text":"x",})", R"({"text":"x","a":[1,}})", R"({"text":"\q"})",
             R"({"text":["x"]})", R"({"text":"x","a":{})", "words", "{",
             R"({"text":"x","a":)" + repeat("[", 100'000) + repeat("]", 100'000) + "}"}) {
    const Reading reading =
        read("a.jsonl", "{\"text\":\"one\"}\r\n\r\n" + bad + "\n{\"text\":\"two\"}");
    EXPECT_EQ(reading.texts(), kOneTwo) << bad;
    EXPECT_EQ(reading.account.skipped, (Counts{{"malformed", 1}})) << bad;
    EXPECT_THAT(reading.damage(), HasSubstr("line 3"));
    EXPECT_EQ(reading.documents.back().number, 4);
  }
}

TEST(JsonLines, ALineIsNotAffectedByTheBytesAfterIt) {
  const Reading reading = read("a.tar", tar({{"a.jsonl", "{\"text\":\"x\"}}\n"}, {"b.txt", "}"}}));
  EXPECT_EQ(reading.damage(), "a.jsonl: line 1 is not valid JSON: more follows the object\n");
}

TEST(JsonLines, CountsMissingTextAsEmptyAndKeepsIdsAsWritten) {
  const Reading reading = read("a.jsonl", R"({"id":1}
{"text":null}
{"text":""}
{"text":"----","id":1.50 ,"url":"a\tb"}
{"text":"x","_id":"c","docid":98765432109876543210}
)");
  EXPECT_EQ(reading.account.skipped, (Counts{{"empty", 3}}));
  EXPECT_EQ(reading.damage(), "");
  ASSERT_EQ(reading.texts(), (Texts{"----", "x"}));
  EXPECT_EQ(reading.documents[0].id, "1.50");
  EXPECT_EQ(reading.documents[0].url, "a\tb");
  EXPECT_EQ(reading.documents[1].id, "98765432109876543210");
}

TEST(JsonLines, FollowsDottedPathsAndListsKeysWhenThereIsNoText) {
  const std::string bytes =
      "{\"a\":{\"b\":\"one\"},\"k\":\"1\"}\n{\"a.b\":\"two\",\"z\":[{\"text\":\"x\"}]}\n";
  EXPECT_EQ(texts_of("a.jsonl", bytes, {.text_field = "a.b", .id_field = "k"}), kOneTwo);
  const Reading reading = read("a.jsonl", bytes);
  EXPECT_EQ(reading.account.indexed, 0);
  EXPECT_THAT(explain_no_documents(reading.account, {}),
              HasSubstr("--text-field from the keys found: a, a.b, k, z"));
  const Reading unnamed = read("a.jsonl", bytes, {.text_field = "a.b", .id_field = "key"});
  EXPECT_EQ(unnamed.account.damaged, 0);
  EXPECT_EQ(unnamed.account.repaired, (Counts{{"no_id_field", 1}}));
}

TEST(JsonLines, SelectsLanguages) {
  const Reading reading = read("a.jsonl", R"({"text":"one","language":"en"}
{"text":"two","metadata":{"identification":{"label":"fr"}}}
{"text":"drei","lang":"de"}
{"text":"none"}
)",
                               {.languages = {"en", "fr"}});
  EXPECT_EQ(reading.texts(), kOneTwo);
  EXPECT_EQ(reading.account.skipped, (Counts{{"other_language", 1}, {"unlabelled", 1}}));
}

TEST(Text, IsADocumentAFileOrALine) {
  const std::string bytes = "one\r\n\rtwo\n\n{three";
  const Reading whole = read("notes", bytes);
  ASSERT_EQ(whole.texts(), Texts{bytes});
  EXPECT_EQ(whole.documents[0].number, 0);
  const Reading lines = read("notes", bytes, kLines);
  ASSERT_EQ(lines.texts(), (Texts{"one", "two", "{three"}));
  EXPECT_EQ(lines.documents[2].number, 5);
  EXPECT_EQ(read("a.txt", "").account.skipped, (Counts{{"empty", 1}}));
  EXPECT_EQ(texts_of("a.txt", "<html>a\0b"s), Texts{"<html>a\0b"s});
  EXPECT_EQ(texts_of("a", "BZh9 is not bzip2"), Texts{"BZh9 is not bzip2"});
}

TEST(Text, NumbersManyLines) {
  const Reading reading =
      Input("a", repeat("a\r\nbb\rccc\n\n", 100'000) + "end").read(kLines, chunks_of(9000));
  EXPECT_EQ(reading.documents.size(), 300'001);
  EXPECT_EQ(reading.documents.back().number, 400'001);
}

TEST(Text, IsDecodedByItsMarkOrByEncoding) {
  const Texts cafe{"café €"};
  const ReadOptions latin{.encoding = "latin1"};
  EXPECT_EQ(texts_of("a.txt", "caf\xE9 \x80", latin), cafe);
  EXPECT_EQ(texts_of("a.jsonl", "{\"text\":\"caf\xE9 \x80\"}", latin), cafe);
  EXPECT_EQ(texts_of("a.txt", "\uFEFFcafé €", latin), cafe);
  EXPECT_EQ(texts_of("a.txt", utf16(u"\uFEFFcafé €")), cafe);
  EXPECT_EQ(texts_of("a.txt", utf16(u"café €"), {.encoding = "utf-16le"}), cafe);
  EXPECT_THAT(read("a.txt", utf16(u"plain words")).damage(), HasSubstr("--encoding utf-16le"));
  EXPECT_THAT(read("a.txt", "a\x81", {.encoding = "shift_jis"}).damage(),
              HasSubstr("not valid shift_jis"));
}

TEST(Text, WithInvalidUtf8IsKeptAndNamesEncoding) {
  const Reading reading = read("a.txt", "one\ncaf\xE9s", kLines);
  EXPECT_EQ(reading.texts(), (Texts{"one", "caf s"}));
  EXPECT_EQ(reading.account.repaired, (Counts{{"invalid_utf8", 1}}));
  EXPECT_THAT(reading.damage(),
              testing::ContainsRegex("line 2 is not valid UTF-8; .* charset with --encoding"));
}

TEST(Text, BinaryFilesAreSkipped) {
  for (const Format format : {Format::kAuto, Format::kText, Format::kJsonl}) {
    for (const std::string& bytes :
         {"\x89PNG\r\n"s, "%PDF-1.4 words"s, "\x7F\x45LF\2\1\1\0\0\0\0\0\0\0\3"s}) {
      const Reading reading = read("a.bin", bytes, {.format = format});
      EXPECT_EQ(reading.account.skipped, (Counts{{"binary", 1}})) << bytes;
      EXPECT_EQ(reading.damage(), "");
    }
  }
}

// Each unit ends where a token may, so every document must be made of whole units.
TEST(Text, IsCutBetweenWords) {
  for (const std::string unit : {" seven77", "你", ",abcdef", "/3.14"}) {
    const std::string bytes = repeat(unit, (kTextCutBytes * 2 + 5000) / unit.size());
    for (const Format format : {Format::kText, Format::kLines}) {
      const Reading reading = Input("a.txt", bytes).read({.format = format});
      ASSERT_GE(reading.documents.size(), 2) << unit;
      std::string joined;
      for (const Doc& document : reading.documents) {
        EXPECT_TRUE(document.text.starts_with(unit)) << unit;
        joined += document.text;
      }
      EXPECT_TRUE(joined == bytes) << unit;
      EXPECT_LT(reading.documents[0].text.size() - kTextCutBytes, 2 * unit.size());
      EXPECT_EQ(reading.documents[1].number, format == Format::kText ? 2 : 1);
    }
  }
}

TEST(Text, IsCutInTheSamePlacesWhateverTheChunks) {
  const Input input("a", "first\n" + repeat("word ", kTextCutBytes / 2) + "\nlast\n");
  EXPECT_NO_THROW(check_consistency(input, kLines, 9));
  EXPECT_NO_THROW(check_consistency(input, {}, 9));
}

TEST(ReadOptions, AreValidatedAndShownAsFlags) {
  EXPECT_EQ(to_flags({}), "");
  EXPECT_EQ(to_flags({Format::kJsonl, "a b", "", "", "", {"fr", "en"}}),
            "--format jsonl --text-field 'a b' --lang en,fr");
  EXPECT_EQ(format_named("lines"), Format::kLines);
  EXPECT_THROW(format_named("csv"), UsageError);
  EXPECT_THROW(validate({.encoding = "klingon"}), UsageError);
  EXPECT_THROW(validate({.format = Format::kWarc, .text_field = "a"}), UsageError);
  EXPECT_NO_THROW(validate({.encoding = "CP1252"}));
}

}  // namespace
}  // namespace gpuidx::test
