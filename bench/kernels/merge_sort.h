#pragma once

#include "kernels/cuda/sort.h"

namespace gpuidx::bench {

// CUB's stable merge sort, in place: the alternative that PairSorter's radix sort is timed against.
void merge_sort(GPUIDX_SIMT::Stream& stream, const GPUIDX_SIMT::Pairs& pairs);

}  // namespace gpuidx::bench
