// Parts of an index, copied into memory as they are stored. That takes half a nanosecond a byte,
// and a look-up then takes a tenth of the time that RocksDB does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/query/cache_budget.h"
#include "kernels/common/string_list.h"
#include "kernels/cpu/huge_array.h"
#include "storage/term_table.h"

namespace gpuidx {

// A table's values, back to back. They are charged to the budget for as long as they last.
class LoadedValues {
 public:
  explicit LoadedValues(CacheBudget& budget) : allowance_(budget) {}

  // Each is false, and changes nothing, if the budget lacks the room.
  [[nodiscard]] bool reserve(std::size_t size);
  [[nodiscard]] bool append(std::string_view value);

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return allowance_.bytes(); }

  // kBitSlack bytes past the view are readable. Throws MalformedData if it would pass the end.
  std::string_view read(std::uint64_t offset, std::uint64_t size) const {
    if (offset > size_ || size > size_ - offset) throw MalformedData();
    return {bytes_.data() + offset, size};
  }

 private:
  Allowance allowance_;
  HugeArray<char> bytes_;
  std::size_t size_ = 0;
};

// Nothing if the budget lacks the room. `expected` is a guess at the bytes.
std::optional<LoadedValues> load_blob(const Table& pages, std::size_t expected,
                                      CacheBudget& budget);

struct StoredTerm {
  TermPlace place;
  TermCounts counts;
};

class LoadedTerms {
 public:
  // Nothing if the budget lacks the room.
  static std::optional<LoadedTerms> load(const TermTable& terms, CacheBudget& budget);

  std::optional<StoredTerm> find(std::string_view term) const;

 private:
  LoadedTerms(TermLayout layout, CacheBudget& budget)
      : layout_(layout), blocks_(budget), allowance_(budget) {}

  TermLayout layout_;
  LoadedValues blocks_;
  Allowance allowance_;                 // for the next two
  StringList last_terms_;               // of each block
  std::vector<std::size_t> starts_{0};  // of each block, then of the end
};

}  // namespace gpuidx
