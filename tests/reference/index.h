// The reference's inverted index, in std::map, and the bytes that the codecs should make of it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "storage/analyzer_settings.h"

namespace gpuidx::reference {

struct Term {
  std::uint32_t id = 0;  // from 2, by falling count, then by bytes
  std::uint32_t count = 0;
  bool is_stop = false;
  std::map<std::uint32_t, std::uint32_t> frequencies;  // by document, for stop words too
};

struct Document {
  std::vector<std::uint32_t> entries;  // 0 ends a line, 1 is a gap, and the others are terms' ids
  std::uint32_t length = 0;
};

struct Index {
  std::map<std::string, Term> terms;
  std::vector<Document> documents;
  std::uint64_t dropped = 0;
};

Index invert(const std::vector<std::string>& texts, const AnalyzerSettings& settings);

std::string packed_postings(const Index& index, const Term& term);
std::string packed_stream(const Document& document);

}  // namespace gpuidx::reference
