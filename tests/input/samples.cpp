#include "tests/input/samples.h"

#include <brotli/encode.h>
#include <bzlib.h>
#include <fmt/core.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <numeric>

namespace gpuidx::test {
namespace {

// pack(in, in_size, out, room) returns the size that it wrote.
template <class Pack>
std::string compress(std::string_view bytes, Pack pack) {
  std::string in(bytes);
  std::string out(bytes.size() + bytes.size() / 8 + 1024, 0);
  out.resize(pack(reinterpret_cast<std::uint8_t*>(in.data()), in.size(),
                  reinterpret_cast<std::uint8_t*>(out.data()), out.size()));
  return out;
}

std::string run_zlib(std::string_view bytes, int window_bits) {
  return compress(bytes, [&](auto* in, std::size_t size, auto* out, std::size_t room) {
    z_stream stream{};
    deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    stream.next_in = in;
    stream.avail_in = size;
    stream.next_out = out;
    stream.avail_out = room;
    ::deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return stream.total_out;
  });
}

constexpr std::string_view kPage =
    "<!doctype html><meta charset=windows-1252><title>T</title><script>a<b</script><!-- c -->"
    "<p class=x>caf\xE9 <b>w</b>ord&nbsp;&#146;<noscript>n</noscript><pre>a\nb</pre>";

constexpr std::string_view kJsonLines =
    "{\"id\":1,\"text\":\"one \\u00e9\",\"meta\":{\"language\":\"en\",\"n\":[1,null]}}\r\n\n"
    "{\"url\":\"u\",\"text\":\"two \\ud83d\"}\n{\"text\":null}\n{\"content\":\"three\"}\n";

}  // namespace

std::string gzip(std::string_view bytes) { return run_zlib(bytes, 31); }
std::string zlib(std::string_view bytes) { return run_zlib(bytes, 15); }
std::string deflate(std::string_view bytes) { return run_zlib(bytes, -15); }

// As from a pipe: with no size in the header, the window is all that a reader knows.
std::string zstd(std::string_view bytes, int window_log) {
  return compress(bytes, [&](auto* in, std::size_t size, auto* out, std::size_t room) {
    ZSTD_CCtx* context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window_log);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_inBuffer from{in, size, 0};
    ZSTD_outBuffer to{out, room, 0};
    while (from.pos < size) ZSTD_compressStream(context, &to, &from);
    ZSTD_endStream(context, &to);
    ZSTD_freeCCtx(context);
    return to.pos;
  });
}

std::string bzip2(std::string_view bytes) {
  return compress(bytes, [](auto* in, unsigned size, auto* out, unsigned room) {
    BZ2_bzBuffToBuffCompress(reinterpret_cast<char*>(out), &room, reinterpret_cast<char*>(in), size,
                             1, 0, 0);
    return room;
  });
}

std::string xz(std::string_view bytes) {
  return compress(bytes, [](auto* in, std::size_t size, auto* out, std::size_t room) {
    std::size_t written = 0;
    const lzma_ret result =
        lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, nullptr, in, size, out, &written, room);
    return result == LZMA_OK ? written : 0;
  });
}

std::string brotli(std::string_view bytes) {
  return compress(bytes, [](auto* in, std::size_t size, auto* out, std::size_t room) {
    BrotliEncoderCompress(5, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_TEXT, size, in, &room, out);
    return room;
  });
}

std::string tar(const std::vector<File>& members) {
  std::string archive;
  for (const File& member : members) {
    std::string header(512, 0);
    const auto put = [&](std::size_t at, const std::string& field) {
      header.replace(at, field.size(), field);
    };
    put(0, member.name);
    put(100, "0000644");
    put(124, fmt::format("{:011o}", member.bytes.size()));
    put(148, member.name.ends_with('/') ? "        5" : "        0");
    put(257, "ustar");
    put(263, "00");
    const auto add = [](unsigned sum, unsigned char byte) { return sum + byte; };
    put(148, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0U, add)) + '\0');
    archive += header + member.bytes + std::string(-member.bytes.size() % 512, 0);
  }
  return archive + std::string(1024, 0);
}

std::string utf16(std::u16string_view text) {
  std::string bytes;
  for (const char16_t unit : text) bytes += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
  return bytes;
}

std::string warc(std::string_view type, std::string_view block, std::string_view headers,
                 long error) {
  return fmt::format(
      "WARC/1.0\r\nWARC-Type: {}\r\nWARC-Target-URI: http://a.test/\r\n{}Content-Length: {}\r\n\r\n"
      "{}\r\n\r\n",
      type, headers, std::ssize(block) + error, block);
}

std::string wet(std::string_view text, std::string_view headers, long error) {
  return warc("conversion", text, headers, error);
}

std::string http(std::string_view body, std::string_view headers, std::string_view status) {
  return fmt::format("HTTP/1.1 {}\r\n{}\r\n{}", status, headers, body);
}

std::string chunked(std::string_view body, std::size_t chunk_bytes) {
  std::string framed;
  for (std::size_t at = 0; at < body.size(); at += chunk_bytes) {
    const std::string_view chunk = body.substr(at, chunk_bytes);
    framed += fmt::format("{:x}\r\n{}\r\n", chunk.size(), chunk);
  }
  return framed + "0\r\n\r\n";
}

std::string arc(const std::vector<File>& records) {
  std::string file = "filedesc://a.arc 0.0.0.0 20080430204825 text/plain 9\n1 0 Test\n\n";
  for (const auto& [url, block] : records) {
    file += fmt::format("{} 192.0.2.1 20080430204825 text/html {}\n{}\n", url, block.size(), block);
  }
  return file;
}

std::string repeat(std::string_view text, std::size_t times) {
  std::string repeated;
  repeated.reserve(text.size() * times);
  for (std::size_t i = 0; i < times; ++i) repeated += text;
  return repeated;
}

std::string data_file(const std::string& name) {
  std::ifstream file(GPUIDX_INPUT_FIXTURES "/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<File> crawl_samples() {
  const auto response = [](std::string_view body, const std::string& headers) {
    return warc("response", http(body, "Content-Type: text/html\r\n" + headers));
  };
  const std::string english =
      wet("two\n\nWARC/1.0\nwords", "WARC-Identified-Content-Language: en\r\n");
  return {
      {"a.wet", warc("warcinfo", "a: b") + wet("one") + english + wet("") + wet("three")},
      {"a.wet.gz", gzip(wet("one")) + gzip("") + gzip(english) + gzip(wet("three"))},
      {"a.warc", warc("request", "GET / HTTP/1.1\r\n\r\n") + response(kPage, "") +
                     response(chunked(gzip("<p>one"), 9),
                              "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n")},
      {"b.warc", response(brotli("<p>two"), "Content-Encoding: br\r\n") +
                     response(zlib("<p>three"), "Content-Encoding: deflate\r\n") +
                     response(zstd("<p>four"), "Content-Encoding: zstd\r\n")},
      {"a.arc", arc({{"http://a.test/a b", http(kPage)}, {"http://b.test/", http("<p>two")}})},
      {"a.html.gz", gzip(kPage)},
  };
}

std::vector<File> text_samples() {
  return {
      {"a.jsonl", std::string(kJsonLines)},
      {"a.jsonl.gz", gzip(kJsonLines)},
      {"a.jsonl.zst", zstd(kJsonLines) + zstd(kJsonLines)},
      {"a.jsonl.bz2", bzip2(kJsonLines)},
      {"a.jsonl.xz", xz(kJsonLines)},
      {"b.jsonl", utf16(u"\uFEFF{\"text\":\"é\U0001F600\"}\n{\"text\":\"two\"}\n")},
      {"a.json", "[\n {\n  \"text\": \"one]\"\n },\n {\"text\": \"\\\"two\"}\n]\n"},
      {"a.txt.gz", gzip("one\r\ntwo\rthree\n")},
      {"a.tar", tar({{"a.txt", "one"}, {"b.jsonl.gz", gzip(kJsonLines)}})},
      {"a.tar.gz", gzip(tar({{"d/", ""},
                             {"d/empty", ""},
                             {"d/a.png", "\x89PNG"},
                             {"in.tar", tar({{"a.wet", wet("one") + wet("two")}})},
                             {"z", "end"}}))},
  };
}

std::vector<File> parquet_samples() {
  std::vector<File> samples;
  for (const char* name : {"dictionary.parquet", "plain.parquet", "delta.parquet"}) {
    samples.push_back({name, data_file(name)});
  }
  return samples;
}

}  // namespace gpuidx::test
