// Timings of the CUDA path's parts. They print tables to standard output.
#pragma once

#include "bench/kernels/sample.h"
#include "kernels/gpu.h"

namespace gpuidx::bench {

// One inverter, waiting after each stage.
void time_stages(const Sample& sample, const Gpu& gpu);

// One inverter, overlapped as usual, with each size of chunk and of sorted block.
void time_tunings(const Sample& sample, const Gpu& gpu);

// Each number of replicas, on ids that are uniform, Zipf-distributed and all the same.
void time_histogram(const Gpu& gpu);
void time_sorts(const Gpu& gpu);

}  // namespace gpuidx::bench
