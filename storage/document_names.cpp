#include "storage/document_names.h"

#include "kernels/common/byte_reader.h"
#include "storage/blob.h"

namespace gpuidx {
namespace {

void read_front_coded(ByteReader& in, std::string& text) {
  const std::uint64_t shared = in.varint();
  if (shared > text.size()) throw MalformedData();
  text.erase(shared).append(in.string());
}

}  // namespace

void NameWriter::add(std::string_view id, std::string_view url, std::uint64_t offset,
                     std::uint64_t number) {
  if (count_++ % kNamesPerBlock == 0) {
    block_starts_.push_back(blocks_.size());
    previous_ = {};
  }
  blocks_.front_coded(id, previous_.id);
  blocks_.front_coded(url, previous_.url);
  blocks_.varint(offset - previous_.offset);
  blocks_.varint(number - previous_.number);
  previous_.id = id;
  previous_.url = url;
  previous_.offset = offset;
  previous_.number = number;
}

void NameWriter::write(TableWriter& out, const std::string& prefix) const {
  for (std::uint32_t block = 0; block < block_starts_.size(); ++block) {
    const std::size_t begin = block_starts_[block];
    const std::size_t end = block + 1 < block_starts_.size() ? block_starts_[block + 1] : bytes();
    out.add(prefix + number_key(block), blocks_.view().substr(begin, end - begin));
  }
}

void NameWriter::clear() {
  blocks_.clear();
  block_starts_.clear();
  count_ = 0;
}

DocumentName read_name(TableCursor& blocks, DocId document) {
  ByteReader in(blocks.get(number_key(document / kNamesPerBlock)));
  DocumentName name;
  for (std::uint32_t i = 0; i <= document % kNamesPerBlock; ++i) {
    read_front_coded(in, name.id);
    read_front_coded(in, name.url);
    name.offset += in.varint();
    name.number += in.varint();
  }
  return name;
}

}  // namespace gpuidx
