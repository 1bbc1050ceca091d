#include "engine/query/token_export.h"

#include "engine/query/runs.h"

namespace gpuidx {
namespace {

void write_document(std::span<const TermId> entries, const TermsById& terms, Output& out) {
  bool line_has_term = false;
  for (const TermId id : entries) {
    if (id >= kFirstTerm) {
      if (line_has_term) out << ' ';
      out << terms[id];
      line_has_term = true;
    } else if (id == kLineEnd && line_has_term) {
      out << '\n';
      line_has_term = false;
    }
  }
}

}  // namespace

void write_tokens(const Snapshot& index, std::uint64_t memory, Output& out) {
  require_segments(index, "export its tokens");
  for_each_run(index, memory, [&](SegmentReader& segment) -> SegmentVisitor {
    TermsById terms(segment.terms());
    const std::uint64_t bytes = terms.bytes();
    return {bytes, [&out, &segment, terms = std::move(terms)](const Run& run) {
              for (DocId document = run.first; document < run.first + run.documents; ++document) {
                write_document(segment.entries(document), terms, out);
              }
            }};
  });
}

}  // namespace gpuidx
