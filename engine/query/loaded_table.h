// Parts of an index, copied into memory as they are stored. That takes half a nanosecond a byte,
// and a look-up then takes a tenth of the time that RocksDB does.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/common/string_list.h"
#include "kernels/cpu/huge_array.h"
#include "storage/term_table.h"

namespace gpuidx {

// A table's values, back to back.
class LoadedValues {
 public:
  // `expected` is a guess at their bytes.
  explicit LoadedValues(std::size_t expected);

  // The memory that so many bytes of values take.
  static std::size_t bytes_for(std::size_t size);
  std::size_t bytes() const { return bytes_for(std::max(expected_, size_)); }

  std::size_t size() const { return size_; }
  void append(std::string_view value);

  // kBitSlack bytes past the view are readable. Throws MalformedData if it would pass the end.
  std::string_view read(std::uint64_t offset, std::uint64_t size) const {
    if (offset > size_ || size > size_ - offset) throw MalformedData();
    return {bytes_.data() + offset, size};
  }

 private:
  HugeArray<char> bytes_;
  std::size_t expected_;
  std::size_t size_ = 0;
};

LoadedValues load_blob(const Table& pages, std::size_t expected);

struct StoredTerm {
  TermPlace place;
  TermCounts counts;
};

class LoadedTerms {
 public:
  explicit LoadedTerms(const TermTable& terms);

  // An estimate, for ordinary text.
  static std::size_t bytes_for(std::uint64_t terms);
  std::size_t bytes() const;

  std::optional<StoredTerm> find(std::string_view term) const;

 private:
  TermLayout layout_;
  LoadedValues blocks_;
  StringList last_terms_;               // of each block
  std::vector<std::size_t> starts_{0};  // of each block, then of the end
};

}  // namespace gpuidx
