#include "engine/query/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <stdexcept>

#include "kernels/common/parallel.h"
#include "storage/index_error.h"
#include "storage/verify_segment.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kBytesPerThread = std::uint64_t{96} << 20;  // for the largest usual segment

class Verifier {
 public:
  Verifier(const Snapshot& index, unsigned threads) : index_(index), threads_(threads) {}

  std::vector<std::string> run() {
    check_files();
    if (faults_.empty() && !index_.commit().settings.counts_only) check_segments();
    if (faults_.empty()) attempt(index_.folder().string() + ": ", [&] { check_totals(); });
    if (faults_.empty()) attempt(index_.folder().string() + ": ", [&] { check_inputs(); });
    std::ranges::sort(faults_);
    return faults_;
  }

 private:
  template <class Check>
  void attempt(const std::string& subject, Check check) {
    try {
      check();
    } catch (const std::runtime_error& error) {
      const std::lock_guard lock(mutex_);
      faults_.push_back(subject + error.what());
    }
  }

  void check_files() {
    const std::vector<TableFile> files = index_.files();
    run_in_parallel(files.size(), threads_,
                    [&](std::size_t i) { attempt("", [&] { verify_checksum(files[i]); }); });
  }

  void check_segments() {
    const std::vector<SegmentEntry> segments = index_.segments();
    const std::map<SegmentId, TableFile> files = index_.segment_files();
    const std::vector<std::string>& stop_words = index_.commit().settings.analyzer.stop_words;
    const auto is_stop_word = [&](std::string_view term) {
      return std::ranges::binary_search(stop_words, term, std::less());
    };
    run_in_parallel(segments.size(), threads_, [&](std::size_t i) {
      const auto file = files.find(segments[i].id);
      attempt((file != files.end() ? file->second.path : index_.folder().string()) + ": ", [&] {
        const SegmentFindings found =
            verify_segment(index_.segment_table(), segments[i], is_stop_word);
        const std::lock_guard lock(mutex_);
        segments_size_ += segments[i].size;
        segments_digest_.sum += found.terms.sum;
        for (const auto& [input, count] : found.documents_by_input) {
          documents_by_input_[input] += count;
        }
      });
    });
  }

  void check_totals() const {
    const Commit& commit = index_.commit();
    TermDigest digest;
    std::uint64_t tokens = 0;
    const std::vector<TermTable> tiers = index_.totals();
    const std::vector<Leaders> stored_leaders = index_.leaders();
    for (std::size_t i = 0; i < tiers.size(); ++i) {
      const TermTable& tier = tiers[i];
      std::map<std::string, TermCounts> leaders;
      TermCursor term(tier, Access::kScan);
      std::string previous;
      std::uint64_t size = 0;
      for (bool more = term.seek(""); more; more = term.next(), ++size) {
        if (term.term() <= previous) throw IndexError("the totals are out of order");
        previous = term.term();
        digest.add(term.term(), term.counts());
        tokens += term.counts().count;
        if (term.counts().count > stored_leaders[i].floor) leaders[previous] = term.counts();
      }
      if (size != tier.size) throw IndexError("a tier of the totals lacks terms");
      if (leaders != stored_leaders[i].terms) throw IndexError("a tier has the wrong leaders");
    }
    if (tokens != commit.size.tokens) throw IndexError("the totals do not add up to the tokens");
    if (commit.settings.counts_only) return;
    if (digest.sum != segments_digest_.sum || commit.size != segments_size_) {
      throw IndexError("the totals differ from the sum of the segments");
    }
  }

  void check_inputs() {
    std::uint64_t documents = 0;
    for (const InputRecord& input : index_.inputs()) {
      const std::uint64_t indexed = input.account.indexed;
      documents += indexed;
      if (!index_.commit().settings.counts_only && documents_by_input_[input.number] != indexed) {
        throw IndexError(fmt::format("the account of {} differs from the segments", input.name));
      }
    }
    if (documents != index_.commit().size.documents) {
      throw IndexError("the inputs' accounts do not add up to the documents");
    }
  }

  const Snapshot& index_;
  const unsigned threads_;
  std::mutex mutex_;
  std::vector<std::string> faults_;
  CorpusSize segments_size_;
  TermDigest segments_digest_;
  std::map<std::uint64_t, std::uint64_t> documents_by_input_;
};

}  // namespace

std::vector<std::string> verify(const Snapshot& index, const Resources& resources) {
  return Verifier(index, resources.threads_within(kBytesPerThread)).run();
}

}  // namespace gpuidx
