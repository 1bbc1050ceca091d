// What the two ways of counting phrases share.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/query/document_ref.h"
#include "engine/query/phrase.h"
#include "engine/query/string_set.h"
#include "kernels/cpu/phrase_compiler.h"
#include "kernels/phrase_scanner.h"
#include "storage/term_table.h"

namespace gpuidx {

// Phrases, with each distinct term kept once.
struct PhraseSet {
  StringSet terms;  // a term's symbol is its number + 1
  SymbolPhrases phrases;

  Phrase spell(std::size_t phrase) const {
    Phrase spelled;
    for (const Symbol symbol : phrases[phrase]) spelled.emplace_back(terms[symbol - 1]);
    return spelled;
  }
};

// The earliest few of the documents that are offered, each of them once.
class Examples {
 public:
  static constexpr std::size_t kMost = PhraseTally::kFirsts;

  std::span<const DocumentRef> documents() const { return {documents_.data(), size_}; }

  // Whether a document in a run that starts there could still be among them.
  bool is_open_to(const DocumentOrder& run) const {
    return size_ < kMost || run <= documents_.back().run;
  }

  void offer(const DocumentRef& document) {
    if (size_ == kMost && documents_.back() < document) return;
    size_ = std::min(size_ + 1, kMost);
    std::size_t place = size_ - 1;
    for (; place > 0 && document < documents_[place - 1]; --place) {
      documents_[place] = documents_[place - 1];
    }
    documents_[place] = document;
  }

 private:
  std::array<DocumentRef, kMost> documents_;
  std::size_t size_ = 0;
};

struct Frequency {
  TermCounts counts;
  Examples examples;  // if they were asked for
};

}  // namespace gpuidx
