#include "engine/train/cooccur.h"

#include <filesystem>
#include <optional>

#include "engine/error.h"
#include "engine/output.h"
#include "engine/query/vocabulary_file.h"
#include "engine/train/cooccurrence_matrix.h"
#include "engine/train/npz_writer.h"
#include "engine/train/pair_device.h"
#include "engine/train/record_shuffler.h"

namespace gpuidx {
namespace {

// An estimate, not yet measured on a GPU: about what the CPU path counts while CUDA starts.
constexpr std::uint64_t kTokensThatRepayGpu = 50'000'000;

void check_options(const CooccurOptions& options) {
  if (options.shuffle && options.format != CooccurrenceFormat::kGlove) {
    throw UsageError("--shuffle is for --format glove");
  }
  const auto place = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  const std::string& vocabulary = options.vocabulary_output;
  if (!vocabulary.empty() && place(vocabulary) == place(options.output)) {
    throw UsageError("-o and --vocab-out must name different files");
  }
}

std::uint64_t write_matrix(const Snapshot& index, const Vocabulary& vocabulary,
                           const CooccurOptions& options, CountResources resources, Output& out) {
  const auto write = [&out](std::string_view bytes) { out << bytes; };
  const auto matrix = [&] {
    return CooccurrenceMatrix(index, vocabulary, options.corpus.boundary, options.window,
                              resources);
  };
  if (options.receive) return matrix().write_records(options.receive);
  if (options.format == CooccurrenceFormat::kTsv) return matrix().write_tsv(write);
  if (options.format == CooccurrenceFormat::kGlove && !options.shuffle) {
    return matrix().write_records([&](auto records) { write(as_chars(records)); });
  }

  // The other two hold the records back until the last has come.
  const std::uint64_t held_bytes = resources.memory / 4;
  resources.memory -= held_bytes;
  if (options.format == CooccurrenceFormat::kNpz) {
    NpzWriter npz(vocabulary.size(), resources.folder, held_bytes);
    const std::uint64_t cells = matrix().write_records([&](auto records) { npz.add(records); });
    npz.write(out);
    return cells;
  }
  RecordShuffler shuffler({}, options.seed, resources.folder, held_bytes);
  const std::uint64_t cells = matrix().write_records([&](auto records) { shuffler.add(records); });
  shuffler.write(
      resources.memory, resources.threads,
      [](auto records, ByteWriter& bytes) { bytes.bytes(as_chars(records)); }, write,
      resources.progress);
  return cells;
}

}  // namespace

CooccurSummary write_cooccurrences(const Snapshot& index, const CooccurOptions& options,
                                   const CooccurObserver& observer) {
  check_options(options);
  Output out(options.output);
  std::optional<Output> vocabulary_out;
  if (!options.vocabulary_output.empty()) vocabulary_out.emplace(options.vocabulary_output);
  const std::filesystem::path folder = temporary_folder(options.corpus.temp_dir, options.output);

  const GpuChoice device =
      choose_gpu(options.resources, index.commit().size.tokens >= kTokensThatRepayGpu,
                 [](const Gpu& gpu) { check_pair_counter(gpu); });
  if (!device.warning.empty()) observer.note(device.warning);
  const std::uint64_t memory = options.resources.working_memory() - device.host_bytes;

  TermFilter filter = options.corpus.filter;
  std::string left_out;
  if (options.format == CooccurrenceFormat::kGlove) filter.accepts = glove_accepts(left_out);
  // A vocabulary that fits in this leaves room for the arrays that counting keeps for each word.
  const Vocabulary vocabulary(index, filter, memory / 3);
  if (!left_out.empty()) observer.note(left_out);

  const CountResources resources{pair_device(device), options.resources.thread_count(),
                                 memory - vocabulary.bytes(), folder, observer.progress};
  const std::uint64_t cells = write_matrix(index, vocabulary, options, resources, out);
  if (vocabulary_out) {
    for (WordId word = 0; word < vocabulary.size(); ++word) {
      *vocabulary_out << vocabulary[word] << ' ' << vocabulary.counts()[word] << '\n';
    }
    vocabulary_out->flush();
  }
  out.commit();
  if (vocabulary_out) vocabulary_out->commit();
  return {vocabulary.size(), cells, device.name()};
}

}  // namespace gpuidx
