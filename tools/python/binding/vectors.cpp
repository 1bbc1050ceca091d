#include <algorithm>
#include <limits>

#include "tools/python/binding/bindings.h"
#include "tools/python/binding/call.h"
#include "tools/python/binding/options.h"

namespace gpuidx::python {
namespace {

// Resources that are not named are the index's.
Options& read_training(Options& options, const Index& index, TrainingOptions& training) {
  training.resources = index.resources();
  return options.read("dim", training.dimension).read(training);
}

template <Architecture Chosen>
Vectors word2vec_of(const Index& index, const nb::dict& given, nb::handle listener) {
  Word2vecOptions word2vec(Chosen);
  Options options(given);
  read_training(options, index, word2vec.training)
      .read(word2vec.corpus)
      .read("window", word2vec.window)
      .read("negative", word2vec.negatives)
      .read("sample", word2vec.sample)
      .finish();
  Call call(listener);
  return call.run([&] { return train(index, word2vec, call.training()); });
}

Vectors glove_of(const Index& index, const nb::dict& given, nb::handle listener) {
  GloveOptions glove;
  Options options(given);
  read_training(options, index, glove.training)
      .read(glove.corpus)
      .read(glove.window)
      .read("x_max", glove.weighting.x_max)
      .read("alpha", glove.weighting.alpha)
      .finish();
  Call call(listener);
  return call.run([&] { return train(index, glove, {call.training(), call.stages()}); });
}

Vectors load_vectors(nb::handle path, const nb::dict& given, nb::handle listener) {
  Resources resources;
  std::uint64_t max_size = std::numeric_limits<std::uint64_t>::max();
  Options(given).read(resources).read("max_size", max_size).finish();
  return Call(listener).run(
      [&, input = to_path(path)] { return Vectors::load(input, resources, max_size); });
}

void copy_vectors(Vectors* place, nb::handle words,
                  const nb::ndarray<const float, nb::ndim<2>, nb::c_contig>& array) {
  const std::vector<std::string> spellings = to_strings(words);
  if (spellings.size() != array.shape(0)) throw UsageError("there must be a row for each word");
  const auto get = [&](std::uint32_t row, std::span<float> values) {
    std::copy_n(array.data() + row * values.size(), values.size(), values.begin());
    return std::string_view(spellings[row]);
  };
  const VectorRows rows{static_cast<std::uint32_t>(array.shape(0)),
                        static_cast<std::uint32_t>(array.shape(1)), get};
  new (place) Vectors(Call().run([&] { return Vectors(rows); }));
}

nb::object values_of(const Vectors& vectors) {
  const Kept shared(vectors);
  return to_array(vectors.values().data(), {vectors.words().size(), vectors.dimension()},
                  shared.keeper);
}

nb::list similar_to(const Vectors& vectors, nb::handle words, const nb::dict& given) {
  const std::vector<std::string> plus = to_strings(words);
  std::vector<std::string> minus;
  std::uint64_t count = 0;
  Options(given).read("minus", minus).read("k", count).finish();
  return to_list(Call().run([&] { return vectors.similar(plus, minus, count); }),
                 [&](const Neighbour& neighbour) {
                   return nb::make_tuple(to_str(vectors.words()[neighbour.word]), neighbour.cosine);
                 });
}

nb::list evaluate_on(const Vectors& vectors, const nb::dict& given) {
  VectorTestOptions tests;
  std::uint64_t max_size = VectorTests::kUsualWords;
  Options(given)
      .paths("pairs", tests.pairs)
      .paths("analogies", tests.analogies)
      .read("keep_case", tests.keep_case)
      .read("sections", tests.sections)
      .read("max_size", max_size)
      .finish();
  return to_list(Call().run([&] { return vectors.evaluate(tests, max_size); }),
                 [](const TestFigure& row) {
                   return nb::make_tuple(to_str(row.test), to_str(row.measure), row.value, row.used,
                                         row.total);
                 });
}

}  // namespace

void bind_vectors(nb::module_& module) {
  nb::class_<Vectors>(module, "Vectors")
      .def("__init__", copy_vectors)
      .def("words", [](const Vectors& vectors) { return to_list(vectors.words()); })
      .def("values", values_of)
      .def("find",
           [](const Vectors& vectors, nb::handle word) {
             const std::optional<WordId> row = vectors.find(to_text(word));
             return row ? nb::cast(*row) : nb::none();
           })
      .def("similar", similar_to)
      .def("evaluate", evaluate_on)
      .def("save", [](const Vectors& vectors, nb::handle path) {
        Call().run([&, output = to_path(path)] { vectors.save(output); });
      });
  module.def("load_vectors", load_vectors)
      .def("train_skipgram", word2vec_of<Architecture::kSkipGram>)
      .def("train_cbow", word2vec_of<Architecture::kCbow>)
      .def("train_glove", glove_of);
}

}  // namespace gpuidx::python
