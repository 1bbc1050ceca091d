// The postings of a whole index, with its documents numbered from 0 in their order.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "storage/segment_reader.h"
#include "storage/snapshot.h"

namespace gpuidx {

// Terms that follow one another in the order of their bytes, stop words left out.
struct TermRange {
  StringList terms;
  std::vector<TermCounts> counts;
};

// Cuts the terms into ranges that fit in `memory`, if the visitor takes bytes_for() each. A range
// has at least one term.
void for_each_term_range(const Snapshot& index, std::uint64_t memory,
                         const std::function<std::uint64_t(const TermCounts&)>& bytes_for,
                         const std::function<void(const TermRange&)>& visit);

// It keeps one segment open at a time, however many there are.
class WholePostings {
 public:
  explicit WholePostings(const Snapshot& index);

  // `numbers` has the number of each of the segment's documents.
  using SegmentVisitor =
      std::function<void(SegmentReader&, std::span<const std::uint64_t> numbers)>;
  void for_each_segment(const SegmentVisitor& visit) const;

  // Calls visit(term's place in the range, document's number, frequency), in no order.
  template <class Visit>
  void for_each_posting(const TermRange& range, Visit visit) const {
    for_each_segment([&](SegmentReader& segment, std::span<const std::uint64_t> numbers) {
      for_each_list(segment, range, [&](std::uint32_t place, PostingReader& list) {
        while (list.next_block()) {
          for (const Posting& posting : list.unpack()) {
            if (posting.document >= numbers.size()) throw MalformedData();
            visit(place, numbers[posting.document], posting.frequency);
          }
        }
      });
    });
  }

 private:
  struct NumberedRun {
    Run run;
    std::uint64_t number;
  };

  static void for_each_list(SegmentReader& segment, const TermRange& range,
                            const std::function<void(std::uint32_t, PostingReader&)>& visit);

  const Snapshot& index_;
  std::vector<SegmentEntry> segments_;
  std::vector<std::vector<NumberedRun>> runs_;  // for each segment
};

}  // namespace gpuidx
