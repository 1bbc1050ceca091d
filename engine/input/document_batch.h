#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/common/string_list.h"
#include "storage/input_record.h"

namespace gpuidx {

// Where a document is in its input.
struct RecordPlace {
  std::uint64_t offset;  // rises from each document of an input to the next
  std::uint64_t number;  // its line or record, from 1; 0 if it is the whole file
};

// The documents of one chunk, in order.
struct DocumentBatch {
  std::string text;                 // each document's text, then a line feed
  std::vector<std::uint32_t> ends;  // one past each of those line feeds
  std::vector<RecordPlace> places;
  StringList ids;     // empty for a document that is known by its URL, or by its path and number
  StringList urls;    // empty where there is none
  StringList labels;  // none unless the reading options name a label field
  InputAccount account;

  std::size_t size() const { return ends.size(); }

  std::string_view text_of(std::size_t document) const {
    const std::uint32_t begin = document == 0 ? 0 : ends[document - 1];
    return {text.data() + begin, ends[document] - begin - 1};
  }

  // Counts the documents that it removes as skipped, for the reason `why`.
  void remove(const std::vector<bool>& is_removed, std::string_view why);
};

}  // namespace gpuidx
