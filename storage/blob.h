// A byte string of any length, cut into values of kPageBytes. A page's key is its number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/record_codec.h"
#include "storage/table.h"

namespace gpuidx {

inline constexpr std::size_t kPageBytes = 8192;

// Four bytes, big-endian, so that keys sort as their numbers do.
std::string number_key(std::uint32_t number);

void write_blob(TableWriter& out, std::string_view prefix, std::string_view bytes);

class BlobReader {
 public:
  BlobReader(const Table& pages, Access access) : cursor_(pages.cursor(access)) {}

  // The view lasts until the next call, and kBitSlack bytes past it are readable.
  std::string_view read(std::uint64_t offset, std::size_t size);

 private:
  std::string_view page(std::uint32_t number);

  TableCursor cursor_;
  std::optional<std::uint32_t> page_at_cursor_;
  std::string bytes_;
};

// Decodes a whole blob of `size` bytes.
template <class Record>
Record read_record(const Table& pages, std::size_t size) {
  return decoded<Record>(BlobReader(pages, Access::kScan).read(0, size));
}

}  // namespace gpuidx
