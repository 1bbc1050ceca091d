// The token stream goes to the device as it is stored, and only tallies come back:
//
//   unpack   a warp a document turns its entries into symbols, without the line ends
//   walk     a thread a chunk runs the automaton, from far enough back to know the true state
//   tally    a block a document counts the matches, and stamps the phrases that it has seen there
#include <algorithm>
#include <vector>

#include "kernels/common/byte_reader.h"
#include "kernels/cuda/kernel.h"
#include "kernels/cuda/phrase_scanner.h"
#include "kernels/cuda/warp.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

constexpr std::uint32_t kTallyThreads = 128;
constexpr std::uint32_t kFirsts = PhraseTally::kFirsts;

using Bytes = DeviceSpan<const std::uint8_t>;

// Takes a byte only when it needs one. Past the end it gives zeros.
class BitSource {
 public:
  __device__ BitSource(Bytes bytes, std::uint32_t at) : bytes_(bytes), at_(at) {}

  __device__ std::uint32_t take(std::uint32_t width) {
    for (; held_ < width; held_ += 8, ++at_) {
      if (at_ < bytes_.size()) bits_ |= std::uint64_t{bytes_[at_]} << held_;
    }
    const auto value = static_cast<std::uint32_t>(bits_) & ((1U << width) - 1);
    bits_ >>= width;
    held_ -= width;
    return value;
  }

 private:
  Bytes bytes_;
  std::uint32_t at_;
  std::uint32_t held_ = 0;
  std::uint64_t bits_ = 0;
};

// The warp's lanes each take a few entries of every block. `symbols` has room for the entries and
// one more. False, in some lane, if the bytes are malformed.
__device__ bool unpack_document(Bytes bytes, ConstNumbers symbol_of, Numbers symbols) {
  constexpr std::uint32_t kLaneEntries = kStreamBlock / kWarpLanes;
  const std::uint32_t first = warp_lane() * kLaneEntries;
  bool is_sound = true;
  std::uint32_t size = 0;
  std::uint32_t at = 0;
  for (std::uint32_t left = symbols.size() - 1; left > 0; left -= min(left, kStreamBlock)) {
    const std::uint32_t entries = min(left, kStreamBlock);
    BitSource classes(bytes, at + bytes_for_bits(first * kSizeClassBits));
    std::uint32_t size_classes[kLaneEntries];
    std::uint32_t bits = 0;
#pragma unroll
    for (std::uint32_t i = 0; i < kLaneEntries; ++i) {
      size_classes[i] = first + i < entries ? classes.take(kSizeClassBits) : 0;
      bits += class_width(size_classes[i]);
    }
    at += bytes_for_bits(entries * kSizeClassBits);
    const WarpSums bit_sums = sum_over_lanes(bits);
    BitSource offsets(bytes, at + bit_sums.before / 8);
    offsets.take(bit_sums.before % 8);
    at += bytes_for_bits(bit_sums.total);

    TermId ids[kLaneEntries];  // those past the block's end come out as line ends
    std::uint32_t kept = 0;
#pragma unroll
    for (std::uint32_t i = 0; i < kLaneEntries; ++i) {
      ids[i] = class_base(size_classes[i]) + offsets.take(class_width(size_classes[i]));
      is_sound = is_sound && ids[i] < symbol_of.size();
      kept += ids[i] != kLineEnd ? 1 : 0;
    }
    const WarpSums kept_sums = sum_over_lanes(kept);
    std::uint32_t place = size + kept_sums.before;
#pragma unroll
    for (const TermId id : ids) {
      if (id != kLineEnd) symbols[place++] = is_sound ? symbol_of[id] : kNoSymbol;
    }
    size += kept_sums.total;
  }
  for (size += warp_lane(); size < symbols.size(); size += kWarpLanes) symbols[size] = kNoSymbol;
  return is_sound && at <= bytes.size();
}

__global__ void unpack_kernel(Bytes stream, ConstNumbers byte_starts, ConstNumbers symbol_of,
                              ConstNumbers starts, Numbers symbols, Numbers faults) {
  const std::uint32_t i = blockIdx.x;
  const Bytes bytes = stream.slice(byte_starts[i], byte_starts[i + 1]);
  if (!unpack_document(bytes, symbol_of, symbols.slice(starts[i], starts[i + 1]))) {
    atomicAdd(&faults[0], 1U);
  }
}

__global__ void walk_kernel(PhraseAutomaton automaton, ConstNumbers symbols, std::uint32_t chunk,
                            Numbers matches) {
  if (thread_index() >= divide_up(symbols.size(), chunk)) return;
  const std::uint32_t begin = thread_index() * chunk;
  const std::uint32_t end = min(begin + chunk, symbols.size());
  PhraseState state = kNoSymbol;
  for (std::uint32_t at = begin - min(begin, automaton.longest - 1); at < end; ++at) {
    state = automaton.advance(state, symbols[at]);
    if (at >= begin) matches[at] = automaton.nodes[state].match;
  }
}

// Keeps the smallest of all the documents offered, which differ, in order. Each place passes the
// larger of two values on to the next.
__device__ void offer_first(PhraseTally& tally, std::uint32_t document) {
  if (document > load_relaxed(tally.firsts[kFirsts - 1])) return;
  for (std::uint32_t& first : tally.firsts) {
    const std::uint32_t before = atomicMin(&first, document);
    document = before > document ? before : document;
  }
}

// The thread that stamps a phrase goes on to its endings, so any other may stop there.
__global__ void tally_kernel(PhraseAutomaton automaton, ConstNumbers matches, ConstNumbers starts,
                             std::uint32_t first_document, Numbers all_stamps,
                             DeviceSpan<PhraseTally> tallies) {
  const Numbers stamps =
      all_stamps.slice(blockIdx.x * automaton.phrases, (blockIdx.x + 1) * automaton.phrases);
  for (std::uint32_t i = blockIdx.x; i + 1 < starts.size(); i += gridDim.x) {
    const std::uint32_t document = first_document + i;
    for (std::uint32_t at = starts[i] + threadIdx.x; at < starts[i + 1]; at += blockDim.x) {
      PhraseId match = matches[at];
      if (match != kNoPhrase) atomicAdd(&tallies[match].as_longest, 1U);
      for (; match != kNoPhrase; match = automaton.shorter[match]) {
        if (atomicExch(&stamps[match], document) == document) break;
        atomicAdd(&tallies[match].documents, 1U);
        offer_first(tallies[match], document);
      }
    }
    __syncthreads();
  }
}

__global__ void clear_kernel(DeviceSpan<PhraseTally> tallies) {
  if (thread_index() < tallies.size()) tallies[thread_index()] = {0, 0, {~0U, ~0U, ~0U}};
}

Grid a_thread_each(std::uint32_t items) { return {divide_up(items, kLoopThreads), kLoopThreads}; }

class CudaPhraseScanner final : public PhraseScanner {
 public:
  CudaPhraseScanner(const PhraseAutomaton& automaton, int ordinal, const PhraseScanTuning& tuning)
      : automaton_(automaton), ordinal_(ordinal), tuning_(tuning) {
    const std::span nodes(automaton.nodes, automaton.symbols + automaton.places);
    automaton_.nodes = stream_.upload(nodes, nodes_).data();
    automaton_.shorter = stream_.upload({automaton.shorter, automaton.phrases}, shorter_).data();
    stream_.synchronize();
  }

  ~CudaPhraseScanner() override { cudaSetDevice(ordinal_); }

  void start(std::span<const Symbol> symbol_of) override {
    select_device();
    stream_.upload(symbol_of, symbol_of_);
    stream_.zeroed(faults_, 1);
    stream_.fill_bytes(stamps_.reset(tuning_.tally_blocks * automaton_.phrases), 0xFF);
    launch(stream_, a_thread_each(automaton_.phrases), clear_kernel,
           tallies_.reset(automaton_.phrases));
    documents_ = 0;
  }

  void add(std::span<const PackedDocument> documents, std::string_view stream) override {
    ByteReader in(stream);
    for (const PackedDocument& document : documents) {
      const std::string_view bytes = in.bytes(document.stream_bytes);
      batch_bytes_.insert(batch_bytes_.end(), bytes.begin(), bytes.end());
      batch_byte_starts_.push_back(batch_bytes_.size());
      batch_starts_.push_back(batch_starts_.back() + document.entries + 1);
      if (batch_starts_.back() >= tuning_.batch_entries) run_batch();
    }
  }

  std::span<const PhraseTally> finish() override {
    run_batch();
    const std::span<const PhraseTally> tallies = stream_.download(tallies_.span(), results_);
    if (stream_.read_last(faults_.span()) != 0) throw MalformedData();
    return tallies;
  }

 private:
  void select_device() const { check(cudaSetDevice(ordinal_), "be selected"); }

  // The host gathers the next batch while the kernels run.
  void run_batch() {
    select_device();
    const std::uint32_t documents = batch_starts_.size() - 1;
    if (documents == 0) return;
    const std::uint32_t entries = batch_starts_.back();
    stream_.synchronize();
    const Bytes bytes = stream_.upload(batch_bytes_, bytes_);
    const ConstNumbers byte_starts = stream_.upload(batch_byte_starts_, byte_starts_);
    const ConstNumbers starts = stream_.upload(batch_starts_, starts_);
    stream_.synchronize();
    batch_bytes_.clear();
    batch_byte_starts_.resize(1);
    batch_starts_.resize(1);

    const Numbers symbols = symbols_.reset(entries);
    const Numbers matches = matches_.reset(entries);
    const std::uint32_t chunk = std::max(tuning_.chunk_entries, automaton_.longest);
    launch(stream_, {documents, kWarpLanes}, unpack_kernel, bytes, byte_starts, symbol_of_.span(),
           starts, symbols, faults_.span());
    launch(stream_, a_thread_each(divide_up(entries, chunk)), walk_kernel, automaton_, symbols,
           chunk, matches);
    launch(stream_, {std::min(documents, tuning_.tally_blocks), kTallyThreads}, tally_kernel,
           automaton_, matches, starts, documents_, stamps_.span(), tallies_.span());
    documents_ += documents;
  }

  PhraseAutomaton automaton_;  // of device memory
  int ordinal_;
  PhraseScanTuning tuning_;
  std::uint32_t documents_ = 0;
  std::vector<std::uint8_t> batch_bytes_;
  std::vector<std::uint32_t> batch_byte_starts_{0};
  std::vector<std::uint32_t> batch_starts_{0};
  DeviceArray<PhraseNode> nodes_;
  DeviceArray<PhraseId> shorter_;
  DeviceArray<Symbol> symbol_of_;
  DeviceArray<std::uint8_t> bytes_;
  DeviceArray<std::uint32_t> byte_starts_;
  DeviceArray<std::uint32_t> starts_;
  DeviceArray<Symbol> symbols_;
  DeviceArray<PhraseId> matches_;
  DeviceArray<std::uint32_t> stamps_;
  DeviceArray<std::uint32_t> faults_;
  DeviceArray<PhraseTally> tallies_;
  PinnedArray<PhraseTally> results_;
  Stream stream_;
};

}  // namespace

std::unique_ptr<PhraseScanner> make_phrase_scanner(const PhraseAutomaton& automaton, int ordinal,
                                                   const PhraseScanTuning& tuning) {
  check(cudaSetDevice(ordinal), "be selected");
  return std::make_unique<CudaPhraseScanner>(automaton, ordinal, tuning);
}

}  // namespace gpuidx::GPUIDX_SIMT
