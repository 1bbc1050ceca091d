#pragma once

// Marks a function that the CPU path and the CUDA kernels both compile.
#ifdef __CUDACC__
#define GPUIDX_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define GPUIDX_HOST_DEVICE [[gnu::always_inline]] inline
#endif
