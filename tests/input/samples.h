// Writes the formats that the readers read, sharing no code with them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuidx::test {

struct File {
  std::string name;
  std::string bytes;
};

std::string gzip(std::string_view bytes);
std::string zlib(std::string_view bytes);
std::string deflate(std::string_view bytes);
std::string zstd(std::string_view bytes, int window_log = 0);
std::string bzip2(std::string_view bytes);
std::string xz(std::string_view bytes);
std::string brotli(std::string_view bytes);
std::string tar(const std::vector<File>& members);
std::string utf16(std::u16string_view text);  // little-endian

// `headers` are whole lines. The declared length is `error` too long.
std::string warc(std::string_view type, std::string_view block, std::string_view headers = "",
                 long error = 0);
std::string wet(std::string_view text, std::string_view headers = "", long error = 0);
std::string http(std::string_view body, std::string_view headers = "Content-Type: text/html\r\n",
                 std::string_view status = "200 OK");
std::string chunked(std::string_view body, std::size_t chunk_bytes);
std::string arc(const std::vector<File>& records);  // named by URL

std::string repeat(std::string_view text, std::size_t times);

// A file of tests/input/data.
std::string data_file(const std::string& name);

// Small, sound files of every format and container, but Parquet.
std::vector<File> crawl_samples();
std::vector<File> text_samples();

std::vector<File> parquet_samples();

}  // namespace gpuidx::test
