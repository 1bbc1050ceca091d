#include <utility>

#include "kernels/cpu/huge_array.h"
#include "kernels/cpu/segment_packer.h"
#include "kernels/cpu/spelling_table.h"
#include "kernels/cpu/tokenizer.h"
#include "kernels/inverter.h"

namespace gpuidx {
namespace {

class CpuInverter final : public Inverter {
 public:
  explicit CpuInverter(InverterOptions options)
      : options_(std::move(options)), tokenizer_(options_.rules), table_(options_.max_spellings) {}

  bool full() const override {
    const StringList& spellings = table_.spellings();
    return size_ >= options_.max_entries || spellings.size() >= options_.max_spellings ||
           spellings.bytes.size() >= std::size_t{options_.max_spellings} * kUsualSpellingBytes;
  }

  void add(const TextBatch& batch) override {
    if (document_ends_.size() + batch.ends.size() >= kMaxTermId) {
      throw DeviceError("a batch has more documents than a segment can number");
    }
    numbers_.reserve(size_ + batch.text.size());
    std::span<const std::uint32_t> open_documents = batch.ends;
    tokenizer_.tokenize(batch.text, [&](const TokenGroup& tokens) {
      table_.look_up(tokens, &numbers_[size_]);
      if (table_.spellings().size() > options_.spelling_ceiling) {
        throw DeviceError("a document has more distinct words than fit in memory; raise --memory");
      }
      close_documents(tokens, open_documents);
      size_ += tokens.size;
    });
  }

  PackedSegment finish() override {
    const Lexicon& lexicon = options_.fold(table_.spellings());
    table_.drain(counts_);
    const PackedSegment segment =
        packer_.pack({numbers_, document_ends_, counts_}, lexicon, options_.counts_only);
    size_ = 0;
    document_ends_.clear();
    return segment;
  }

 private:
  // A document's last byte is a line feed, so some token ends exactly where it does.
  void close_documents(const TokenGroup& tokens, std::span<const std::uint32_t>& open_documents) {
    const std::uint32_t last_end = tokens.ends[tokens.size - 1];
    std::uint32_t token = 0;
    while (!open_documents.empty() && open_documents.front() <= last_end) {
      while (tokens.ends[token] < open_documents.front()) ++token;
      document_ends_.push_back(size_ + token + 1);
      open_documents = open_documents.subspan(1);
    }
  }

  InverterOptions options_;
  SimdTokenizer tokenizer_;
  SpellingTable table_;
  SegmentPacker packer_;
  HugeArray<std::uint32_t> numbers_;
  std::uint32_t size_ = 0;
  std::vector<std::uint32_t> document_ends_;
  std::vector<std::uint32_t> counts_;
};

}  // namespace

std::unique_ptr<Inverter> make_cpu_inverter(InverterOptions options) {
  return std::make_unique<CpuInverter>(std::move(options));
}

}  // namespace gpuidx
