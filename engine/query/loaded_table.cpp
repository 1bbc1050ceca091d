#include "engine/query/loaded_table.h"

#include <ranges>

#include "storage/blob.h"

namespace gpuidx {
namespace {

constexpr std::size_t kUsualTermBytes = 16;                  // with its counts and its place
constexpr std::size_t kMostKeyBytes = std::size_t{1} << 31;  // within a StringList's limit

}  // namespace

bool LoadedValues::reserve(std::size_t size) {
  if (!allowance_.try_to_reach(HugeArray<char>::bytes_for(size + kBitSlack))) return false;
  bytes_.reserve(size + kBitSlack);
  return true;
}

bool LoadedValues::append(std::string_view value) {
  if (!reserve(size_ + value.size())) return false;
  size_ += value.copy(&bytes_[size_], value.size());
  return true;
}

std::optional<LoadedValues> load_blob(const Table& pages, std::size_t expected,
                                      CacheBudget& budget) {
  LoadedValues blob(budget);
  if (!blob.reserve(expected)) return std::nullopt;
  TableCursor page = pages.cursor(Access::kLoad);
  for (bool more = page.seek(""); more; more = page.next()) {
    const bool follows =
        blob.size() % kPageBytes == 0 && page.key() == number_key(blob.size() / kPageBytes);
    if (!follows) throw MalformedData();
    if (!blob.append(page.value())) return std::nullopt;
  }
  return blob;
}

std::optional<LoadedTerms> LoadedTerms::load(const TermTable& terms, CacheBudget& budget) {
  LoadedTerms loaded(terms.layout, budget);
  if (!loaded.blocks_.reserve(terms.size * kUsualTermBytes)) return std::nullopt;
  TableCursor block = terms.table.cursor(Access::kLoad);
  for (bool more = block.seek(""); more; more = block.next()) {
    if (!loaded.blocks_.append(block.value())) return std::nullopt;
    loaded.last_terms_.push_back(block.key());
    loaded.starts_.push_back(loaded.blocks_.size());
    const std::size_t bytes =
        loaded.last_terms_.bytes.capacity() +
        loaded.starts_.capacity() * (sizeof(std::size_t) + sizeof(std::uint32_t));
    if (bytes > kMostKeyBytes || !loaded.allowance_.try_to_reach(bytes)) return std::nullopt;
  }
  return loaded;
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
