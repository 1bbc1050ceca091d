#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bench/crawl/page_maker.h"

namespace gpuidx::bench {

struct ShardFormat {
  bool jsonl = false;  // or else WET, as Common Crawl lays it out
  bool gzip = false;   // a member a record

  std::string extension() const {
    return std::string(jsonl ? ".jsonl" : ".warc.wet") + (gzip ? ".gz" : "");
  }
};

class ShardWriter {
 public:
  // The path "-" is standard output.
  ShardWriter(std::string path, ShardFormat format);

  void write(const Page& page);

  // Must be called after the last page.
  void flush();

 private:
  void add_record(std::string_view head, std::string_view body, std::string_view tail);
  void compress_from(std::size_t start);

  std::string path_;
  ShardFormat format_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string pending_;
  std::string scratch_;
  std::vector<std::uint8_t> deflate_memory_;
};

}  // namespace gpuidx::bench
