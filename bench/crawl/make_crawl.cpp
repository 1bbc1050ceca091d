#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <string>

#include "bench/crawl/page_maker.h"
#include "bench/crawl/shard_writer.h"

namespace gpuidx::bench {
namespace {

struct Options {
  std::uint64_t size = 0;
  std::uint64_t shard_size = 250'000'000;
  std::uint64_t seed = 1;
  std::string folder = "-";
  ShardFormat format;
};

void make_crawl(const Options& options) {
  const bool to_files = options.folder != "-";
  if (to_files) std::filesystem::create_directories(options.folder);
  PageMaker pages(options.seed);
  std::uint64_t documents = 0;
  std::uint64_t bytes = 0;
  for (std::uint64_t shard = 0; bytes < options.size; ++shard) {
    const std::string path =
        fmt::format("{}/crawl-{:05}{}", options.folder, shard, options.format.extension());
    const std::uint64_t end =
        to_files ? std::min(options.size, (shard + 1) * options.shard_size) : options.size;
    ShardWriter writer(to_files ? path : "-", options.format);
    do {
      const Page& page = pages.next();
      writer.write(page);
      bytes += page.text.size();
      ++documents;
    } while (bytes < end);
    writer.flush();
  }
  fmt::print(stderr, "{} documents, {} bytes of text\n", documents, bytes);
}

int run(int argc, char** argv) {
  CLI::App app("Writes crawl-like text. A seed gives the same pages in any size and format.");
  app.footer("Example: make_crawl 2G | gpuidx build - -o INDEX");
  const CLI::Validator size = CLI::AsSizeValue(/*kb_is_1000=*/true);
  Options options;
  app.add_option("size", options.size, "Bytes of text, such as 500M or 20G, in powers of 1,000")
      ->required()
      ->transform(size);
  app.add_option("-o,--output", options.folder, "A folder of shards (default: standard output)");
  app.add_option("--shard-size", options.shard_size, "Bytes of text a shard (default: 250M)")
      ->transform(size);
  app.add_option("--seed", options.seed, "Default: 1");
  app.add_flag("--jsonl", options.format.jsonl, "JSON Lines in place of WET");
  app.add_flag("--gzip", options.format.gzip, "Compress each record as a gzip member");
  CLI11_PARSE(app, argc, argv);
  make_crawl(options);
  return 0;
}

}  // namespace
}  // namespace gpuidx::bench

int main(int argc, char** argv) {
  try {
    return gpuidx::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "make_crawl: %s\n", error.what());
    return 1;
  }
}
