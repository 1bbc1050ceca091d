// Seeded corpora with indexes of many segments, and the answers that brute force gives on them.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/support/program.h"

namespace gpuidx::test {

using Words = std::vector<std::string>;

// A new path in a folder that lasts as long as the program.
std::string scratch_path(const std::string& name);
std::string write_file(const std::string& name, const std::string& bytes);

// No argument may hold a single quote.
Outcome run_gpuidx(const Words& arguments);

// Builds an index from these inputs and options.
std::string index_of(Words arguments);

std::string joined(const Words& words);

struct Occurrences {
  std::uint64_t count = 0;
  std::vector<std::size_t> documents;
};

struct Sample {
  // Document i has the id d<i>. An empty word stands for a token too long to be a term.
  std::vector<Words> documents;
  // Of the same documents. In all but the first, the segments interleave.
  std::vector<std::string> indexes;

  // Words follow Zipf's law. Some documents are copies, and some say one word over and over.
  static const Sample& large();
  static bool is_stop_word(const std::string& word);

  // Words that follow one another somewhere, though a gap or a document's end may lie between.
  Words phrase(std::mt19937& random, std::size_t size) const;

  std::uint32_t times_in(std::size_t document, const Words& phrase) const;
  Occurrences find(const Words& phrase) const;
  std::map<std::string, Occurrences> ngrams(std::size_t n, bool with_stop_words) const;
};

}  // namespace gpuidx::test
