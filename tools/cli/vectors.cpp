// `similar` and `eval`.
#include <fmt/core.h>

#include <limits>
#include <memory>

#include "engine/job/json.h"
#include "engine/vectors/neighbours.h"
#include "engine/vectors/vector_reader.h"
#include "engine/vectors/vector_tests.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

struct VectorsRequest {
  std::string vectors;
  std::uint64_t max_size = std::numeric_limits<std::uint64_t>::max();
  bool json = false;
  Resources resources;
};

struct SimilarRequest : VectorsRequest {
  std::vector<std::string> plus;
  std::vector<std::string> minus;
  std::uint64_t count = 10;
};

struct EvalRequest : VectorsRequest {
  VectorTestOptions tests;
};

WordVectors read_requested(const VectorsRequest& request) {
  if (request.resources.device == Device::kCuda) {
    throw UsageError("this command runs on the CPU; leave out --device cuda");
  }
  if (request.max_size == 0) throw UsageError("--max-size must be 1 or more");
  return read_vectors(request.vectors, request.resources, request.max_size);
}

ExitStatus run_similar(const SimilarRequest& request) {
  const WordVectors vectors = read_requested(request);
  Output out;
  JsonRows rows(out);
  for (const auto [id, cosine] : find_neighbours(vectors, request.plus, request.minus,
                                                 request.count, request.resources.thread_count())) {
    const std::string_view word = vectors.words()[id];
    if (request.json) {
      rows.add(JsonObject().add("word", word).add("similarity", cosine));
    } else {
      out << fmt::format("{}\t{:.6f}\n", as_field(word), cosine);
    }
  }
  if (request.json) rows.close();
  out.commit();
  return kDone;
}

ExitStatus run_eval(const EvalRequest& request) {
  // A mistake in these should not wait for gigabytes of vectors.
  const VectorTests tests(request.tests);
  WordVectors vectors = read_requested(request);
  vectors.normalize(request.resources.thread_count());
  const std::vector<TestFigure> figures = tests.judge(vectors, request.resources.thread_count());

  Output out;
  JsonRows rows(out);
  for (const auto& [test, measure, value, used, total] : figures) {
    if (request.json) {
      JsonObject row;
      row.add("test", test).add("measure", measure).add("value", value);
      rows.add(row.add("used", used).add("total", total));
    } else {
      out << fmt::format("{}\t{}\t{:.6f}\t{}\t{}\n", as_field(test), as_field(measure), value, used,
                         total);
    }
  }
  if (request.json) rows.close();
  out.commit();
  return kDone;
}

void add_vectors(Arguments& arguments, VectorsRequest& request, const std::string& default_size) {
  arguments.positional("VECTORS", request.vectors, "From gpuidx, word2vec, GloVe or fastText");
  arguments.option("--max-size", request.max_size,
                   "Read only this many of the first vectors; default: " + default_size);
  add_json(arguments, request.json);
  add_resources(arguments, request.resources);
}

Command::Run define_similar(Arguments& arguments) {
  const auto request = std::make_shared<SimilarRequest>();
  add_vectors(arguments, *request, "all");
  arguments.positionals("WORD", request->plus, "The words whose vectors are added");
  arguments.required("WORD");
  arguments.repeated("--minus", "WORD", request->minus, "A word whose vector is subtracted");
  arguments.option("-k", request->count, "How many words; default: 10");
  return [request] { return run_similar(*request); };
}

Command::Run define_eval(Arguments& arguments) {
  const auto request = std::make_shared<EvalRequest>();
  request->max_size = VectorTests::kUsualWords;
  add_vectors(arguments, *request, "300000, as in gensim");
  arguments.repeated("--pairs", "FILE", request->tests.pairs, "Lines of two words and a rating");
  arguments.repeated("--analogies", "FILE", request->tests.analogies, "Lines of four words");
  arguments.flag("--sections", request->tests.sections, "Also score each section of the analogies");
  arguments.flag("--keep-case", request->tests.keep_case, "Tell words apart by their case");
  return [request] { return run_eval(*request); };
}

}  // namespace

const Command kSimilar{"similar", "List the words nearest to some others: word, cosine",
                       "gpuidx similar vectors.bin king woman --minus man", define_similar};

const Command kEval{
    "eval", "Score word vectors on public tests: test, measure, value, used, total",
    "gpuidx eval vectors.bin --pairs wordsim353.tsv --analogies questions-words.txt", define_eval};

}  // namespace gpuidx::cli
