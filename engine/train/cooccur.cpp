#include "engine/train/cooccur.h"

#include <filesystem>
#include <numeric>
#include <optional>

#include "engine/cluster/exchange.h"
#include "engine/error.h"
#include "engine/job/overwrite.h"
#include "engine/output.h"
#include "engine/query/vocabulary_file.h"
#include "engine/train/cooccurrence_matrix.h"
#include "engine/train/npz_writer.h"
#include "engine/train/pair_device.h"
#include "engine/train/record_post.h"
#include "engine/train/record_shuffler.h"

namespace gpuidx {
namespace {

// An estimate, not yet measured on a GPU: about what the CPU path counts while CUDA starts.
constexpr std::uint64_t kTokensThatRepayGpu = 50'000'000;

void check_options(const CooccurOptions& options) {
  if (options.shuffle && options.format != CooccurrenceFormat::kGlove) {
    throw UsageError("--shuffle is for --format glove");
  }
  const std::string& vocabulary = options.vocabulary_output;
  if (!vocabulary.empty() && is_same_output(vocabulary, options.output)) {
    throw UsageError("-o and --vocab-out must name different files");
  }
}

// Returns the cells that this rank summed. Only the first rank's `out` is called. The others make
// their stretches of the file meanwhile, and keep them until their turns.
std::uint64_t write_matrix(const Snapshot& index, const Vocabulary& vocabulary,
                           const CooccurOptions& options, CountResources resources,
                           const ByteSink& out) {
  Cluster& cluster = resources.cluster;
  Spool waiting(resources.folder, 0);
  const ByteSink write =
      cluster.is_first() ? out : [&](std::string_view bytes) { waiting.append(bytes); };
  const auto matrix = [&] {
    return CooccurrenceMatrix(index, vocabulary, options.corpus.boundary, options.window,
                              resources);
  };
  if (options.receive) return matrix().write_records(options.receive);
  std::uint64_t cells = 0;
  const auto count = [&](const RecordSink& sink) { cells = matrix().write_records(sink); };

  // These two hold the records back until the last has come.
  const bool is_npz = options.format == CooccurrenceFormat::kNpz;
  const std::uint64_t held_bytes = is_npz || options.shuffle ? resources.memory / 4 : 0;
  resources.memory -= held_bytes;
  if (is_npz) {
    NpzWriter npz(vocabulary.size(), resources.folder, held_bytes);
    count([&](auto records) { npz.add(records); });
    npz.write(cluster, out);
  } else if (options.shuffle) {
    RecordShuffler shuffler({}, options.seed, resources.folder, held_bytes);
    deal_records(
        cluster, count,
        [&](const auto& record) { return shuffler.rank_of(record, cluster.size()); },
        [&](auto records) { shuffler.add(records); });
    shuffler.write(
        resources.memory, resources.threads,
        [](auto records, ByteWriter& bytes) { bytes.bytes(as_chars(records)); }, write,
        resources.progress);
  } else if (options.format == CooccurrenceFormat::kTsv) {
    cells = matrix().write_tsv(write);
  } else {
    count([&](auto records) { write(as_chars(records)); });
  }
  relay_to_first(cluster, [&](const ByteSink& send) { waiting.copy_to(send); }, out);
  return cells;
}

}  // namespace

CooccurSummary write_cooccurrences(const Snapshot& index, const CooccurOptions& options,
                                   const CooccurObserver& observer) {
  check_options(options);
  refuse_to_overwrite(options.output, index);
  refuse_to_overwrite(options.vocabulary_output, index);
  Cluster& cluster = *options.resources.cluster;
  std::optional<Output> out;
  std::optional<Output> vocabulary_out;
  if (cluster.is_first()) out.emplace(options.output);
  if (out && !options.vocabulary_output.empty()) vocabulary_out.emplace(options.vocabulary_output);
  const std::filesystem::path folder = temporary_folder(options.corpus.temp_dir, options.output);

  const GpuSet device =
      choose_gpus(options.resources, index.commit().size.tokens >= kTokensThatRepayGpu,
                  [](const Gpu& gpu) { check_pair_counter(gpu); });
  if (!device.warning.empty()) observer.note(device.warning);
  const std::uint64_t memory = options.resources.working_memory() - device.host_bytes;

  TermFilter filter = options.corpus.filter;
  std::string left_out;
  if (options.format == CooccurrenceFormat::kGlove) filter.accepts = glove_accepts(left_out);
  // A vocabulary that fits in this leaves room for the arrays that counting keeps for each word.
  const Vocabulary vocabulary(index, filter, memory / 3);
  if (!left_out.empty()) observer.note(left_out);

  const CountResources resources{pair_device(device),         options.resources.thread_count(),
                                 memory - vocabulary.bytes(), folder,
                                 observer.progress,           cluster};
  const std::uint64_t cells = write_matrix(index, vocabulary, options, resources,
                                           [&](std::string_view bytes) { *out << bytes; });
  if (vocabulary_out) {
    for (WordId word = 0; word < vocabulary.size(); ++word) {
      *vocabulary_out << vocabulary[word] << ' ' << vocabulary.counts()[word] << '\n';
    }
    vocabulary_out->flush();
  }
  if (out) out->commit();
  if (vocabulary_out) vocabulary_out->commit();
  const std::vector<std::uint64_t> cells_of = gather(cluster, cells);
  return {vocabulary.size(), std::reduce(cells_of.begin(), cells_of.end()), device.name()};
}

}  // namespace gpuidx
