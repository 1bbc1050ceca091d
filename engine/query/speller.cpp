#include "engine/query/speller.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpuidx {

void IdSet::add(std::span<const TermId> ids) {
  for (const TermId id : ids) {
    size_ += contains(id) ? 0 : 1;
    groups_[id / kGroupSize].bits |= bit_of(id);
  }
}

void IdSet::number() {
  std::uint32_t before = 0;
  for (Group& group : groups_) {
    group.before = before;
    before += std::popcount(group.bits);
  }
}

Speller::Speller(const TermTable& terms, std::optional<IdSet> only)
    : only_(std::move(only)), slots_(only_ ? only_->size() : kFirstTerm + terms.size) {
  if (only_) only_->number();
  TermCursor cursor(terms, Access::kScan);
  for (bool more = cursor.seek(""); more; more = cursor.next()) {
    const TermId id = cursor.place().id;
    if (id < kFirstTerm || id >= kFirstTerm + terms.size) throw MalformedData();
    if (!only_ || only_->contains(id)) slots_[place_of(id)] = slot_for(cursor.term());
  }
}

std::uint64_t Speller::bytes() const {
  return (only_ ? only_->bytes() : 0) + slots_.size() * sizeof(Slot) +
         long_terms_.bytes.capacity() + long_terms_.offsets.capacity() * sizeof(std::uint32_t);
}

// Each term is followed by a space, which the end of its line turns into a line feed.
void Speller::write(std::span<const TermId> entries, Output& out) const {
  constexpr std::size_t kFull = 4096;
  std::array<char, 1 + kFull + kMaxTermBytes + sizeof(Slot)> buffer;
  char* const begin = buffer.data() + 1;  // after a place for a line of no terms to overwrite
  char* at = begin;
  for (const TermId id : entries) {
    if (at >= begin + kFull && id >= kFirstTerm) [[unlikely]] {
      out << std::string_view(begin, at);
      at = begin;
    }
    const Slot& slot = slots_[place_of(id)];
    at[id == kLineEnd ? -1 : 0] = '\n';
    if (slot.size == kLong) [[unlikely]] {
      at = std::ranges::copy(long_term(slot), at).out;
      *at++ = ' ';
    } else {
      std::memcpy(at, &slot, sizeof slot);
      at += slot.size;
    }
  }
  out << std::string_view(begin, at);
}

// The term is a cursor's, so a slot's worth of it can be read.
Speller::Slot Speller::slot_for(std::string_view term) {
  Slot slot{.text = {}, .size = kLong};
  if (term.size() < slot.text.size()) {
    std::copy_n(term.begin(), slot.text.size(), slot.text.begin());
    slot.text[term.size()] = ' ';
    slot.size = term.size() + 1;
  } else {
    const std::uint32_t number = long_terms_.size();
    std::memcpy(slot.text.data(), &number, sizeof number);
    long_terms_.push_back(term);
  }
  return slot;
}

std::string_view Speller::long_term(const Slot& slot) const {
  std::uint32_t number = 0;
  std::memcpy(&number, slot.text.data(), sizeof number);
  return long_terms_[number];
}

}  // namespace gpuidx
