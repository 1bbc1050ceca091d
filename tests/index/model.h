// The trivial model of an index, a list of texts, and the check of a real one against it.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "engine/build/build.h"
#include "storage/snapshot.h"

namespace gpuidx::test {

using Texts = std::vector<std::string>;

// Lines of lower-case words with a space between, so the model needs no tokenizer.
Texts random_texts(std::mt19937& random, std::size_t count, std::size_t most_words);

std::string as_jsonl(const Texts& texts);

// The term, with the slack after it that a TermWriter needs. It lasts until the next call.
std::string_view with_slack(std::string_view term);

// For a quick build on the CPU.
BuildOptions build_options(std::vector<std::string> inputs, std::string index);

// With the stop words, as TSV.
std::string vocabulary_of(const Snapshot& index, std::uint64_t memory = std::uint64_t{1} << 30,
                          std::uint64_t max_size = std::uint64_t{1} << 30);
std::string vocabulary_of(const Texts& texts);
std::string tokens_of(const Snapshot& index, std::uint64_t memory = std::uint64_t{1} << 30);
std::string tokens_of(const Texts& texts);

// Expects a sound and complete index of just these texts, in this order, and no stray file.
void expect_holds(const std::string& folder, const Texts& texts);

}  // namespace gpuidx::test
