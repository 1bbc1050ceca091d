#include "storage/blob.h"

#include "kernels/common/bit_io.h"
#include "kernels/common/byte_reader.h"

namespace gpuidx {

std::string number_key(std::uint32_t number) {
  const std::uint32_t big_endian = __builtin_bswap32(number);
  return {reinterpret_cast<const char*>(&big_endian), sizeof big_endian};
}

void write_blob(TableWriter& out, std::string_view prefix, std::string_view bytes) {
  std::string key(prefix);
  for (std::uint32_t page = 0; page * kPageBytes < bytes.size(); ++page) {
    key.resize(prefix.size());
    out.add(key.append(number_key(page)), bytes.substr(page * kPageBytes, kPageBytes));
  }
}

std::string_view BlobReader::read(std::uint64_t offset, std::size_t size) {
  bytes_.clear();
  while (bytes_.size() < size) {
    const std::uint64_t at = offset + bytes_.size();
    const std::string_view value = page(at / kPageBytes);
    if (at % kPageBytes >= value.size()) throw MalformedData();
    bytes_.append(value.substr(at % kPageBytes, size - bytes_.size()));
  }
  bytes_.append(kBitSlack, '\0');
  return {bytes_.data(), size};
}

std::string_view BlobReader::page(std::uint32_t number) {
  if (page_at_cursor_ == number) return cursor_.value();
  const bool is_next = number > 0 && page_at_cursor_ == number - 1;
  const std::string key = number_key(number);
  page_at_cursor_.reset();
  if (!is_next || !cursor_.next() || cursor_.key() != key) cursor_.get(key);
  page_at_cursor_ = number;
  return cursor_.value();
}

}  // namespace gpuidx
