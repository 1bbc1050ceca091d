// Turns a stream of spellings into a stream of terms, with ids by falling count.
#pragma once

#include <cstdint>

#include "kernels/common/stream_codec.h"
#include "kernels/cuda/runtime.h"
#include "kernels/cuda/sort.h"

namespace gpuidx::GPUIDX_SIMT {

// A term's place is its index in the dictionary.
struct Terms {
  DeviceSpan<const TermId> ids;            // for each place
  ConstNumbers counts;                     // for each place
  DeviceSpan<const std::uint8_t> is_stop;  // for each place
  ConstNumbers gaps;                       // one number: how many entries are kGap
};

class TermNumbering {
 public:
  // `entries` come as SpellingTable writes them. The result lasts until the next call.
  Terms renumber(Stream& stream, PairSorter& sorter, const Lexicon& lexicon, std::uint32_t replicas,
                 DeviceSpan<TermId> entries);

 private:
  DeviceArray<std::uint32_t> term_of_;
  DeviceArray<std::uint8_t> is_stop_;
  DeviceArray<std::uint32_t> counts_;
  DeviceArray<std::uint32_t> histogram_;
  DeviceArray<TermId> draft_ids_;
  DeviceArray<TermId> ids_;
  DeviceArray<TermId> map_;
};

}  // namespace gpuidx::GPUIDX_SIMT
