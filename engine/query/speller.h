#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/output.h"
#include "kernels/common/string_list.h"
#include "storage/term_table.h"

namespace gpuidx {

// Some of a segment's ids, which are then numbered in their order. The markers are always in it.
class IdSet {
 public:
  explicit IdSet(std::uint32_t terms) : groups_((kFirstTerm + terms) / kGroupSize + 1) {
    add(std::array{kLineEnd, kGap});
  }

  std::uint32_t size() const { return size_; }
  std::uint64_t bytes() const { return groups_.size() * sizeof(Group); }
  bool contains(TermId id) const { return (groups_[id / kGroupSize].bits & bit_of(id)) != 0; }

  void add(std::span<const TermId> ids);

  // It must follow the last add(), and come before the first number_of().
  void number();

  std::uint32_t number_of(TermId id) const {
    const Group& group = groups_[id / kGroupSize];
    return group.before + std::popcount(group.bits & (bit_of(id) - 1));
  }

 private:
  static constexpr std::uint32_t kGroupSize = 32;

  struct Group {
    std::uint32_t bits;
    std::uint32_t before;
  };

  static std::uint32_t bit_of(TermId id) { return 1U << id % kGroupSize; }

  std::vector<Group> groups_;
  std::uint32_t size_ = 0;
};

// Turns a segment's ids back into text. Nearly every term lies whole in its slot, so that it costs
// one cache miss at most, and one copy of a fixed size.
class Speller {
 public:
  static constexpr std::uint64_t kUsualBytesPerTerm = 20;

  // For every id, or `only` for some.
  explicit Speller(const TermTable& terms, std::optional<IdSet> only = {});

  std::uint64_t bytes() const;

  // A line of terms, with a space between each two, for each line of a document that has any.
  void write(std::span<const TermId> entries, Output& out) const;

 private:
  static constexpr std::uint8_t kLong = 255;

  struct alignas(16) Slot {
    std::array<char, 15> text;  // and a space; or for kLong, its number among the long terms
    std::uint8_t size;
  };

  std::uint32_t place_of(TermId id) const { return only_ ? only_->number_of(id) : id; }
  Slot slot_for(std::string_view term);
  std::string_view long_term(const Slot& slot) const;

  std::optional<IdSet> only_;
  std::vector<Slot> slots_;
  StringList long_terms_;
};

}  // namespace gpuidx
