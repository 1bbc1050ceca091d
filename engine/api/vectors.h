#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/api/index.h"
#include "engine/export.h"
#include "engine/train/glove.h"
#include "engine/train/word2vec.h"
#include "engine/vectors/neighbours.h"
#include "engine/vectors/vector_tests.h"

namespace gpuidx {

// Words with their vectors, which never change. Copies share them, and any thread may use them.
class GPUIDX_API Vectors {
 public:
  // Throws UsageError for a word that comes twice, and std::domain_error for a value that is not
  // finite.
  explicit Vectors(const VectorRows& rows, const Resources& resources = {});

  // From any of the layouts that `gpuidx similar` reads.
  static Vectors load(const std::string& path, const Resources& resources = {},
                      std::uint64_t max_size = std::numeric_limits<std::uint64_t>::max());

  // In word2vec's binary format if the name ends in .bin, else as text.
  void save(const std::string& path) const;

  const StringList& words() const;
  std::uint32_t dimension() const;
  std::span<const float> values() const;  // a row a word
  std::optional<WordId> find(std::string_view word) const;

  // As find_neighbours(). The first call makes a copy of the vectors at half their size.
  std::vector<Neighbour> similar(std::span<const std::string> plus,
                                 std::span<const std::string> minus = {},
                                 std::uint64_t count = 10) const;

  // Judges the first `max_size` vectors.
  std::vector<TestFigure> evaluate(const VectorTestOptions& tests,
                                   std::uint64_t max_size = VectorTests::kUsualWords) const;

 private:
  struct State;

  Vectors(WordVectors vectors, const Resources& resources);

  std::shared_ptr<State> state_;
};

// These also write the vectors if the options name an output, and keep a checkpoint if they name
// either. Their resources are the options', not the index's.
GPUIDX_API Vectors train(const Index& index, Word2vecOptions options,
                         const TrainingObserver& observer = {});
GPUIDX_API Vectors train(const Index& index, GloveOptions options,
                         const GloveObserver& observer = {});

}  // namespace gpuidx
