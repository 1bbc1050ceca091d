// WARC, ARC, HTTP and HTML.

#include "engine/input/account.h"
#include "engine/input/html_text.h"
#include "tests/input/expect.h"

namespace gpuidx::test {
namespace {

using namespace std::string_literals;

const Texts kOneTwoThree{"one", "two", "three"};

std::string response(std::string_view body, const std::string& headers = "",
                     const std::string& type = "text/html") {
  return warc("response", http(body, "Content-Type: " + type + "\r\n" + headers));
}

std::string visible(const std::string& html) {
  const Reading reading = Input("a.html", html).read();
  EXPECT_EQ(reading.damage(), "");
  return reading.documents.empty() ? "" : reading.documents[0].text;
}

TEST(Warc, ReadsEveryDialect) {
  const Reading reading = read(
      "crawl",
      "WARC/0.17\nwarc-type: conversion\nWARC-TARGET-URI: "
      "<http://a/\xE9>\ncontent-length:3\n\none\n\n"
      "WARC/0.18\nWARC-Type: Conversion\nWARC-TREC-ID: cw-1\nContent-Length: 3\n\ntwo\n\n \t\n\n"
      "WARC/1.1\r\nContent-Length: 5\r\nWARC-Type: conversion\r\n\r\nthree");
  ASSERT_EQ(reading.texts(), kOneTwoThree);
  EXPECT_EQ(reading.documents[0].url, "http://a/%E9");
  EXPECT_EQ(reading.documents[1].id, "cw-1");
  EXPECT_EQ(reading.account, (InputAccount{3, 3, {}, {}, 0, {}}));
}

TEST(Warc, RepairsAWrongLengthAndLosesNothing) {
  for (const long error : {-2L, 5L, 20L, 89L, 150L, 5000L, 1L << 40}) {
    const Reading reading = read("a.wet", wet("one", "", error) + wet("two") + wet("three"));
    EXPECT_EQ(reading.texts(), kOneTwoThree) << error;
    EXPECT_EQ(reading.account.repaired, (Counts{{"wrong_length", 1}})) << error;
    EXPECT_EQ(reading.damage(), "") << error;
  }
  for (const long error : {-2L, 50L}) {
    EXPECT_EQ(texts_of("a.wet", wet("one") + wet("two") + wet("three", "", error)), kOneTwoThree);
  }
}

TEST(Warc, TrustsARightLengthFirst) {
  for (const std::string& body : {"a\r\n\r\nWARC/1.0\r\nb"s, "a\r\n\r\n" + wet("inner") + "b"}) {
    EXPECT_EQ(texts_of("a.wet", wet(body) + wet(body)), (Texts{body, body}));
  }
}

TEST(Warc, GoesOnPastWhatIsNoRecord) {
  for (const std::string& bad :
       {"XARC" + wet("lost").substr(4), wet("lost", repeat("A: b\r\n", 50'000)),
        repeat("WARC/1.0\r\n", 50'000)}) {
    const Reading reading = read("a.wet", wet("one") + bad + wet("two") + wet("three"));
    EXPECT_EQ(reading.texts(), kOneTwoThree);
    EXPECT_EQ(reading.account.skipped, (Counts{{"malformed", 1}}));
    EXPECT_THAT(reading.damage(), HasSubstr("record 2 at byte 94 has no WARC header"));
  }
}

TEST(Warc, SkipsWhatIsNoDocumentByReason) {
  const std::string log =
      "WARC/1.0\nWARC-Type: resource\nWARC-Target-URI: metadata://wget.log\n"
      "Content-Type: text/plain\nContent-Length: 3\n\nlog\n\n";
  const Reading reading =
      read("a.warc",
           warc("warcinfo", "a") + warc("request", "a") + warc("metadata", "a") + log +
               warc("revisit", http("a")) + warc("response", http("a", "", "404 Not Found")) +
               response("a", "", "image/png") + response("%PDF-1.4") + response("<p></p>") +
               response("one", "", "TEXT/PLAIN") + response("<p>two", "", "application/xhtml+xml") +
               warc("resource", "<p>three", "Content-Type: text/html\r\n") +
               warc("response", "HTTP/1.1 100 Continue\r\n\r\n" + http("<html>four", "")));
  EXPECT_EQ(reading.texts(), (Texts{"one", "two", "three", "four"}));
  EXPECT_EQ(reading.account.skipped, (Counts{{"crawler_log", 1},
                                             {"empty", 1},
                                             {"http_status", 1},
                                             {"metadata", 1},
                                             {"not_text", 2},
                                             {"request", 1},
                                             {"revisit", 1},
                                             {"warcinfo", 1}}));
  EXPECT_EQ(reading.damage(), "");
}

TEST(Warc, ExplainsWhyThereAreNoDocuments) {
  const auto explain = [](const std::string& bytes, const ReadOptions& options) {
    return explain_no_documents(read("a.warc", bytes, options).account, options);
  };
  const std::string french = wet("un", "WARC-Identified-Content-Language: fra,deu\r\n");
  EXPECT_THAT(explain(warc("warcinfo", "a") + warc("metadata", "{}"), {}),
              HasSubstr("WAT file holds no text"));
  EXPECT_THAT(explain(wet("one"), {.languages = {"eng"}}), HasSubstr("unlabelled"));
  EXPECT_THAT(explain(french, {.languages = {"eng"}}), HasSubstr("no document is labelled eng"));
  EXPECT_EQ(texts_of("a.wet", french + wet("one"), {.languages = {"deu"}}), Texts{"un"});
}

TEST(Arc, ReadsResponses) {
  const Reading reading = read("old", arc({{"http://a.test/a b", http("<p>one")},
                                           {"http://b.test/", "<p>two"},  // HTTP/0.9
                                           {"http://c.test/", http("x", "", "302 Found")}}));
  ASSERT_EQ(reading.texts(), (Texts{"one", "two"}));
  EXPECT_EQ(reading.documents[0].url, "http://a.test/a b");
  EXPECT_EQ(reading.account.skipped, (Counts{{"http_status", 1}, {"warcinfo", 1}}));
}

TEST(Http, BodiesGiveThePlainPagesWords) {
  const std::string page = "<p>some words here</p>";
  const std::string in_chunks = "Transfer-Encoding: chunked\r\n";
  const auto coded = [](const std::string& name) { return "content-encoding: " + name + "\r\n"; };
  for (const auto& [headers, body] :
       std::vector<File>{{in_chunks, chunked(page, 5)},
                         {in_chunks, page},
                         {coded("gzip"), gzip(page)},
                         {coded("gzip"), page},
                         {coded("deflate"), zlib(page)},
                         {coded("deflate"), deflate(page)},
                         {coded("deflate"), page},
                         {coded("br"), brotli(page)},
                         {coded("br"), page},
                         {coded("zstd"), zstd(page)},
                         {coded("UTF-8"), page},
                         {"", gzip(page)},
                         {coded("br, gzip"), gzip(brotli(page))},
                         {in_chunks + coded("gzip"), chunked(gzip(page), 7)},
                         {in_chunks + coded("gzip"), gzip(page)}}) {
    EXPECT_EQ(texts_of("a.warc", response(body, headers)), Texts{"some words here"}) << headers;
  }
  EXPECT_EQ(texts_of("a.warc", response("cafe\r\nopen", in_chunks, "text/plain")),
            Texts{"cafe\r\nopen"});
}

TEST(Http, ATruncatedBodyIsKeptAndACorruptOneLost) {
  std::string body = gzip("<p>one");
  const Reading cut =
      read("a.warc", response(body.substr(0, body.size() - 6), "Content-Encoding: gzip\r\n"));
  EXPECT_EQ(cut.texts(), Texts{"one"});
  EXPECT_EQ(cut.account.repaired, (Counts{{"truncated_body", 1}}));
  body[body.size() - 6] ^= 1;
  EXPECT_THAT(read("a.warc", response(body, "Content-Encoding: gzip\r\n")).damage(),
              HasSubstr("record 1: its compressed HTTP body is corrupt"));
}

TEST(Http, PagesAreDecodedAsTheyDeclare) {
  const std::string koi = "\xC4\xC1";
  for (const std::string& record : {
           response(koi, "", "text/html; Charset=\"KOI8-R\""),
           response(koi, "", "text/plain;charset=koi8-r"),
           response("<meta charset=utf-8>" + koi, "", "text/html; charset=koi8-r"),
           response("<!-- <meta charset=gbk> --><META CHARSET='koi8-r'>" + koi),
           response("<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>" + koi),
           response("<?xml version='1.0' encoding='koi8-r'?><p>" + koi),
           response("\uFEFFда", "", "text/html; charset=koi8-r"),
           response(utf16(u"\uFEFF<p>да")),
           response("<meta charset=utf-16>да"),
       }) {
    EXPECT_EQ(texts_of("a.warc", record), Texts{"да"}) << record;
  }
  EXPECT_EQ(texts_of("a.warc", response("don\x92t", "", "text/html; charset=iso-8859-1")),
            Texts{"don’t"});
  EXPECT_EQ(texts_of("a.htm", "<meta charset=koi8-r>" + koi, {.encoding = "gbk"}), Texts{"да"});
  EXPECT_EQ(texts_of("a.htm", "<p>" + koi, {.encoding = "koi8-r"}), Texts{"да"});
  const Reading unknown = read("a.warc", response("да\xFF", "", "text/html; charset=klingon"));
  EXPECT_EQ(unknown.texts(), Texts{"да"});
  EXPECT_EQ(unknown.account.repaired, (Counts{{"invalid_utf8", 1}, {"unknown_charset", 1}}));
}

TEST(Html, GivesVisibleText) {
  for (const auto& [html, text] : std::vector<File>{
           {"a <!--> b <!---> c <!--[if !IE]><!--> d <!-- no --> e", "a b c d e"},
           {"<b>w</b>ord <i>x</i> <i>y</i>", "word x y"},
           {"<table><tr><td>a</td><td>b</td></tr></table>c<br>d", "a\nb\nc\nd"},
           {"<title>t</title><body><nav>a</nav><section>b</section><my-tag>c</my-tag>d",
            "t\na\nb\ncd"},
           {"a<script>if (a<b) w('</div><p>no')</script><style>p{}</style><!-- <p>no -->b", "ab"},
           {"a<script><!--\nw('<SCRIPT src=x></script>'); no()\n//--></script>b", "ab"},
           {"a<script><!-- no</script>b<script><!-- <script> --></script>c", "abc"},
           {"<p>a<script></p>no</scripted>no</script >b<script></script>c<script>no", "abc"},
           {"<head><noscript><img>no</noscript></head><p>a<template><div>no</template>b", "a\nb"},
           {"<p>a \r\n\t b</p><pre>c\n d</pre>e\nf", "a b\nc\nd\ne f"},
           {"&lt;p&gt; &amp;amp; &eacute;&#233;&#xE9; don&#146;t &check; &copy 1 a&b &x; "
            "&#x110000;&",
            "<p> &amp; ééé don’t ✓ © 1 a&b &x; &"},
           {"<html><body>a</body></html><p>b", "a\nb"},
           {"1 < 2 <a title='>no'>b</a>\0c <![if IE]>d<![endif]>"s, "1 < 2 b c d"},
       }) {
    EXPECT_EQ(visible(html), text) << html;
  }
  EXPECT_EQ(visible(repeat("caf&eacute;", 1000)), repeat("café", 1000));
}

TEST(Html, HasNoLimitOnNesting) {
  constexpr std::size_t kDepth = 50'000;
  EXPECT_TRUE(visible(repeat("<div><b>", kDepth) + repeat("</i>a</div>", kDepth) + "a") ==
              repeat("a\n", kDepth) + "a");
}

TEST(Html, RefusesTooManyNames) {
  const auto numbered = [](const std::string& before, const std::string& after, std::size_t count) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i)
      text.append(before).append(std::to_string(i)).append(after);
    return text;
  };
  constexpr std::size_t kMany = kMaxHtmlNameBytes / 4;
  for (const std::string& html :
       {"<p" + numbered(" a", "", kMaxHtmlAttributes + 1) + ">x", numbered("<p a", ">x", kMany),
        numbered("<a", ">x", kMany), numbered("</a", ">x", kMany),
        numbered("<?a", ">", kMany) + "<new>x"}) {
    const Reading reading = Input("a.html", html).read();
    EXPECT_EQ(reading.account.skipped, (Counts{{"too_large", 1}}));
    EXPECT_THAT(reading.damage(), HasSubstr("over the limit of 4096 attributes"));
  }
}

}  // namespace
}  // namespace gpuidx::test
