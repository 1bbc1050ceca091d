#include "storage/document_names.h"

#include <utility>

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

const DocumentName& NameReader::read(DocId document) {
  const DocId first = document - document % kNamesPerBlock;
  DocId next = std::exchange(next_, 0);
  if (next <= first || next > document) {
    in_ = ByteReader(blocks_.get(number_key(document / kNamesPerBlock)));
    name_ = {};
    next = first;
  }
  for (; next <= document; ++next) {
    read_front_coded(in_, name_.id);
    read_front_coded(in_, name_.url);
    name_.offset += in_.varint();
    name_.number += in_.varint();
  }
  next_ = next;
  return name_;
}

}  // namespace gpuidx
