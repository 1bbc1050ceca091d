#include "engine/query/loaded_table.h"

#include <ranges>

#include "storage/blob.h"

namespace gpuidx {
namespace {

constexpr std::size_t kUsualTermBytes = 16;  // with its counts and its place
constexpr std::size_t kHugePage = std::size_t{2} << 20;

}  // namespace

LoadedValues::LoadedValues(std::size_t expected)
    : bytes_(expected + kBitSlack), expected_(expected) {}

// From half a huge page on, the array is made of whole ones.
std::size_t LoadedValues::bytes_for(std::size_t size) {
  return size + kBitSlack <= kHugePage / 2 ? size : (size / kHugePage + 1) * kHugePage;
}

void LoadedValues::append(std::string_view value) {
  value.copy(bytes_.reserve(size_ + value.size() + kBitSlack) + size_, value.size());
  size_ += value.size();
}

LoadedValues load_blob(const Table& pages, std::size_t expected) {
  LoadedValues blob(expected);
  TableCursor page = pages.cursor(Access::kLoad);
  for (bool more = page.seek(""); more; more = page.next()) {
    const bool follows =
        blob.size() % kPageBytes == 0 && page.key() == number_key(blob.size() / kPageBytes);
    if (!follows) throw MalformedData();
    blob.append(page.value());
  }
  return blob;
}

LoadedTerms::LoadedTerms(const TermTable& terms)
    : layout_(terms.layout), blocks_(terms.size * kUsualTermBytes) {
  TableCursor block = terms.table.cursor(Access::kLoad);
  for (bool more = block.seek(""); more; more = block.next()) {
    last_terms_.push_back(block.key());
    blocks_.append(block.value());
    starts_.push_back(blocks_.size());
  }
}

std::size_t LoadedTerms::bytes_for(std::uint64_t terms) {
  return LoadedValues::bytes_for(terms * kUsualTermBytes) + terms;
}

std::size_t LoadedTerms::bytes() const {
  return blocks_.bytes() + last_terms_.bytes.capacity() +
         starts_.capacity() * (sizeof(std::size_t) + sizeof(std::uint32_t));
}

std::optional<StoredTerm> LoadedTerms::find(std::string_view term) const {
  const auto numbers = std::views::iota(0U, last_terms_.size());
  const auto found = std::ranges::lower_bound(numbers, term, {},
                                              [this](std::uint32_t i) { return last_terms_[i]; });
  if (found == numbers.end()) return std::nullopt;
  TermBlock block(layout_);
  block.open(blocks_.read(starts_[*found], starts_[*found + 1] - starts_[*found]));
  block.read_up_to(term);
  if (block.term() != term) return std::nullopt;
  return StoredTerm{block.place(), block.counts()};
}

}  // namespace gpuidx
