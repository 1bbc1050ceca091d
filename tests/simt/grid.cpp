// Runs a kernel's blocks one after another, and a block's threads as fibers.
#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <numeric>
#include <random>
#include <vector>

#include "tests/simt/emulator.h"
#include "tests/simt/fiber.h"

namespace simt {
namespace {

constexpr unsigned kWarpLanes = 32;

// Threads that have been let go may reach the next meeting before others have left this one, so
// what belongs to a meeting comes in two copies that take turns.
struct Meeting {
  unsigned waiting = 0;
  unsigned turn = 0;
  std::array<char, 2> order{};
};

struct Warp {
  Meeting meeting;
  std::array<std::array<std::uint64_t, kWarpLanes>, 2> values{};
};

struct Block {
  const std::function<void()>* kernel = nullptr;
  void* shared = nullptr;
  std::array<unsigned, kMaxThreads> ready{};  // a ring
  unsigned first_ready = 0;
  unsigned ready_count = 0;
  unsigned finished = 0;
  Meeting barrier;
  unsigned barrier_line = 0;
  std::array<Warp, kMaxThreads / kWarpLanes> warps;
  char start_order = 0;
  char end_order = 0;
};

Schedule current_schedule = Schedule::kForward;
std::minstd_rand generator;
std::deque<Fiber> fibers;
Block block;

unsigned& ready_at(unsigned i) { return block.ready[(block.first_ready + i) % kMaxThreads]; }

void make_ready(unsigned first, unsigned count) {
  for (unsigned i = 0; i < count; ++i) ready_at(block.ready_count++) = first + i;
}

unsigned take_ready() {
  if (current_schedule == Schedule::kReverse) return ready_at(--block.ready_count);
  if (current_schedule == Schedule::kRandom) {
    std::swap(ready_at(0), ready_at(random_below(block.ready_count)));
  }
  const unsigned thread = ready_at(0);
  ++block.first_ready;
  --block.ready_count;
  return thread;
}

void meet(Meeting& meeting, unsigned first, unsigned count, bool orders_memory) {
  char* order = &meeting.order[meeting.turn];
  if (orders_memory) publish(order);
  if (++meeting.waiting == count) {
    meeting.waiting = 0;
    meeting.turn ^= 1;
    make_ready(first, count);
  }
  fibers[threadIdx.x].yield();
  if (orders_memory) observe(order);
}

[[noreturn]] void run_threads() {
  for (;;) {
    observe(&block.start_order);
    (*block.kernel)();
    publish(&block.end_order);
    ++block.finished;
    fibers[threadIdx.x].yield();
  }
}

void run_block(unsigned threads) {
  block.finished = 0;
  make_ready(0, threads);
  publish(&block.start_order);
  while (block.ready_count > 0) {
    threadIdx.x = take_ready();
    fibers[threadIdx.x].resume();
  }
  observe(&block.end_order);
  if (block.finished != threads) fault("threads wait for others that never come");
}

}  // namespace

void set_schedule(Schedule schedule, std::uint32_t seed) {
  current_schedule = schedule;
  generator.seed(seed);
}

Schedule schedule() { return current_schedule; }

std::size_t random_below(std::size_t limit) { return generator() % limit; }

void fault(const char* what) {
  std::fprintf(stderr, "simt: %s (block %u, thread %u)\n", what, blockIdx.x, threadIdx.x);
  std::abort();
}

void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes,
              const std::function<void()>& kernel) {
  while (fibers.size() < threads) fibers.emplace_back(run_threads);
  std::vector<unsigned> order(blocks);
  std::iota(order.begin(), order.end(), 0U);
  if (current_schedule == Schedule::kReverse) std::ranges::reverse(order);
  if (current_schedule == Schedule::kRandom) std::ranges::shuffle(order, generator);

  std::vector<std::uint8_t> shared(shared_bytes);
  gridDim = dim3(blocks);
  blockDim = dim3(threads);
  block.kernel = &kernel;
  block.shared = shared.data();
  for (const unsigned index : order) {
    std::ranges::fill(shared, kPoison);
    blockIdx.x = index;
    run_block(threads);
  }
}

void* shared_memory() { return block.shared; }

void wait_for_block(unsigned line) {
  if (block.barrier.waiting > 0 && line != block.barrier_line) {
    fault("threads wait at different barriers");
  }
  block.barrier_line = line;
  meet(block.barrier, 0, blockDim.x, true);
}

void maybe_switch() {
  if (current_schedule != Schedule::kRandom) return;
  make_ready(threadIdx.x, 1);
  fibers[threadIdx.x].yield();
}

const std::uint64_t* exchange_in_warp(std::uint64_t value, bool orders_memory) {
  Warp& warp = block.warps[threadIdx.x / kWarpLanes];
  auto& values = warp.values[warp.meeting.turn];
  values[threadIdx.x % kWarpLanes] = value;
  meet(warp.meeting, threadIdx.x / kWarpLanes * kWarpLanes, kWarpLanes, orders_memory);
  return values.data();
}

}  // namespace simt
