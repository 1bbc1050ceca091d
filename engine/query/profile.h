// The figures of a report. All are exact, and none depends on the segments.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/job/resources.h"
#include "storage/snapshot.h"

namespace gpuidx {

using Histogram = std::map<std::uint64_t, std::uint64_t>;  // how many things have each value

struct NamedCounts {
  std::string name;
  TermCounts counts;
};

// Of the documents up to some point, without stop words.
struct Growth {
  std::uint64_t documents = 0;
  std::uint64_t words = 0;
  std::uint64_t terms = 0;

  bool operator==(const Growth&) const = default;
};

struct CorpusProfile {
  static constexpr std::size_t kListed = 12;

  Histogram terms_by_count;  // stop words included
  std::vector<NamedCounts> top_terms;
  std::uint64_t files = 0;
  InputAccount account;             // without its places of damage
  std::vector<std::string> damage;  // the first few, each with its file

  // An index of counts only has none of these.
  std::vector<Growth> growth;
  Histogram documents_by_length;  // without stop words
  std::vector<NamedCounts> top_hosts;
  std::uint64_t hosts = 0;
};

CorpusProfile make_profile(const Snapshot& index, const Resources& resources);

// In lower case, without a user or a port. Empty if the URL has none.
std::string host_of(std::string_view url);

}  // namespace gpuidx
