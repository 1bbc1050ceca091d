// What an index remembers of each input.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gpuidx {

using Hash128 = std::array<std::uint64_t, 2>;
using CountsByReason = std::map<std::string, std::uint64_t>;

// A place where text was lost.
struct Damage {
  std::uint64_t offset = 0;  // in the decoded input
  std::string message;       // the place and the cause, without the file's name

  auto operator<=>(const Damage&) const = default;
};

// What became of some records: `read` is always `indexed` plus all of `skipped`.
struct InputAccount {
  static constexpr std::size_t kDamageKept = 10;

  std::uint64_t read = 0;
  std::uint64_t indexed = 0;
  CountsByReason skipped;
  CountsByReason repaired;     // faults that cost no record, such as a wrong Content-Length
  std::uint64_t damaged = 0;   // places where text was lost
  std::vector<Damage> damage;  // the first kDamageKept of them

  // The sum is the same in any order.
  InputAccount& operator+=(const InputAccount& other) {
    read += other.read;
    indexed += other.indexed;
    damaged += other.damaged;
    for (const auto& [reason, count] : other.skipped) skipped[reason] += count;
    for (const auto& [reason, count] : other.repaired) repaired[reason] += count;
    damage.insert(damage.end(), other.damage.begin(), other.damage.end());
    std::sort(damage.begin(), damage.end());
    damage.resize(std::min(damage.size(), kDamageKept));
    return *this;
  }

  bool operator==(const InputAccount&) const = default;
};

// A point between two records of an input, from which reading can go on.
struct InputPosition {
  std::uint64_t offset = 0;  // decoded bytes before it
  Hash128 hash{};            // of those bytes
  bool open_ended = false;   // only the end of the file closed the last record

  bool operator==(const InputPosition&) const = default;
};

struct InputRecord {
  std::uint64_t number = 0;  // its place in the order of documents
  std::string path;          // canonical, or "-" for standard input
  std::string name;          // the path as the user gave it, for documents with no id
  std::string options;       // the reading options, as flags
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // nanoseconds since 1970
  bool is_stream = false;     // a pipe
  bool finished = false;
  InputPosition position;
  InputAccount account;  // of all before `position`
  InputAccount tail;     // of what could not be read past it; forgotten if reading goes on

  InputAccount whole_account() const { return InputAccount(account) += tail; }

  bool operator==(const InputRecord&) const = default;
};

}  // namespace gpuidx
