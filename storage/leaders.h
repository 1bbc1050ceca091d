#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "storage/term_table.h"

namespace gpuidx {

// A tier's most frequent terms, so that `top` need not read the rest.
struct Leaders {
  static constexpr std::size_t kMost = 1024;

  std::uint64_t floor = 0;  // these are all the terms with a larger count
  std::map<std::string, TermCounts> terms;

  // A term is offered once.
  void offer(std::string_view term, const TermCounts& counts) {
    if (counts.count <= floor) return;
    terms.emplace(term, counts);
    if (terms.size() > kMost) halve();
  }

  // Takes in the leaders of other terms.
  void join(const Leaders& other);

 private:
  void halve();
  void raise_floor(std::uint64_t count);
};

}  // namespace gpuidx
