// Usage: search_times INDEX QUERIES [MEMORY_BYTES]
// gpuidx's side of bench/searching.py. For each line "kind word word" it prints the microseconds
// that parsing and answering take on one thread, and the number of hits.
#include <fmt/format.h>

#include <chrono>
#include <exception>
#include <fstream>
#include <map>
#include <span>
#include <string>

#include "engine/query/frequency.h"
#include "engine/query/search.h"

namespace gpuidx {
namespace {

void time_queries(OpenIndex& index, std::istream& queries) {
  const std::map<std::string, std::string> layouts{
      {"word", "{0}"},           {"or", "{0} {1}"},     {"and", "+{0} +{1}"},
      {"phrase", "\"{0} {1}\""}, {"count-word", "{0}"}, {"count-phrase", "{0} {1}"}};
  for (std::string kind, first, second; queries >> kind >> first >> second;) {
    const std::string text = fmt::format(fmt::runtime(layouts.at(kind)), first, second);
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t hits = kind.starts_with("count")
                                   ? frequencies(index, std::span(&text, 1))[0].counts.documents
                                   : search(index, parse_query(text, index.analyzer())).size();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    fmt::print("{:.2f} {}\n", time.count(), hits);
  }
}

}  // namespace
}  // namespace gpuidx

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::uint64_t memory = arguments.size() > 2 ? std::stoull(arguments[2]) : 0;
  gpuidx::OpenIndex index(gpuidx::Snapshot(arguments.at(0)), {.threads = 1, .memory = memory});
  std::ifstream queries(arguments.at(1));
  gpuidx::time_queries(index, queries);
} catch (const std::exception& error) {
  std::fprintf(stderr, "search_times: %s\n", error.what());
  return 1;
}
