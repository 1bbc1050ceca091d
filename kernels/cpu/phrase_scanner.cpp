// The stream is taken a batch at a time, in four loops: unpack, sift, walk the automaton, and
// tally.
//
// A step of the walk waits for a cache miss, so many lanes walk different chunks in turn, each
// fetching its next node meanwhile. A lane begins its chunk as if a document began there, and the
// few states that this gets wrong are mended afterwards.
#include "kernels/phrase_scanner.h"

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/common/stream_reader.h"
#include "kernels/cpu/pair_sieve.h"

namespace gpuidx {
namespace {

constexpr std::uint32_t kBatch = 1U << 14;
constexpr std::uint32_t kChunk = 256;
constexpr std::uint32_t kLanes = 16;
constexpr std::array kDocumentEnd{kNoSymbol, kNoSymbol};

class CpuPhraseScanner final : public PhraseScanner {
 public:
  explicit CpuPhraseScanner(const PhraseAutomaton& automaton)
      : automaton_(automaton),
        sieve_(automaton),
        counters_(automaton.phrases),
        tallies_(automaton.phrases) {}

  void start(std::span<const Symbol> symbol_of) override {
    symbol_of_ = symbol_of;
    documents_ = 0;
    for (PhraseId id = 0; id < counters_.size(); ++id) {
      counters_[id] = {.shorter = automaton_.shorter[id]};
    }
  }

  void add(std::span<const PackedDocument> documents, std::string_view stream) override {
    ByteReader streams(stream);
    for (const PackedDocument& document : documents) {
      ByteReader in(streams.bytes(document.stream_bytes));
      ++documents_;
      for (std::uint32_t left = document.entries; left > 0;) {
        const std::uint32_t entries = std::min(left, kStreamBlock);
        if (size_ + entries + kDocumentEnd.size() > kBatch) run_batch();
        unpack(in, entries);
        left -= entries;
      }
      if (document.entries == 0) continue;
      std::ranges::copy(kDocumentEnd, &symbols_[size_]);
      size_ += sieve_.sift({&symbols_[size_], kDocumentEnd.size()});
      close_piece();
    }
  }

  std::span<const PhraseTally> finish() override {
    run_batch();
    for (PhraseId id = 1; id < counters_.size(); ++id) {
      tallies_[id].as_longest = counters_[id].as_longest;
      tallies_[id].documents = counters_[id].documents;
    }
    return tallies_;
  }

 private:
  struct Counter {
    std::uint32_t as_longest = 0;
    std::uint32_t documents = 0;
    std::uint32_t last_document = 0;  // from 1
    PhraseId shorter = kNoPhrase;
  };

  // A document's share of the batch.
  struct Piece {
    std::uint32_t end;
    std::uint32_t document;  // from 1
  };

  struct Lane {
    std::uint64_t key;
    PhraseState home;
    std::uint32_t at;
    std::uint32_t end;
  };

  void close_piece() { pieces_.push_back({size_, documents_}); }

  void unpack(ByteReader& in, std::uint32_t entries) {
    std::array<TermId, kStreamBlock> block;
    const std::span ids(block.data(), entries);
    if (unpack_stream_block(in, ids) >= symbol_of_.size()) throw MalformedData();
    const Symbol* const symbol_of = symbol_of_.data();
    std::size_t size = size_;
    for (const TermId id : ids) {
      symbols_[size] = symbol_of[id];
      size += id != kLineEnd ? 1 : 0;
    }
    size_ += sieve_.sift({&symbols_[size_], size - size_});
  }

  void run_batch() {
    close_piece();
    walk();
    mend();
    std::uint32_t begin = 0;
    for (const Piece& piece : pieces_) {
      tally(std::span(states_).subspan(begin, piece.end - begin), piece.document);
      begin = piece.end;
    }
    pieces_.clear();
    size_ = 0;
  }

  void walk() {
    const PhraseAutomaton automaton = automaton_;
    const Symbol* const symbols = symbols_.data();
    PhraseState* const states = states_.data();
    const auto aim = [&](Lane& lane, PhraseState state) {
      lane.key = PhraseNode::key_of(state, symbols[lane.at]);
      lane.home = automaton.home_of(lane.key);
      __builtin_prefetch(automaton.nodes + lane.home);
      __builtin_prefetch(automaton.nodes + state);
    };
    std::uint32_t next_chunk = 0;
    const auto take_chunk = [&](Lane& lane) {
      if (next_chunk == size_) return false;
      lane.at = next_chunk;
      lane.end = next_chunk = std::min(next_chunk + kChunk, size_);
      aim(lane, kNoSymbol);
      return true;
    };

    std::array<Lane, kLanes> lanes;
    Lane* end = lanes.data();
    while (end != lanes.data() + kLanes && take_chunk(*end)) ++end;
    while (end != lanes.data()) {
      for (Lane* lane = lanes.data(); lane < end; ++lane) {
        const auto [state, took_symbol] = automaton.step(lane->key, lane->home);
        const std::uint32_t at = lane->at;
        states[at] = state;
        lane->at = at + static_cast<std::uint32_t>(took_symbol);
        if (lane->at != lane->end) [[likely]] {
          aim(*lane, state);
        } else if (!take_chunk(*lane)) {
          *lane = *--end;
        }
      }
    }
  }

  // Carries the true state into each chunk, until it meets the lane's.
  void mend() {
    for (std::uint32_t at = 0; at < size_; at += kChunk - at % kChunk) {
      PhraseState state = at == 0 ? carried_ : states_[at - 1];
      for (; at < size_; ++at) {
        state = automaton_.advance(state, symbols_[at]);
        if (state == states_[at]) break;
        states_[at] = state;
      }
    }
    if (size_ > 0) carried_ = states_[size_ - 1];
  }

  // Once a phrase has been seen in a document, so have all that it ends with.
  void tally(std::span<PhraseState> states, std::uint32_t document) {
    const PhraseNode* const nodes = automaton_.nodes;
    Counter* const counters = counters_.data();
    PhraseId* const matches = states.data();
    std::size_t size = 0;
    for (const PhraseState state : states) {
      const PhraseId match = nodes[state].match;
      matches[size] = match;
      size += match != kNoPhrase ? 1 : 0;
    }
    for (const PhraseId match : states.first(size)) ++counters[match].as_longest;

    // Each round counts the phrases that are new to the document, and leaves their next endings.
    while (size > 0) {
      std::size_t fresh = 0;
      for (const PhraseId match : states.first(size)) {
        matches[fresh] = match;
        fresh += counters[match].last_document != document ? 1 : 0;
        counters[match].last_document = document;
      }
      size = 0;
      for (const PhraseId match : states.first(fresh)) {
        Counter& counter = counters[match];
        if (counter.documents < PhraseTally::kFirsts) {
          tallies_[match].firsts[counter.documents] = document - 1;
        }
        ++counter.documents;
        matches[size] = counter.shorter;
        size += counter.shorter != kNoPhrase ? 1 : 0;
      }
    }
  }

  const PhraseAutomaton automaton_;
  PairSieve sieve_;
  std::span<const Symbol> symbol_of_;
  std::vector<Counter> counters_;
  std::vector<PhraseTally> tallies_;
  std::uint32_t documents_ = 0;
  PhraseState carried_ = kNoSymbol;  // from the last batch
  std::uint32_t size_ = 0;
  std::vector<Piece> pieces_;
  std::array<Symbol, kBatch> symbols_;
  std::array<PhraseState, kBatch> states_;
};

}  // namespace

std::unique_ptr<PhraseScanner> make_cpu_phrase_scanner(const PhraseAutomaton& automaton) {
  return std::make_unique<CpuPhraseScanner>(automaton);
}

}  // namespace gpuidx
