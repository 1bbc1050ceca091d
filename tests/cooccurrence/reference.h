// Co-occurrences by brute force and GloVe's step in doubles, and texts to try them on.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace gpuidx::reference {

using Lines = std::vector<std::vector<std::string>>;
using Pairs = std::map<std::pair<std::string, std::string>, double>;

// Words w0, w1, ... below 2^word_bits, with frequencies much as Zipf's law has them.
Lines zipf_lines(int lines, int longest, int word_bits, std::uint32_t seed);

// Each line keeps to one of two topics, whose words are a0, a1, ... and b0, b1, ...
Lines two_topic_lines(int lines, int words_per_topic);

std::string as_text(const Lines& lines);

Pairs count_pairs(const Lines& lines, int min_count, int window, bool harmonic);

// These two read our outputs. They throw if a pair is there twice.
Pairs parse_tsv(const std::string& text);
Pairs parse_records(const std::string& records, const std::string& vocabulary);

// The largest relative difference of values; infinity if the pairs differ or a value is not finite.
double difference(const Pairs& a, const Pairs& b);

// Of vectors in word2vec's text format: the least cosine of two words of one topic, less the
// largest of two words of different topics.
double topic_margin(const std::string& vectors);

struct GloveRow {
  std::vector<double> values;  // the vector, then the bias
  std::vector<double> squares;
};

// Returns the cost before the step.
double glove_step(GloveRow& word, GloveRow& context, double log_value, double weight, double rate);

}  // namespace gpuidx::reference
